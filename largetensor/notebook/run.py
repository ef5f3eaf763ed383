"""The object that the notebook's cells talk to."""

from __future__ import annotations

import ast
import linecache
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from IPython.display import HTML, display
from tqdm import tqdm

from largetensor.cases.inline import AnyCase, InlineCheck
from largetensor.cases.records import Case, Record
from largetensor.catalog import FAMILIES, OWN_FAMILY, cases_of, family_of, selection
from largetensor.control import schedule
from largetensor.control.sitting import Sitting
from largetensor.model.errors import BadParameters, suggestion, validated
from largetensor.model.parameters import Parameters
from largetensor.model.results import Direction, Result
from largetensor.model.runs import Verdict
from largetensor.model.sizes import LIMITS
from largetensor.notebook import debugging
from largetensor.report import charts, fragments, wording

#: Under a time limit, the catalogue's later rounds leave this long for each inline check.
_INLINE_SECONDS = 30
#: In the first round, a call that would take this many even shares of the time limit runs smaller.
_SHARES = 4


def _injected_names(namespace: dict[str, Any]) -> set[str]:
    """papermill only warns of a parameter that it does not know, so its cell is read here."""
    cells = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters\n")]
    return {node.id for cell in cells for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)}


class Run:
    """One run of the notebook. `parameters` are the keys of a params file."""

    def __init__(self, **parameters: Any) -> None:
        self._sitting = Sitting(validated(Parameters, parameters))

    @classmethod
    def from_notebook(cls, namespace: dict[str, Any]) -> Run:
        """Take the parameters from a notebook's `globals()`."""
        if isinstance(earlier := namespace.get("run"), Run):
            earlier._sitting.worker.stop()  # its warm memory would count against the new budget
        names = {*Parameters.model_fields, *_injected_names(namespace)}
        return cls(**{name: namespace[name] for name in names if name in namespace})

    def _repr_html_(self) -> str:
        return fragments.opening(self._sitting.ledger.snapshot())

    def _of(self, family: str) -> list[Result]:
        if family not in (*FAMILIES, OWN_FAMILY):
            raise BadParameters(f"there is no family {family!r}{suggestion(family, FAMILIES)}")
        return [case for case in self._sitting.ledger.snapshot().cases if case.family == family]

    def _work_through(self, cases: Sequence[AnyCase], title: str, **limits: float) -> list[Result]:
        results, cases = [], [case for case in cases if case.id not in self._sitting.settled]
        with tqdm(total=len(cases), desc=title, unit="case", ncols=80, mininterval=2, disable=len(cases) < 2) as bar:
            for result in self._sitting.run(cases, **limits):
                results.append(result)
                if (
                    result.is_new_failure
                    or result.fixed
                    or (result.evidence.elements > LIMITS[0] and not result.pending)
                ):
                    bar.write(wording.progress_line(result), file=sys.stderr)
                bar.update()
        return results

    def _planned(self, family: str | None = None) -> list[Case]:
        cases = self._sitting.plan.values()
        return [case for case in cases if isinstance(case, Case) and family in (None, case.family)]

    def run_ahead(self) -> None:
        """Under a time limit or on a cluster, run the whole catalogue now, breadth first. Otherwise do nothing."""
        sitting = self._sitting
        if not sitting.parameters.time_limit and not sitting.parameters.scheduler:
            return
        waiting = sum(
            isinstance(case, InlineCheck) and case.id not in sitting.settled for case in sitting.plan.values()
        )
        reserve = min(_INLINE_SECONDS * waiting, (sitting.parameters.time_limit or 0) / 4)
        first, *later = schedule.rounds(self._planned()) or [[]]
        share = (sitting.parameters.time_limit or math.inf) / max(len(first), 1)
        patience = math.inf if sitting.parameters.scheduler else _SHARES * share
        results = self._work_through(first, "one case of each operator", patience=patience)
        results += self._work_through([case for cases in later for case in cases], "the rest", reserve=reserve)
        sitting.settled |= {result.id for result in results}

    def check(
        self, op: str, claim: str, *, direction: Direction = "forward", onednn: bool = True
    ) -> Callable[[Callable], Callable]:
        """Decorate a function of `size` that makes plain asserts. It runs in the worker, small first, as a case."""

        def run_it(function: Callable[[int], None]) -> Callable[[int], None]:
            source = "".join(linecache.getlines(function.__code__.co_filename))
            case = InlineCheck(function.__name__, op, family_of(op), claim, direction, not onednn, source, function)
            case_id, sitting = case.id, self._sitting
            # `only` chooses among the checks that ship. One that the user adds always runs.
            if case_id in sitting.plan or case_id not in selection.everything():
                self._work_through([case], case_id)
            display(HTML(fragments.inline_result(sitting.ledger.results.get(case_id))))
            return function

        return run_it

    def verify(self, what: str | Record) -> None:
        """Run a family's catalogue cases, or the cases of a record of your own, and show their table."""
        if isinstance(what, Record):
            cases = [replace(case, id=f"{case.id}/own") for case in cases_of([what], OWN_FAMILY)]
            self._work_through(cases, what.op)
            shown = [self._sitting.ledger.results[case.id] for case in cases]
        else:
            self._work_through(schedule.in_sharing_order(self._planned(what)), what)
            shown = self._of(what)
        display(HTML(fragments.case_table(shown)))

    def chart(self, family: str) -> None:
        """Show the worker's memory through a family's cases."""
        display(HTML(charts.memory_chart(family, self._of(family))))

    def verdict(self, family: str) -> Verdict:
        """True unless the family has a new failure, or a known one that now passes."""
        return Verdict.of(self._of(family))

    def census(self) -> None:
        """Show which of the build's registered operators have a case, if the run has every family in it."""
        self._sitting.take_census()
        display(HTML(fragments.census(self._sitting.ledger.snapshot().run.census)))

    def finish(self) -> Verdict:
        """Stop the worker, write results.json, and give the verdict of the whole run."""
        results = self._sitting.finish()
        self._sitting.archive.point_latest_at(self._sitting.ledger.folder)
        display(HTML(fragments.closing(results)))
        return results.verdict

    def debug(self, case_id: str, size: int | str | None = None) -> debugging.Debugged:
        """Run one case in this process, so that `%debug` works, and hand back its arrays. A crash ends the kernel."""
        return debugging.debug(self._debugging_job(case_id, size), self._sitting.worker)

    def inspect(self, case_id: str, size: int | str | None = None) -> None:
        """Run one case in the worker, and show the values around the first wrong index and around each limit."""
        display(HTML(fragments.peek(debugging.inspect(self._debugging_job(case_id, size), self._sitting.worker))))

    def bisect(self, case_id: str, size: int | str | None = None) -> int | None:
        """The smallest size, to within 0.1%, at which the case fails in the worker; None if it passes at `size`."""
        return debugging.bisect(self._debugging_job(case_id, size), self._sitting.worker)

    def _debugging_job(self, case_id: str, size: int | str | None) -> debugging.Job:
        return debugging.resized(self._sitting.job(selection.find(case_id)), size)
