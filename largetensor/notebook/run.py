"""The object that the notebook's cells talk to."""

from __future__ import annotations

import ast
import linecache
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from IPython.display import HTML, display

from largetensor.cases.inline import AnyCase, InlineCheck
from largetensor.cases.records import Case, Record
from largetensor.catalog import FAMILIES, OWN_FAMILY, cases_of, family_of, selection
from largetensor.control import schedule
from largetensor.control.jobs import Effort
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.sitting import Sitting
from largetensor.model import reasons
from largetensor.model.errors import BadParameters, suggestion, validated
from largetensor.model.parameters import Parameters
from largetensor.model.results import Direction, Result
from largetensor.model.runs import Verdict
from largetensor.notebook import debugging
from largetensor.notebook.cells import Declarations
from largetensor.notebook.progress import Progress
from largetensor.report import charts, fragments
from largetensor.worker.requests import Has

#: Under a time limit, the catalogue's later rounds leave this long for each inline check.
_INLINE_SECONDS = 30


def _injected_names(namespace: dict[str, Any]) -> set[str]:
    """papermill only warns of a parameter that it does not know, so its cell is read here."""
    cells = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters\n")]
    names = {node.id for cell in cells for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)}
    return names - {"PAPERMILL_INPUT_PATH", "PAPERMILL_OUTPUT_PATH"}


class Run:
    """One run of the notebook. `parameters` are the keys of a params file."""

    def __init__(self, **parameters: Any) -> None:
        self._open(parameters, has_the_notebooks_checks=False)

    def _open(self, parameters: dict[str, Any], has_the_notebooks_checks: bool) -> None:
        given = validated(Parameters, parameters)
        selected = [case for case in selection.select(given.only) if has_the_notebooks_checks or isinstance(case, Case)]
        self._sitting, self._declared = Sitting(given, selected), Declarations()
        self._runs_every_check = not has_the_notebooks_checks

    @classmethod
    def from_notebook(cls, namespace: dict[str, Any]) -> Run:
        """Take the parameters from a notebook's `globals()`."""
        # The earlier run's memory would count against the new budget, and if this fails, no cell may go on with it.
        if isinstance(namespace.get("run"), Run):
            namespace.pop("run")._sitting.stop()
        names, run = {*Parameters.model_fields, *_injected_names(namespace)}, cls.__new__(cls)
        run._open({name: namespace[name] for name in names if name in namespace}, has_the_notebooks_checks=True)
        return run

    def _repr_html_(self) -> str:
        return fragments.opening(self._sitting.ledger.snapshot())

    def _of(self, family: str) -> list[Result]:
        if family not in (*FAMILIES, OWN_FAMILY):
            raise BadParameters(f"there is no family {family!r}{suggestion(family, FAMILIES)}")
        return [case for case in self._sitting.ledger.snapshot().cases if case.family == family]

    def _work_through(
        self, cases: Sequence[AnyCase], title: str, effort: Effort = Effort.THOROUGH, reserve: float = 0
    ) -> None:
        if not (cases := [case for case in cases if not self._sitting.is_settled(case)]):
            return
        with closing(self._sitting.run(cases, effort, reserve)) as arriving, Progress(title, len(cases)) as progress:
            for result in arriving:
                progress.add(result)

    def _declare(self, cases: list[AnyCase]) -> None:
        if replaced := self._declared.add(cases):
            self._sitting.ledger.forget(replaced)

    def run_ahead(self) -> None:
        """Under a time limit, on slices or on a cluster, run the whole catalogue now. Otherwise do nothing."""
        sitting, given = self._sitting, self._sitting.parameters
        if not (given.time_limit or given.scheduler or given.slices == "only"):
            return
        waiting = sum(isinstance(case, InlineCheck) and not sitting.is_settled(case) for case in sitting.plan.values())
        reserve = min(_INLINE_SECONDS * waiting, (given.time_limit or 0) / 4) if given.slices != "only" else 0
        for stage in sitting.stages():
            self._work_through(stage.cases, stage.title, stage.effort, reserve)

    def check(
        self, op: str, claim: str, *, direction: Direction = "forward", onednn: bool = True
    ) -> Callable[[Callable], Callable]:
        """Decorate a function of `size` that makes plain asserts. It runs in the worker, small first, as a case."""

        def run_it(function: Callable[[int], None]) -> Callable[[int], None]:
            source = "".join(linecache.getlines(function.__code__.co_filename))
            case = InlineCheck(function.__name__, op, family_of(op), claim, direction, not onednn, source, function)
            # `only` chooses among the checks that ship. One that the user adds always runs.
            if self._runs_every_check or case.id in self._sitting.plan or case.id not in selection.everything():
                self._declare([case])
                self._work_through([case], case.id)
            display(HTML(fragments.inline_result(self._sitting.ledger.results.get(case.id))))
            return function

        return run_it

    def _own_cases(self, record: Record) -> list[AnyCase]:
        sitting = self._sitting
        if not sitting.halted:
            sitting.worker.prepare()
            if not sitting.worker.ask(Has(record.op), CONTROL_SECONDS * sitting.worker.slowness):
                known = {case.op for case in selection.everything().values()}
                raise BadParameters(f"MXNet has no operator {record.op!r}{suggestion(record.op, known)}")
        return [replace(case, id=f"{case.id}/own") for case in cases_of([record], OWN_FAMILY)]

    def verify(self, what: str | Record) -> None:
        """Run a family's catalogue cases, or the cases of a record of your own, and show their table."""
        if isinstance(what, Record):
            self._declare(cases := self._own_cases(what))
            self._work_through(cases, what.op)
            shown = [self._sitting.ledger.results[case.id] for case in cases]
        else:
            planned = (case for case in self._sitting.plan.values() if isinstance(case, Case) and case.family == what)
            self._work_through(schedule.in_sharing_order(planned), what)
            shown = self._of(what)
        display(HTML(fragments.case_table(shown)))

    def chart(self, family: str) -> None:
        """Show the worker's memory through a family's cases."""
        display(HTML(charts.memory_chart(family, self._of(family))))

    def verdict(self, family: str) -> Verdict:
        """True once each selected case of the family has a record, and none is a new failure or a fixed one."""
        sitting, results = self._sitting, self._of(family)
        planned = {case.id for case in sitting.plan.values() if case.family == family} & {
            *sitting.ledger.header.planned
        }
        to_go = len(planned - {case.id for case in results if case.obstacle != reasons.OUTDATED})
        halted = sitting.halted or (f"{to_go:,} of its cases have not run" if to_go else None)
        return Verdict.of(results, halted, len(planned - {case.id for case in results}))

    def census(self) -> None:
        """Show which of the build's registered operators have a case, if the run has every family in it."""
        self._sitting.take_census()
        display(HTML(fragments.census(self._sitting.ledger.snapshot().run.census)))

    def finish(self) -> Verdict:
        """Stop the worker, write results.json, and give the verdict of the whole run."""
        results = self._sitting.finish()
        display(HTML(fragments.closing(results)))
        return results.verdict

    def debug(self, case_id: str, size: int | str | None = None) -> debugging.Debugged:
        """Run one case in this process, so that `%debug` works, and hand back its arrays. A crash ends the kernel."""
        return debugging.debug(self._debugging_job(case_id, size), self._sitting.alone())

    def inspect(self, case_id: str, size: int | str | None = None) -> None:
        """Run one case in the worker, and show the values around the first wrong index and around each limit."""
        display(HTML(fragments.peek(debugging.inspect(self._debugging_job(case_id, size), self._sitting.alone()))))

    def bisect(self, case_id: str, size: int | str | None = None) -> int | None:
        """The smallest size, to within 0.1%, at which the case fails in the worker; None if it passes at `size`."""
        return debugging.bisect(self._debugging_job(case_id, size), self._sitting.alone())

    def _debugging_job(self, case_id: str, size: int | str | None) -> debugging.Job:
        return debugging.resized(self._sitting.job(selection.find(case_id)), size)
