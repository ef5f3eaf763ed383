"""What a worker does for each request."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from typing import Any

from largetensor.cases.inline import AnyCase, InlineCheck
from largetensor.cases.records import Case
from largetensor.cases.scripts import Script
from largetensor.model.attempts import Ending, Kind
from largetensor.model.peek import Peek
from largetensor.model.results import OWN_FAMILY
from largetensor.model.scale import CONTROL, TINY
from largetensor.worker import diagnosis, memory, requests, slices
from largetensor.worker.asserting import run_inline
from largetensor.worker.guard import Guard
from largetensor.worker.library import CASE_FILE, Unanswered, adapter
from largetensor.worker.outputs import STOCK
from largetensor.worker.peeking import peek_into
from largetensor.worker.reproduction import script
from largetensor.worker.requests import HowToRun, Request, WorkerReport
from largetensor.worker.trial import Trial

#: Below this size, the second control would be no smaller than the case.
_WORTH_MEASURING = 2**23


def unless_our_own_code_fails(run: Callable[[], WorkerReport]) -> WorkerReport:
    try:
        return run()
    except MemoryError:
        return WorkerReport(out_of_memory=True)
    except Unanswered as unanswered:
        diagnosis.note_error(outcome := WorkerReport(), unanswered.error, Guard(0, 0), CASE_FILE)
        return outcome
    except Exception as error:
        return WorkerReport(diagnosis.from_error(error, ours=True))


def check(case: AnyCase, setup: HowToRun) -> WorkerReport:
    def run() -> WorkerReport:
        if isinstance(case, InlineCheck):
            return run_inline(case, setup)
        with Trial(case, setup) as trial, adapter().on_one_thread() if setup.one_thread else nullcontext():
            return trial.run()

    return unless_our_own_code_fails(run)


@cache
def _control_thread() -> ThreadPoolExecutor:
    """A library may keep a workspace for each thread. One that has none yet shows what a case needs."""
    return ThreadPoolExecutor(1)


def _refusal(case: AnyCase, dtype: str, smallest: WorkerReport) -> Ending | None:
    """An operator need not take another dtype than its record's, nor an old release every call."""
    failure = smallest.failure
    is_error = failure and failure.kind is Kind.ERROR and not failure.ours and failure != diagnosis.WROTE_TO_INPUT
    if not (failure and is_error and isinstance(case, Case)) or smallest.ending not in (Ending.FAILED, Ending.LACKING):
        return smallest.excuse
    is_in_another_dtype = case.record.is_retyped or dtype != case.dtypes[0]
    if is_in_another_dtype and adapter().has(case.op) and adapter().REFUSES_A_DTYPE.search(failure.message):
        return Ending.UNSUPPORTED
    if case.family == OWN_FAMILY:  # its keywords were written for this build, so one that is unknown is a failure
        return None if adapter().has(case.op) else smallest.excuse
    return Ending.LACKING if adapter().is_of_an_earlier_generation() else smallest.excuse


def control(case: AnyCase, setup: HowToRun) -> tuple[HowToRun, WorkerReport]:
    if isinstance(case, InlineCheck) and setup.scale.size > TINY:
        case = replace(case, must_assert=False)  # it may have nothing to say at a small size

    def controls() -> tuple[HowToRun, WorkerReport]:
        small = replace(setup, scale=setup.scale.resized(TINY))
        first = check(case, small)
        if first.passed:
            small = replace(small, itemsizes=first.itemsizes, gradient_is_new=first.gradient_is_new)
        else:
            first.excuse = _refusal(case, setup.dtype, first)
        if not first.passed or setup.scale.size < _WORTH_MEASURING:
            return small, first
        small = replace(small, scale=setup.scale.resized(CONTROL))
        return small, check(case, small)

    if setup.scale.size < _WORTH_MEASURING:
        return controls()
    small, outcome = _control_thread().submit(controls).result()
    if case.scale and outcome.failure:  # a layer's reference is a guess until its control has passed
        outcome.excuse = Ending.INCONCLUSIVE
    if not outcome.passed or outcome.workspace > CONTROL // 8:
        _control_thread().shutdown()
        _control_thread.cache_clear()
    return small, outcome


def start(native: bool, scripts: tuple[Script, ...]) -> None:
    adapter().start(native)
    for each in scripts:
        each.execute()


def call(function: Callable[[], Any]) -> Any:
    try:
        return function()
    except Exception as error:
        return diagnosis.from_error(error).message


def peek(case: AnyCase, setup: HowToRun) -> Peek:
    if isinstance(case, InlineCheck):
        return Peek(case.claim, run_inline(case, setup).failure)
    with Trial(case, setup) as trial:
        return peek_into(trial, trial.run())


def keep_stock(nbytes: int) -> int:
    STOCK.keep_at_most(nbytes)
    memory.trim_heap()
    return STOCK.nbytes


def answer(request: Request) -> Any:
    match request:
        case requests.Start(native, scripts):
            return start(native, scripts)
        case requests.Describe():
            return adapter().build()
        case requests.Control(case, setup):
            return control(case, setup)
        case requests.Check(case, setup):
            return check(case, setup)
        case requests.Slice():
            return unless_our_own_code_fails(lambda: slices.check(request))
        case requests.Inspect(case, setup):
            return peek(case, setup)
        case requests.WriteScript(case, setup, suspects, mapped, asks):
            return script(case, setup, suspects, mapped, asks)
        case requests.Has(op):
            return adapter().has(op)
        case requests.Call(function):
            return call(function)
        case requests.KeepStock(nbytes):
            return keep_stock(nbytes)
    return request.answer()
