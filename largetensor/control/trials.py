"""Tries the rules in the library: each threshold on both sides, and each way round at a size where the fault shows.

python -m largetensor.control.trials [RULE ...] [--library NAME] [--time-limit SECONDS] [--memory 16GiB]

It goes on where it left off, cheapest first, and stores what it finds in the library's rules/trials.json.
"""

from __future__ import annotations

import argparse
import math
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from largetensor import rules
from largetensor.archive.predictions import Predictions
from largetensor.archive.run_folder import write_whole
from largetensor.cases import calls
from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.catalog import selection
from largetensor.control import attempting, machine
from largetensor.control.jobs import Job, extent
from largetensor.control.planning import BASE, Planner
from largetensor.control.process import Worker
from largetensor.control.steps import Check
from largetensor.control.ways import Way
from largetensor.model import libraries
from largetensor.model.attempts import Attempt, Checked, Ending, Kind
from largetensor.model.libraries import Library
from largetensor.model.scale import CONTROL, TINY, Scale
from largetensor.model.sizes import DEFAULT_SIZE, GIB, LIMITS, parse_bytes
from largetensor.rules import Rule, WayRound, seen, tried
from largetensor.rules.tried import Trial, Trials

#: How far from a threshold each side is tried.
_MARGIN = 0.0045
_LARGEST = Scale.of(DEFAULT_SIZE)
_HALF = _LARGEST.resized(LIMITS[0] + 2**24)


@dataclass(frozen=True)
class Round:
    #: A call that is expected to take more seconds is left to a later round.
    patience: float
    #: Whether windows will do for a large output that is right.
    windows: bool


#: Every rule gets its quick trials before any gets a slow one.
_ROUNDS = (*(Round(seconds, True) for seconds in (6, 12, 24, 48, 96, math.inf)), Round(math.inf, False))


@dataclass(frozen=True)
class Task:
    rule: Rule
    side: str
    case: Case
    scale: Scale
    #: Those of the case's dtypes in which the rule has the same threshold, in the order in which they are tried.
    dtypes: tuple[str, ...]

    def untried(self, dtype: str) -> Trial:
        call = Problem(self.case, self.scale, dtype, 0).describe()
        return Trial(self.case.id, self.scale.size, extent(self.case, self.scale), dtype, call, not self.case.native)

    def has(self, trial: Trial) -> bool:
        if trial.dtype not in self.dtypes:
            return False
        own = self.untried(trial.dtype)
        return (trial.case, trial.call, trial.onednn) == (own.case, own.call, own.onednn)

    @property
    def should_fail(self) -> bool:
        return self.side in (tried.OVER, tried.REPLACED)


def going_round(case: Case, way: WayRound) -> Case:
    """The case with the way round in place of its call. The code may use the call's keywords as variables."""
    if way.onednn_off:
        return replace(case, native=True)
    given = case.record.specimen(case.layout)
    keywords = (given.keywords | case.record.options).keys() - given.tensors.keys()
    used = sorted(keywords & set(re.findall(r"\b\w+\b(?!=)", way.code)))
    settings = "".join(f"{name} = {{{name}}}\n" for name in used)
    return replace(case, record=case.record.written_as(settings + way.code))


@cache
def _meeting(library: Library) -> dict[Rule, list[Case]]:
    """The cases that meet each rule just past 2^31 or at the full size, and would show its fault."""
    found = defaultdict(list)
    for case in selection.everything().values():
        for rule in dict.fromkeys(calls.may_meet(case, _LARGEST) + calls.may_meet(case, _HALF)):
            is_seen = rule.kinds != (Kind.IMPRECISE,) or (isinstance(case, Case) and case.is_ordinary)
            if isinstance(case, Case) and is_seen and rule.kinds_in(case.direction):
                found[rule].append(case)
    return found


def _around(case: Case, rule: Rule) -> tuple[Scale, Scale]:
    """Just under the rule's threshold, and just over it."""
    # A size that has wrapped round may be right again, so the search starts from a size that meets the rule.
    found = (calls.threshold(case, rule, scale) for scale in (_HALF, _LARGEST.resized(2**30), _LARGEST))
    size = next(filter(None, found), _LARGEST.size)
    return _LARGEST.resized(int(size * (1 - _MARGIN))), _LARGEST.resized(int(size * (1 + _MARGIN)))


def _is_spared(case: Case, scale: Scale, dtype: str, rule: Rule) -> bool:
    """It meets no rule. Only ordinary values show an imprecise sum."""
    met = calls.may_meet(case, scale, dtype)
    return all(each.kinds == (Kind.IMPRECISE,) and each is not rule and not case.is_ordinary for each in met)


def _best_first(rule: Rule, earlier: Trial | None) -> list[Case]:
    """The one that has been tried before. Else one that has been seen to fail, and meets the rule at a smaller size."""

    def order(case: Case) -> tuple:
        is_example = rule.instead is not None and case.id == rule.instead.example
        is_late = rule not in calls.may_meet(case, _HALF)
        chosen = (case.id != rule.tried_on, not earlier or case.id != earlier.case)
        return *chosen, case.id not in seen.read(), is_late, not is_example, case.depth, case.id

    return sorted(_meeting(libraries.current()).get(rule, []), key=order)


def _threshold_tasks(rule: Rule, sides: dict[str, Trial]) -> list[Task]:
    for case in [] if rule.at_any_size else _best_first(rule, sides.get(tried.OVER)):
        under, over = _around(case, rule)
        dtypes = tuple(
            dtype
            for dtype in case.dtypes
            if rule in calls.may_meet(case, over, dtype) and _is_spared(case, under, dtype, rule)
        )
        if dtypes:
            return [Task(rule, tried.OVER, case, over, dtypes), Task(rule, tried.UNDER, case, under, dtypes)]
    return []


def _where_it_shows(case: Case, rule: Rule, sides: dict[str, Trial]) -> Scale:
    if rule.at_any_size:
        return _LARGEST.resized(CONTROL)
    failed = (sides.get(side) for side in (tried.REPLACED, tried.OVER))
    sizes = [each.size for each in failed if each and (each.case, each.outcome) == (case.id, tried.AS_PREDICTED)]
    over = _around(case, rule)[1]
    if rule.safe_side:  # just over its threshold the call may be right
        larger = [*sorted(each.elements for each in seen.read().get(case.id, [])), 16 * over.size, 64 * over.size]
        replaced = sides.get(tried.REPLACED)
        passed = replaced.size if replaced and replaced.outcome == tried.RIGHT else 0
        sizes += [replaced.size] if replaced and replaced.outcome == tried.NO_VERDICT else []
        sizes += [*(size for size in larger if 2 * passed < size < _LARGEST.size), _LARGEST.size]
    scales = (_LARGEST.resized(size) for size in sizes)
    return next((scale for scale in scales if rule in calls.may_meet(case, scale)), over)


def _way_round_tasks(rule: Rule, sides: dict[str, Trial]) -> list[Task]:
    way = rule.instead
    if not (way and (way.code or way.onednn_off)):
        return []
    earlier = sides.get(tried.REPLACED) or sides.get(tried.OVER)
    cases = [selection.find(way.example)] if way.example else _best_first(rule, earlier)
    if not (cases and isinstance(case := cases[0], Case)):
        return []
    scale = _where_it_shows(case, rule, sides)
    dtypes = tuple(dtype for dtype in case.dtypes if rule in calls.may_meet(case, scale, dtype))
    return [
        Task(rule, tried.REPLACED, case, _LARGEST.resized(TINY) if rule.at_any_size else scale, dtypes),
        Task(rule, tried.INSTEAD, going_round(case, way), scale, dtypes),
    ]


def tasks(wanted: list[Rule], stored: Trials) -> list[Task]:
    """Small ones first, and among those of a size, the silent faults and those that break most."""
    every = [
        task
        for rule in rules.ranked()
        if rule in wanted
        for make in (_threshold_tasks, _way_round_tasks)
        for task in make(rule, stored.get(rule.name, {}))
    ]
    return sorted(every, key=lambda task: round(math.log2(task.scale.size)))


def _attempts(task: Task, job: Job, dtype: str, windows: bool, worker: Worker) -> Iterator[Attempt]:
    """The cheapest first: windows save poisoning and reading a large output."""
    planner = Planner(job, worker)
    control = planner.control_attempt(dtype)
    if control.ending is not Ending.PASSED:
        yield control
        return
    is_large = (control.output_gib or 0) > BASE / GIB
    for on_windows in [True, False] if is_large and windows else [False]:
        way = Way(task.scale, dtype, on_windows)
        step = Check(way, ends_early=task.should_fail and not task.rule.is_silent)
        if plan := planner.plan(way)[0]:
            yield attempting.make(step, job, plan, planner.control(dtype)[1], worker)


def _as_a_trial(task: Task, job: Job, attempt: Attempt, dtype: str) -> Trial:
    trial, failure = task.untried(dtype), attempt.failure
    if attempt.ending is Ending.PASSED:
        return replace(trial, outcome=tried.RIGHT, checked=str(attempt.checked))
    if attempt.ending is Ending.FAILED and failure:
        is_predicted = task.rule in Predictions().explaining(job.result([attempt]))
        outcome = tried.AS_PREDICTED if is_predicted else tried.OTHERWISE
        return replace(trial, outcome=outcome, checked=str(attempt.checked or ""), message=failure.message[:160])
    needed = f"it needs {attempt.plan_gib} GiB" if attempt.ending is Ending.TOO_LARGE else "it ran out of memory"
    return replace(trial, message=failure.message[:160] if failure else needed)


def run(task: Task, worker: Worker, round_: Round = _ROUNDS[-1], deadline: float = math.inf) -> Trial | None:
    """None if the time limit ends first."""
    job = Job(task.case, task.scale, 0, deadline=deadline, patience=round_.patience, predicted=(task.rule.name,))
    found = task.untried(task.dtypes[0])
    for dtype in task.dtypes:
        for attempt in _attempts(task, job, dtype, round_.windows, worker):
            if attempt.ending in (Ending.TOO_SLOW, Ending.OUT_OF_TIME):
                seconds = max(attempt.estimate or 0, round_.patience + 1)
                put_off = replace(found, message=f"it would take about {seconds:.0f} s", estimate=seconds)
                return (
                    put_off
                    if time.time() + 2 * round_.patience < deadline or attempt.ending is Ending.TOO_SLOW
                    else None
                )
            trial = _as_a_trial(task, job, attempt, dtype)
            found = trial if trial.outcome != tried.NO_VERDICT or found.outcome == tried.NO_VERDICT else found
            # Windows may miss a fault, and the scratch between them may cause one.
            is_as_expected = trial.outcome == (tried.AS_PREDICTED if task.should_fail else tried.RIGHT)
            if is_as_expected or (attempt.is_judged and attempt.checked is not Checked.WINDOWS):
                break
        if found.outcome != tried.NO_VERDICT:
            break
    return replace(found, instructions=machine.instructions() or "", budget_gib=round(worker.budget / GIB, 1))


def _is_due(trial: Trial | None, round_: Round, budget: int) -> bool:
    if not trial:
        return True
    if trial.outcome == tried.NO_VERDICT:
        return trial.estimate <= round_.patience if trial.estimate else budget / GIB >= trial.budget_gib + 1
    return not round_.windows and (trial.outcome, trial.checked) == (tried.RIGHT, Checked.WINDOWS)


def _stored_for(task: Task, trials: Trials) -> Trial | None:
    """The same call may have been run for another side."""
    sides = trials.get(task.rule.name, {})
    return next((each for each in (sides.get(task.side), *sides.values()) if each and task.has(each)), None)


def _work(to_do: list[Task], trials: Trials, worker: Worker, deadline: float) -> Iterator[tuple[Task, Trial]]:
    for round_ in _ROUNDS:
        for task in to_do:
            stored, started = _stored_for(task, trials), time.time()
            if stored and not _is_due(stored, round_, worker.budget):
                yield task, stored
            elif started < deadline and (trial := run(task, worker, round_, deadline)):
                if stored and trial.outcome == tried.NO_VERDICT != stored.outcome:
                    continue  # the whole output does not fit
                said = f"{trial.case} at {trial.elements:,}: {trial.outcome}. {trial.message}"
                print(f"{task.rule.name}, {task.side}, {time.time() - started:.0f} s: {said}", flush=True)
                yield task, trial


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="RULE", help="the rules to try (default: all)")
    parser.add_argument("--time-limit", type=float, default=math.inf, metavar="SECONDS")
    parser.add_argument("--memory", type=parse_bytes, help="the worker's budget")
    parser.add_argument("--afresh", action="store_true", help="try again what has been tried")
    parser.add_argument("--file", type=Path, help="where the trials are stored")
    parser.add_argument("--library", choices=libraries.NAMES, default=libraries.DEFAULT)
    given = parser.parse_args(arguments)
    libraries.use(given.library)
    given.file = given.file or tried.file()
    deadline = time.time() + given.time_limit
    if unknown := [name for name in given.names if not rules.named(name)]:
        parser.error(f"no rule is named {', '.join(unknown)}")
    wanted = [rule for rule in rules.every_rule() if rule.name in given.names or not given.names]
    stored = tried.read(given.file)
    to_do = tasks(wanted, stored)
    # A trial of a rule that is gone, or of a call that is no longer the one to try, goes.
    trials = {name: sides for name, sides in stored.items() if (rule := rules.named(name)) and rule not in wanted}
    for task in to_do:
        if not given.afresh and (trial := _stored_for(task, stored)):
            trials.setdefault(task.rule.name, {})[task.side] = trial
    write_whole(given.file, tried.as_text(trials))
    worker = Worker(machine.budget(given.memory))
    try:
        for task, trial in _work(to_do, trials, worker, deadline):
            if trials.setdefault(task.rule.name, {}).get(task.side) != trial:
                trials[task.rule.name][task.side] = trial
                write_whole(given.file, tried.as_text(trials))
    finally:
        worker.stop()
    left = sum(_is_due(_stored_for(task, trials), Round(math.inf, True), worker.budget) for task in to_do)
    thresholds = sum(tried.threshold_holds(trials, name) for name in trials)
    ways = sum(tried.way_round_works(trials, name) for name in trials)
    print(f"{thresholds} thresholds hold on both sides, and {ways} ways round work. {left} trials are left.")
    doubts = [f"{rule.name} ({side})" for rule in wanted for side in tried.doubts(trials, rule)]
    if doubts:
        print(f"These trials speak against their rules: {', '.join(doubts)}.")
    return int(bool(doubts))


if __name__ == "__main__":
    sys.exit(main())
