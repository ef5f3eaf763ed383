"""What a worker does for each request."""

from __future__ import annotations

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from typing import Any

from largetensor.cases.inline import AnyCase, InlineCheck
from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.cases.scripts import Script
from largetensor.catalog import registry
from largetensor.model.attempts import Ending, Kind
from largetensor.model.peek import Peek
from largetensor.model.results import OWN_FAMILY
from largetensor.model.scale import CONTROL, TINY, Scale
from largetensor.worker import advice, diagnosis, exercising, layers, memory, requests, slices
from largetensor.worker import mxnet_adapter as mxnet
from largetensor.worker.asserting import run_inline
from largetensor.worker.guard import Guard
from largetensor.worker.inputs import dense
from largetensor.worker.peeking import peek_into
from largetensor.worker.pool import STOCK
from largetensor.worker.reproduction import script
from largetensor.worker.requests import Outcome, Request, Setup
from largetensor.worker.trial import Trial

#: Below this size, the second control would be no smaller than the case.
_WORTH_MEASURING = 2**23
#: The words in which MXNet and oneDNN refuse a dtype. Any other error is a failure. An input can also be singular
#: once it is rounded to that dtype.
_REFUSES_A_DTYPE = re.compile(
    r"(?i)type(?!Error)|float|FP\d|int\d|support|not impl|could not create|Incompatible attr|numpy\.void"
    r"|Invalid Input: 'bool'|MXNET_BYTEORDER|is exactly zero"
)


def _unless_our_own_code_fails(run: Callable[[], Outcome]) -> Outcome:
    try:
        return run()
    except MemoryError:
        return Outcome(out_of_memory=True)
    except mxnet.Unanswered as unanswered:
        diagnosis.note_error(outcome := Outcome(), unanswered.error, Guard(0, 0), mxnet.CASE_FILE)
        return outcome
    except Exception as error:
        return Outcome(diagnosis.from_error(error, ours=True))


def check(case: AnyCase, setup: Setup) -> Outcome:
    def run() -> Outcome:
        if isinstance(case, InlineCheck):
            return run_inline(case, setup)
        with Trial(case, setup) as trial, mxnet.on_one_thread() if setup.one_thread else nullcontext():
            return trial.run()

    return _unless_our_own_code_fails(run)


@cache
def _control_thread() -> ThreadPoolExecutor:
    """MXNet keeps a workspace for each thread, which only grows. One that has none yet shows what a case needs."""
    return ThreadPoolExecutor(1)


def _refusal(case: AnyCase, dtype: str, smallest: Outcome) -> Ending | None:
    """An operator need not take another dtype than its record's, nor 1.x every call. If it does, it must be right."""
    failure = smallest.failure
    is_error = failure and failure.kind is Kind.ERROR and not failure.ours and failure != diagnosis.WROTE_TO_INPUT
    if not (failure and is_error and isinstance(case, Case)) or smallest.ending not in (Ending.FAILED, Ending.LACKING):
        return smallest.excuse
    is_in_another_dtype = case.record.is_retyped or dtype != case.dtypes[0]
    if is_in_another_dtype and mxnet.has(case.op) and _REFUSES_A_DTYPE.search(failure.message):
        return Ending.UNSUPPORTED
    if case.family == OWN_FAMILY:  # its keywords were written for this build, so one that is unknown is a failure
        return None if mxnet.has(case.op) else smallest.excuse
    return Ending.LACKING if mxnet.is_of_the_first_generation() else smallest.excuse


def control(case: AnyCase, setup: Setup) -> tuple[Setup, Outcome]:
    if isinstance(case, InlineCheck) and setup.scale.size > TINY:
        case = replace(case, must_assert=False)  # it may have nothing to say at a small size

    def controls() -> tuple[Setup, Outcome]:
        small = replace(setup, scale=setup.scale.resized(TINY))
        first = check(case, small)
        if first.passed:
            small = replace(small, itemsizes=first.itemsizes)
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
    mxnet.start(native)
    for each in scripts:
        each.execute()


def call(function: Callable[[], Any]) -> Any:
    try:
        return function()
    except Exception as error:
        return diagnosis.from_error(error).message


def registered() -> dict[str, list[str]]:
    return {
        kernel: sorted({name for alias in aliases for name in registry.spellings(alias) if mxnet.has(name)})
        for kernel, aliases in mxnet.registered().items()
    }


def peek(case: AnyCase, setup: Setup) -> Peek:
    if isinstance(case, InlineCheck):
        return Peek(case.claim, run_inline(case, setup).failure)
    with Trial(case, setup) as trial:
        return peek_into(trial, trial.run())


def kernels(case: Case) -> list[str]:
    problem = Problem(case, Scale.of(TINY), case.dtypes[0], 0)
    mxnet.begin(0)
    variables = {
        name: dense(tensor).array if tensor.host else mxnet.copied(dense(tensor).array, mxnet.takes_np(case.op))
        for name, tensor in problem.inputs.items()
    }
    return mxnet.kernels_reached(problem.code, variables)


def keep_stock(nbytes: int) -> int:
    STOCK.keep_at_most(nbytes)
    memory.trim_heap()
    return STOCK.nbytes


def answer(request: Request) -> Any:
    match request:
        case requests.Start(native, scripts):
            return start(native, scripts)
        case requests.Describe():
            return mxnet.build()
        case requests.Control(case, setup):
            return control(case, setup)
        case requests.Check(case, setup):
            return check(case, setup)
        case requests.Slice(sliced, setup, op_seconds, patience):
            return _unless_our_own_code_fails(lambda: slices.check(sliced, setup, op_seconds, patience))
        case requests.Inspect(case, setup):
            return peek(case, setup)
        case requests.WriteScript(case, setup, suspects, mapped, asks):
            return script(case, setup, suspects, mapped, asks)
        case requests.ListKernels(case):
            return kernels(case)
        case requests.Has(op):
            return mxnet.has(op)
        case requests.ListRegistry():
            return registered()
        case requests.InferNodes(graph, inputs, onednn, trusts_rules):
            return advice.inferred_or_why_not(graph, inputs, onednn, trusts_rules)
        case requests.PlanLayer(node, seed):
            return exercising.exercises_of(node, seed)
        case requests.LayerForward() as forward:
            return _unless_our_own_code_fails(lambda: layers.begin(forward))
        case requests.LayerBackward(step):
            return _unless_our_own_code_fails(lambda: layers.go_on(step))
        case requests.Call(function):
            return call(function)
        case requests.KeepStock(nbytes):
            return keep_stock(nbytes)
    raise TypeError(f"a worker has no answer to {request}")
