"""The object that the notebook's cells talk to."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NoReturn

from largetensor.cases.inline import AnyCase, InlineCheck, inline_check
from largetensor.cases.records import Record
from largetensor.catalog import FAMILIES, family_of, own, selection
from largetensor.control import schedule
from largetensor.control.jobs import Effort
from largetensor.control.networks import Graph, scripts_of
from largetensor.control.planning import CONTROL_SECONDS
from largetensor.control.process import WorkerLost
from largetensor.control.sitting import Sitting
from largetensor.model import reasons
from largetensor.model.errors import BadParameters, suggestion, validated
from largetensor.model.parameters import Parameters
from largetensor.model.results import OWN_FAMILY, Direction, Result
from largetensor.model.runs import Verdict
from largetensor.notebook import debugging, models, sharing
from largetensor.notebook.cells import Declarations
from largetensor.notebook.progress import Progress
from largetensor.notebook.showing import show
from largetensor.report import charts, fragments, layers
from largetensor.worker.requests import Call

#: Under a time limit, the catalogue leaves this long for each inline check.
_INLINE_SECONDS = 30


def _injected_names(namespace: dict[str, Any]) -> set[str]:
    """papermill only warns of a parameter that it does not know, so its cell is read here."""
    cells = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters\n")]
    names = {node.id for cell in cells for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)}
    return names - {"PAPERMILL_INPUT_PATH", "PAPERMILL_OUTPUT_PATH"}


class _NotSetUp:
    """Stands for the run until Set-up has succeeded."""

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise BadParameters("Set-up has failed: correct the parameters, and run their cell and Set-up again")


class Run:
    """One run of the notebook. `parameters` are the keys of a params file."""

    def __init__(self, **parameters: Any) -> None:
        self._open(parameters, None)

    def _open(self, parameters: dict[str, Any], namespace: dict[str, Any] | None) -> None:
        self._sitting = Sitting(validated(Parameters, parameters), has_the_notebooks_checks=namespace is not None)
        self._declared, self._namespace, self._given = Declarations(), namespace, copy.deepcopy(parameters)

    @classmethod
    def from_notebook(cls, namespace: dict[str, Any]) -> Run:
        """Take the parameters from a notebook's `globals()`."""
        # The earlier run's memory would count against the new budget, and if this fails, no cell may go on with it.
        if isinstance(namespace.get("run"), Run):
            namespace["run"].close()
        namespace["run"] = _NotSetUp()
        names, run = {*Parameters.model_fields, *_injected_names(namespace)}, cls.__new__(cls)
        run._open({name: namespace[name] for name in names if name in namespace}, namespace)
        return run

    def _repr_html_(self) -> str:
        return fragments.opening(self._sitting.ledger.snapshot())

    def _warn_of_changed_parameters(self) -> None:
        now = self._namespace or self._given
        if changed := [name for name, value in self._given.items() if repr(now.get(name, value)) != repr(value)]:
            warning = f"Changed since Set-up, and not yet in use: {', '.join(sorted(changed))}. Run Set-up again."
            show(fragments.warning(warning), warning)

    @property
    def results(self) -> list[Result]:
        return self._sitting.ledger.snapshot().cases

    def _of(self, family: str) -> list[Result]:
        if family not in (*FAMILIES, OWN_FAMILY):
            raise BadParameters(f"there is no family {family!r}{suggestion(str(family), FAMILIES)}")
        return [case for case in self.results if case.family == family]

    def _work_through(
        self, cases: Sequence[AnyCase], title: str, effort: Effort = Effort.THOROUGH, reserve: float = 0
    ) -> None:
        if not (cases := [case for case in cases if not self._sitting.is_settled(case)]):
            return
        with closing(self._sitting.run(cases, effort, reserve)) as arriving, Progress(title, len(cases)) as progress:
            for result in arriving:
                progress.add(result)

    def _declare(self, cases: list[AnyCase]) -> None:
        ledger = self._sitting.ledger
        if replaced := self._declared.add(cases):
            ledger.forget(replaced)
        code = {name: text for name, text in ledger.header.code.items() if name not in replaced}
        is_new = [case for case in cases if isinstance(case, InlineCheck) and case.id not in self._sitting.cases]
        ledger.note(code=code | {case.id: case.source for case in is_new})

    def run_ahead(self) -> None:
        """Under a time limit, on slices or on a cluster, run the whole catalogue now. Otherwise do nothing."""
        sitting, given = self._sitting, self._sitting.parameters
        if not (given.time_limit or given.scheduler or given.slices == "only"):
            return
        waiting = sum(isinstance(case, InlineCheck) and not sitting.is_settled(case) for case in sitting.plan.values())
        reserve = min(_INLINE_SECONDS * waiting, (given.time_limit or 0) / 4) if given.slices != "only" else 0
        for stage in sitting.stages():
            self._work_through(stage.cases, stage.title, stage.effort, reserve)

    def run_all(self) -> None:
        """Every selected case that is not one of the notebook's inline checks."""
        self.run_ahead()
        for family in (*FAMILIES, OWN_FAMILY):
            self._run_in_order(self._planned(family), family)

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

        def run_it(function: Callable[[int], None]) -> Callable[[int], None]:
            sitting, case = self._sitting, inline_check(function, op, family_of(op), claim, direction, onednn)
            self._warn_of_changed_parameters()
            self._declare([case])
            # `only` chooses among the checks that ship. One that the user adds always runs.
            if self._namespace is None or case.id in sitting.plan or case.id not in sitting.cases:
                self._work_through([case], case.id)
            result = sitting.ledger.results.get(case.id)
            show(fragments.inline_result(result), (result and result.evidence.printed) or "")
            return function

        return run_it

    def _planned(self, family: str) -> list[AnyCase]:
        return [case for case in self._sitting.plan.values() if case.family == family and case.is_complete]

    def _run_in_order(self, cases: list[AnyCase], title: str) -> list[Result]:
        self._work_through(schedule.in_sharing_order(cases), title)
        return [self._sitting.ledger.results[case.id] for case in cases]

    def _own_cases(self, record: Record) -> list[AnyCase]:
        sitting = self._sitting
        cases = own.cases_of_record(record, scripts_of(sitting.cases.values()))
        if not sitting.halted and not sitting.has(cases[0]):
            known = {case.op for case in sitting.cases.values()}
            raise BadParameters(f"MXNet has no operator {record.op!r}{suggestion(record.op, known)}")
        return list(cases)

    def verify(self, what: Any, shapes: dict[str, Any] | tuple[int, ...] | None = None, **named_shapes: Any) -> None:
        """Run a family's selected cases, an operator's, those of a record of your own, or those of a model.

        A model is a HybridBlock or its exported graph, and comes with the shape of each input: `data=(2**25, 128)`.
        """
        self._warn_of_changed_parameters()
        is_graph = isinstance(what, str | Path) and str(what).endswith(".json")
        if is_graph or hasattr(what, "hybridize"):
            given = shapes if isinstance(shapes, dict) else {"data": shapes} if shapes else {}
            return self.verify_graph(models.graph_of(what, given | named_shapes, self._sitting))
        if isinstance(what, Record):
            self._declare(cases := self._own_cases(what))
            shown = self._run_in_order(cases, what.op)
        elif not isinstance(what, str):
            raise BadParameters("verify takes the name of a family or an operator, a record, or a HybridBlock")
        elif what in (*FAMILIES, OWN_FAMILY):
            self._run_in_order(self._planned(what), what)
            shown = self._of(what)
        else:
            wanted, every = selection.matching(what, self._sitting.cases), self._sitting.cases.values()
            shown = self._run_in_order([case for case in every if case.id in wanted and case.is_complete], what)
        show(fragments.findings(shown, with_table=True))

    def verify_graph(self, graph: Graph) -> None:
        models.check(graph, self._sitting, self._work_through)
        results = self._sitting.ledger.snapshot()
        show(fragments.network(results), layers.as_text(results))

    def chart(self, family: str) -> None:
        """Show the worker's memory through a family's cases."""
        show(charts.memory_chart(family, self._of(family)))

    def verdict(self, family: str) -> Verdict:
        """True once each selected case of the family has a record, and none is a new failure or a fixed one."""
        sitting, results = self._sitting, self._of(family)
        awaited = set(sitting.ledger.header.planned)
        planned = {case.id for case in sitting.plan.values() if case.family == family and case.id in awaited}
        to_go = len(planned - {case.id for case in results if case.obstacle != reasons.OUTDATED})
        halted = sitting.halted or (f"{to_go:,} of its cases have not run" if to_go else None)
        return Verdict.of(results, halted, len(planned - {case.id for case in results}))

    def outcome(self, family: str) -> Verdict:
        """The family's verdict, shown."""
        show(fragments.outcome(verdict := self.verdict(family)), str(verdict))
        return verdict

    def census(self) -> None:
        """Show which of the build's registered operators have a case, if the run has every family in it."""
        self._sitting.take_census()
        show(fragments.census(self._sitting.ledger.header.census))

    def share(self) -> Path:
        """Write what the sitting has found so far as one HTML file, and show where that is."""
        sitting, ledger = self._sitting, self._sitting.ledger
        report = ledger.folder.path / "report.html"
        if not ledger.folder.is_claimed:  # else run_report.py writes it, once it has the executed notebook
            sharing.share(ledger.folder, ledger.snapshot(), sitting.cases, sitting.known)
        show(fragments.shared(str(report.absolute())), f"Report: {report}")
        return report

    def finish(self) -> Verdict:
        """Stop the worker, write results.json and the report, and give the verdict of the whole run."""
        results = self._sitting.finish()
        show(fragments.closing(results))
        self.share()
        return results.verdict

    def close(self) -> None:
        self._sitting.stop()

    def debug(self, case_id: str, size: int | str | None = None) -> debugging.Debugged:
        """Run one case in this process, so that `%debug` works, and hand back its arrays. A crash ends the kernel."""
        return debugging.debug(self._debugging_job(case_id, size), self._sitting.alone())

    def inspect(self, case_id: str, size: int | str | None = None) -> None:
        """Run one case in the worker, and show the values around the first wrong index and around each limit."""
        seen = debugging.inspect(self._debugging_job(case_id, size), self._sitting.alone())
        show(fragments.peek(seen), seen.failure.message if seen.failure else "")

    def bisect(self, case_id: str, size: int | str | None = None) -> int | None:
        """The smallest size, to within 0.1%, at which the case fails in the worker; None if it passes at `size`."""
        return debugging.bisect(self._debugging_job(case_id, size), self._sitting.alone())

    def _debugging_job(self, case_id: str, size: int | str | None) -> debugging.Job:
        self._warn_of_changed_parameters()
        case = selection.find(case_id, self._sitting.cases | self._declared.cases)
        return debugging.resized(self._sitting.job(case), size)
