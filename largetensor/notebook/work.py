"""What a person has done in a run: its results, their own checks, and what they have looked into."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

from largetensor.cases.inline import AnyCase
from largetensor.control.jobs import Effort
from largetensor.control.sitting import Sitting
from largetensor.model.errors import BadParameters
from largetensor.model.parameters import IDENTITY, Parameters
from largetensor.model.runs import Results
from largetensor.notebook import sharing
from largetensor.notebook.cells import Declarations
from largetensor.notebook.debugging import Look
from largetensor.notebook.progress import Progress
from largetensor.notebook.showing import piece, show, tell, warn
from largetensor.report.wording import counted

#: Set-up goes on with the open run unless one of these has changed.
_OF_ONE_RUN = (*IDENTITY, "out", "checks", "known_failures", "resume")


class Work:
    def __init__(self, parameters: Parameters, sitting: Sitting) -> None:
        self.parameters, self.sitting = parameters, sitting
        self.declared = Declarations(self._let_go)
        self._looks: list[Look] = []
        #: The ids of the cases that a cell has asked for, whether or not they have run.
        self._asked: set[str] = set()

    @property
    def report(self) -> Path:
        return self.sitting.ledger.folder.path / "report.html"

    def run(
        self, cases: Sequence[AnyCase], title: str | None, effort: Effort = Effort.THOROUGH, reserve: float = 0
    ) -> None:
        """Those of the cases that are not settled. Without a title, it tells of no progress."""
        if not (cases := [case for case in cases if not self.sitting.is_settled(case)]):
            return
        self._asked |= {case.id for case in cases}
        with closing(self.sitting.run(cases, effort, reserve)) as arriving, Progress(title, len(cases)) as progress:
            for result in arriving:
                progress.add(result)

    def declare(self, cases: list[AnyCase], code: str = "") -> None:
        """A cell that is run runs its check, since what a check depends on cannot all be seen.

        Only the notebook's own checks keep a result from an earlier sitting, so that a run can be resumed.
        """
        ledger, shipped = self.sitting.ledger, self.sitting.cases
        anew = [case.id for case in cases if case.id in self.declared.cases or case.id not in shipped]
        self.declared.add(cases)
        if anew:
            self._forget(anew)
            self.sitting.alone().retire()  # it may have imported a module that has been edited since
        ledger.note(
            code=ledger.header.code | {case.id: code for case in cases if code and not self._is_as_shipped(case)}
        )

    def _is_as_shipped(self, case: AnyCase) -> bool:
        shipped = self.sitting.cases.get(case.id)
        return shipped is not None and self.sitting.fingerprint(shipped) == self.sitting.fingerprint(case)

    def _forget(self, case_ids: list[str]) -> None:
        ledger = self.sitting.ledger
        self._looks = [look for look in self._looks if look.case_id not in case_ids]
        ledger.note(code={name: text for name, text in ledger.header.code.items() if name not in case_ids})
        if begun := [each for each in case_ids if each in ledger.results or each in self._asked]:
            ledger.forget(begun)

    def _let_go(self, case_ids: list[str]) -> None:
        if recorded := [each for each in case_ids if each in self.sitting.ledger.results]:
            tell(f"No longer declared, and so no longer in this run: {_listed(recorded)}.")
        self._forget(case_ids)

    def keep(self, look: Look) -> None:
        """For the report, in place of the same look at the same case."""
        key = (type(look), look.case_id, look.size)
        self._looks = [*(each for each in self._looks if (type(each), each.case_id, each.size) != key), look]

    def so_far(self) -> Results:
        """The run as if it had been meant to hold only what its cells have asked for."""
        results, ledger = self.sitting.ledger.snapshot(), self.sitting.ledger
        planned = [each for each in results.run.planned if each in self._asked or each in ledger.results]
        now = datetime.now(timezone.utc)
        return results.but(run=results.run.but(planned=planned, finished=results.run.finished or now))

    def publish(self, shown: Results, alone: bool) -> None:
        sitting, results = self.sitting, self.sitting.ledger.snapshot()
        by_hand = piece("by_hand", self._looks, len(results.run.planned) - len(shown.run.planned))
        sharing.share_part(sitting.ledger.folder, results, shown, sitting.cases, sitting.known, by_hand, alone)

    def set_up_again(self, parameters: Parameters) -> Work:
        """Go on with this run if it can hold results made under these parameters. If not, report on it first."""
        changed = [name for name in _OF_ONE_RUN if getattr(parameters, name) != getattr(self.parameters, name)]
        why = f"{_listed(changed)} changed" if changed else "the last one was finished"
        if not (changed or self.sitting.ledger.header.finished):
            try:
                return self._continued(parameters)
            except BadParameters as refusal:  # as when the library has been built anew
                why = f"the last one cannot go on ({refusal})"
        later = Work(parameters, Sitting(parameters, has_the_notebooks_checks=True))
        self._hand_declarations_to(later)
        if self.sitting.ledger.results or self._looks:
            self._say_what_is_left_behind(why)
        return later

    def _hand_declarations_to(self, later: Work) -> None:
        later.declared, self.declared.on_gone = self.declared, later._let_go

    def _continued(self, parameters: Parameters) -> Work:
        earlier = self.sitting.ledger.save()
        resumed = parameters.model_copy(update={"resume": str(self.sitting.ledger.folder.path.resolve())})
        later = Work(parameters, Sitting(resumed, has_the_notebooks_checks=True))
        ledger = later.sitting.ledger
        for result in earlier.cases:  # a resumed run drops own cases that no file declares
            if result.id in self.declared.cases and result.id not in ledger.results:
                ledger.record(result)
        awaited = [each for each in earlier.run.planned if each in self.declared.cases and each in self._asked]
        planned = dict.fromkeys([*ledger.results, *awaited, *later.sitting.plan])
        ledger.note(parameters=parameters.stored(), planned=list(planned))
        self._hand_declarations_to(later)
        later._looks, later._asked = self._looks, self._asked & planned.keys()
        if ledger.results:
            kept = counted(len(ledger.results), "result")
            tell(f"The run goes on, and keeps its {kept}. To start afresh, call `run.finish()` before Set-up.")
        return later

    def _say_what_is_left_behind(self, why: str) -> None:
        ledger = self.sitting.ledger
        own = [each for each in self.declared.cases if each in ledger.results and each not in self.sitting.cases]
        text = f"This is a new run, as {why}." + (f" Run your own cells again to add {_listed(own)}." * bool(own))
        try:
            self.publish(ledger.snapshot() if ledger.header.finished else self.so_far(), alone=True)
        except BadParameters as refusal:
            return warn(f"{text} The report of the last one could not be written: {refusal}")
        text += f" What the last one found, in {counted(len(ledger.results), 'case')}, is in"
        show(piece("left_behind", text, os.path.relpath(self.report)), f"{text} {self.report}")


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
