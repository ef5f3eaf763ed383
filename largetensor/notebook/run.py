"""The object that the notebook's cells talk to."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from largetensor.cases.inline import AnyCase, InlineCheck, inline_check
from largetensor.cases.records import Record
from largetensor.catalog import families, family_of, own, selection
from largetensor.control import schedule
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.process import WorkerLost
from largetensor.control.sitting import Sitting
from largetensor.model import libraries, reasons
from largetensor.model.errors import BadParameters, suggestion, validated
from largetensor.model.parameters import Parameters
from largetensor.model.results import OWN_FAMILY, Direction, Result
from largetensor.model.runs import Results, Verdict
from largetensor.notebook import charting, debugging, packing, progress, variables, verdicts
from largetensor.notebook.cells import is_run_by_hand
from largetensor.notebook.showing import brief_interrupts, piece, show, tell, warn
from largetensor.notebook.work import Work
from largetensor.report import fragments, wording
from largetensor.worker.requests import Call

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Under a time limit, the catalogue leaves this long for each inline check.
_INLINE_SECONDS = 30


class _NotSetUp:
    """Stands for the run until Set-up has succeeded. It holds on to the one before, so that a typo loses nothing."""

    def __init__(self, earlier: Run | None) -> None:
        self._earlier = earlier

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise BadParameters("Set-up has failed: correct the parameters, and run their cell and Set-up again")


class Run:
    """One run of the notebook. `parameters` are the keys of a params file."""

    def __init__(self, **parameters: Any) -> None:
        checked = validated(Parameters, parameters)
        self._work, self._given = Work(checked, Sitting(checked)), parameters
        self._namespace: dict[str, Any] | None = None

    @classmethod
    def from_notebook(cls, namespace: dict[str, Any], written_for: str | None = None) -> Run:
        """Take the parameters from a notebook's `globals()`, and go on with the run that is open there, if any."""
        held = namespace.get("run")
        earlier = held if isinstance(held, Run) else held._earlier if isinstance(held, _NotSetUp) else None
        # The earlier run's memory would count against the new budget, and if this fails, no cell may go on with it.
        if earlier:
            earlier.close()
        namespace["run"] = _NotSetUp(earlier)
        packing.require_asserts()
        run = cls.__new__(cls)
        run._namespace, run._given = namespace, variables.read(namespace, earlier._given if earlier else {})
        checked = validated(Parameters, run._given)
        if written_for and written_for != checked.library:
            other = libraries.named(checked.library).notebook.name
            raise BadParameters(f"this notebook is about {written_for}. For {checked.library}, run {other}")
        if earlier:
            for name in variables.reused(namespace, earlier._given):
                tell(f"`{name}` now holds something that no parameter can, so it stays `{run._given[name]!r}`.")
            run._work = earlier._work.set_up_again(checked)
        else:
            run._work = Work(checked, Sitting(checked, has_the_notebooks_checks=True))
        return run

    @property
    def _sitting(self) -> Sitting:
        libraries.use(self._work.parameters.library)  # a run of another library may be open beside this one
        return self._work.sitting

    def _repr_html_(self) -> str:
        return fragments.opening(self._sitting.ledger.snapshot())

    def _warn_of_changed_parameters(self) -> None:
        if self._namespace and (changed := variables.changed(self._namespace, self._given)):
            warn(f"Changed since Set-up, and not yet in use: {', '.join(changed)}. Run Set-up again.")

    @property
    def size(self) -> int:
        """The fewest elements in a case."""
        return self._sitting.parameters.scale.size

    @property
    def results(self) -> list[Result]:
        return self._sitting.ledger.snapshot().cases

    def _of(self, family: str) -> list[Result]:
        results = self.results
        if family not in (*families(), OWN_FAMILY):
            raise BadParameters(f"there is no family {family!r}{suggestion(str(family), families())}")
        written_here = self._sitting.ledger.header.code if family == OWN_FAMILY else {}
        return [case for case in results if case.family == family or case.id in written_here]

    def _verdict_of(self, results: list[Result], halted: str | None, to_go: int = 0) -> Verdict:
        return Verdict.of(results, halted, to_go, strict=self._sitting.parameters.strict)

    @brief_interrupts()
    def run_ahead(self) -> None:
        """Under a time limit, on slices or on a cluster, run the whole catalogue now. Otherwise do nothing."""
        sitting, given = self._sitting, self._sitting.parameters
        if not (given.time_limit or given.scheduler or given.slices == "only"):
            return
        waiting = sum(isinstance(case, InlineCheck) and not sitting.is_settled(case) for case in sitting.plan.values())
        reserve = min(_INLINE_SECONDS * waiting, (given.time_limit or 0) / 4) if given.slices != "only" else 0
        for stage in sitting.stages():
            self._work.run(stage.cases, stage.title, stage.effort, reserve)

    @brief_interrupts()
    def run_all(self) -> Verdict:
        """Every selected case that is not one of the notebook's inline checks. Each name in `only` needs a verdict."""
        self.run_ahead()
        for family in (*families(), OWN_FAMILY):
            self._run_in_order(self._planned(family), family)
        gap = verdicts.unjudged(self.results) or verdicts.unanswered(self._sitting, self._sitting.parameters.only)
        return self._verdict_of(self.results, gap)

    @brief_interrupts()
    def apart(self, function: Callable[[], Any]) -> Any:
        """What a function gives in the worker, where a crash costs nothing. If it fails, the text that says how."""
        worker = self._sitting.worker
        try:
            worker.prepare()
            return worker.ask(Call(function), CONTROL_SECONDS * worker.slowness)
        except WorkerLost as lost:
            return str(lost)
        finally:
            worker.retire()

    def check(
        self, op: str, claim: str, *, direction: Direction = "forward", onednn: bool = True
    ) -> Callable[[Callable], Callable]:
        """Decorate a function of `size` that makes plain asserts. It runs in the worker, small first, as a case."""

        @brief_interrupts()
        def run_it(function: Callable[[int], None]) -> Callable[[int], None]:
            sitting, case = self._sitting, inline_check(function, op, family_of(op), claim, direction, onednn)
            packing.require_asserts()
            self._warn_of_changed_parameters()
            # `only` chooses among the checks that ship. One that the user adds always runs.
            is_left_out = self._namespace and case.id in sitting.cases and case.id not in sitting.plan
            is_wanted = not is_left_out or case.id in sitting.ledger.results
            self._work.declare([case], packing.code_behind(case))
            if is_wanted:
                # Under run_report.py, lines of progress are all that the terminal gets.
                self._work.run([case], case.id if sitting.ledger.folder.is_claimed else None)
            result = sitting.ledger.results.get(case.id)
            text = f"{wording.progress_line(result)}\n{result.evidence.printed or ''}".strip() if result else ""
            show(fragments.inline_result(result) + piece("explanation", result), text)
            return function

        return run_it

    def _planned(self, family: str) -> list[AnyCase]:
        return [case for case in self._sitting.plan.values() if case.family == family and case.is_complete]

    def _run_in_order(self, cases: list[AnyCase], title: str) -> list[Result]:
        is_told_below = len(cases) == 1 and is_run_by_hand()
        self._work.run(schedule.in_sharing_order(cases), None if is_told_below else title)
        return [self._sitting.ledger.results[case.id] for case in cases]

    def _own_cases(self, record: Record) -> list[AnyCase]:
        sitting = self._sitting
        cases = own.cases_of_record(record, selection.scripts_of(sitting.cases.values()))
        if not sitting.halted and not sitting.has(cases[0]):
            known, title = {case.op for case in sitting.cases.values()}, libraries.current().title
            raise BadParameters(f"{title} has no operator {record.op!r}{suggestion(record.op, known)}")
        return list(cases)

    @brief_interrupts()
    def verify(self, what: Any, shapes: dict[str, Any] | tuple[int, ...] | None = None, **named_shapes: Any) -> Verdict:
        """Run a family's selected cases, an operator's, those of a record of your own, or those of a model.

        A model is a HybridBlock or its exported graph, and comes with the shape of each input: `data=(2**25, 128)`.
        The verdict is true if nothing new is wrong, and each operator had a case judged.
        """
        self._warn_of_changed_parameters()
        if (models := libraries.named(self._sitting.parameters.library).part("models")).is_a_model(what):
            given = shapes if isinstance(shapes, dict) else {"data": shapes} if shapes else {}
            return models.verify(what, given | named_shapes, self._sitting)
        if isinstance(what, Record):
            self._work.declare(cases := self._own_cases(what))
            shown = self._run_in_order(cases, what.op)
        elif not isinstance(what, str):
            raise BadParameters("verify takes the name of a family or an operator, a record, or a HybridBlock")
        elif what in (*families(), OWN_FAMILY):
            self._run_in_order(self._planned(what), what)
            shown = self._of(what)
        else:
            wanted, every = selection.matching(what, self._sitting.cases), self._sitting.cases.values()
            shown = self._run_in_order([case for case in every if case.id in wanted and case.is_complete], what)
        found = fragments.findings(shown, with_table=True) if shown else piece("nothing_in", what)
        show(found + piece("suspects", shown))
        return self._verdict_of(shown, self._sitting.halted or verdicts.unjudged(shown))

    def forget(self, case_id: str) -> None:
        """Take a check of your own out of the run. In JupyterLab, deleting it from its cell does that too."""
        self._work.declared.drop([selection.find(case_id, self._work.declared.cases).id])

    def chart(self, family: str) -> Figure | None:
        """Show the worker's memory through a family's cases. There is a figure once one of them has run."""
        return charting.memory(family, results) if (results := self._of(family)) else None

    def chart_errors(self) -> Figure | None:
        """Show how the error of a sum grows with its length. There is a figure once an `ordinary` case has run."""
        if not (figure := charting.errors(self.results)):
            tell('No sum has been followed in this run. Try `run.verify("*.mean/ordinary/vector")`.')
        return figure

    def verdict(self, family: str) -> Verdict:
        """True once each selected case of the family has a result, and nothing new is wrong with any."""
        sitting, results = self._sitting, self._of(family)
        awaited = set(sitting.ledger.header.planned)
        planned = {case.id for case in sitting.plan.values() if case.family == family and case.id in awaited}
        to_go = len(planned - {case.id for case in results if case.obstacle != reasons.OUTDATED})
        halted = sitting.halted or (f"{to_go:,} of its cases have not run" if to_go else None)
        return self._verdict_of(results, halted, len(planned - {case.id for case in results}))

    def outcome(self, family: str) -> Verdict:
        """The family's verdict, shown unless nothing of it is selected."""
        if any((verdict := self.verdict(family)).grades.values()) or not verdict:
            show(fragments.outcome(verdict), str(verdict))
        return verdict

    @brief_interrupts()
    def census(self) -> None:
        """Show which of the build's registered operators have a case, if the run has every family in it."""
        self._sitting.take_census()
        show(fragments.census(self._sitting.ledger.header.census))

    def share(self) -> Path:
        """Write what has been run and looked into so far as one HTML file, and show where that is."""
        return self._publish(self._work.so_far(), alone=True)

    def _publish(self, shown: Results, alone: bool) -> Path:
        report = self._work.report
        if self._sitting.ledger.folder.is_claimed:  # run_report.py writes it, and stores this notebook beside it
            link = report.name
        else:
            self._work.publish(shown, alone)
            link = os.path.relpath(report)
        show(piece("shared", link), f"Report: {report}")
        return report

    def finish(self) -> Verdict:
        """Stop the worker, write results.json and the report, and give the verdict of the whole run."""
        results = self._sitting.finish()
        show(fragments.closing(results) + piece("suspects", results.cases), progress.suspects(results.cases))
        if is_run_by_hand() and len(results.cases) < len(results.run.planned):
            tell("For a report and a verdict on just the cases that you have run, call `run.share()`.")
        self._publish(results, alone=is_run_by_hand())
        return results.verdict

    def close(self) -> None:
        self._sitting.stop()

    @brief_interrupts()
    def debug(self, case_id: str, size: int | str | None = None) -> debugging.Debugged:
        """Run one case in this process, so that `%debug` works, and hand back its arrays. A crash ends the kernel."""
        return debugging.debug(self._debugging_job(case_id, size), self._sitting.alone())

    @brief_interrupts()
    def inspect(self, case_id: str, size: int | str | None = None) -> None:
        """Run one case in the worker, and show the values around the first wrong index and around each limit."""
        self._work.keep(look := debugging.inspect(self._debugging_job(case_id, size), self._sitting.alone()))
        show(piece("inspection", look), look.conclusion)

    @brief_interrupts()
    def bisect(self, case_id: str, size: int | str | None = None) -> int | None:
        """The smallest size, to within 0.1%, at which the case fails in the worker; None if it passes at `size`."""
        self._work.keep(look := debugging.bisect(self._debugging_job(case_id, size), self._sitting.alone()))
        print(look.conclusion)
        return look.smallest

    def _debugging_job(self, case_id: str, size: int | str | None) -> debugging.Job:
        self._warn_of_changed_parameters()
        case = selection.find(case_id, self._sitting.cases | self._work.declared.cases)
        return debugging.resized(self._sitting.job(case), size)
