"""What a run was made with. One that was resumed may span several machines and budgets, and says so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from largetensor.model import libraries
from largetensor.model.runs import Results
from largetensor.model.sizes import GIB
from largetensor.report import wording


def _by_count(values: Iterable[str]) -> str:
    counts = Counter(values)
    if len(counts) == 1:
        return next(iter(counts))
    return "; ".join(f"{value} in {wording.counted(count, 'case')}" for value, count in counts.most_common())


def _machine(machine: dict[str, Any]) -> str:
    return (
        f"{machine.get('system')}, {machine.get('processor', 'an unknown processor')}, {machine.get('cores')} cores, "
        f"{machine.get('memory_gib')} GiB; Python {machine.get('python')}"
    )


def _where_it_ran(results: Results) -> Iterator[tuple[str, str]]:
    run, ran = results.run, [case for case in results.cases if case.attempts]
    budgets = sorted({round(case.budget_gib, 1) for case in ran if case.budget_gib})
    instructions = {case.instructions for case in ran}
    hosts = [case.host for case in ran if case.host]
    if run.machine:
        # Earlier releases stored the last sitting's machine alone.
        is_mixed = (len(budgets) > 1 or len(instructions) > 1) and not (hosts or run.earlier_machines)
        others = ". That is the last sitting's: earlier ones may have had other processors" * is_mixed
        machines = dict.fromkeys(map(_machine, [run.machine, *run.earlier_machines]))
        yield "Machine", next(iter(machines)) + others
        yield from (("Earlier machine", machine) for machine in list(machines)[1:])
    if hosts:
        yield "Cluster hosts", _by_count(hosts)
    if instructions - {None}:
        yield "Instruction set", _by_count(case.instructions or "not recorded" for case in ran)
    if len(budgets) > 1:
        yield "Memory budget", f"{budgets[0]:.1f} to {budgets[-1]:.1f} GiB, by case. A chart gives its largest case's"
    elif budget := next(iter(budgets), run.machine.get("budget_gib")):
        yield "Memory budget", f"{budget:.1f} GiB"


def _parameter(key: str, value: Any) -> str:
    if key == "only":
        return ", ".join(value) or "everything"
    if key == "memory":
        return f"{value / GIB:.1f} GiB"
    return f"{value:,}" if type(value) is int else str(value)


def facts(results: Results) -> list[tuple[str, str]]:
    run = results.run
    commit, fingerprint = run.build.get("commit") or "unknown", run.library or "unknown"
    ended = f"{run.finished:%Y-%m-%d %H:%M:%S}" if run.finished else "an early end"
    took = wording.duration(sum(case.seconds for case in results.cases))
    return [
        (libraries.current().title, f"{run.version}, commit {commit}, fingerprint {fingerprint}"),
        ("Build flags", ", ".join(run.build.get("features", [])) or "unknown"),
        *(("Environment", f"{name}={value}") for name, value in run.switches.items()),
        *_where_it_ran(results),
        ("Run", run.id),
        ("Time", f"{run.started:%Y-%m-%d %H:%M:%S} to {ended} UTC; the cases took {took} in all"),
        *(
            (key, _parameter(key, value))
            for key, value in run.parameters.items()
            if value is not None and key != "library"
        ),
    ]
