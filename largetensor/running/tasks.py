"""What the worker process can be asked to do. Running this module serves those requests."""

from __future__ import annotations

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import psutil

from largetensor import pages
from largetensor.cases.inline import InlineCheck
from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.cases.scale import CONTROL, TINY, Scale
from largetensor.results import Failure, Kind
from largetensor.running import diagnosis
from largetensor.running import mxnet_adapter as mxnet
from largetensor.running.asserting import run_inline
from largetensor.running.inputs import dense
from largetensor.running.machine import real_memory
from largetensor.running.outcome import Attempt, Outcome
from largetensor.running.peek import Peek, peek_into
from largetensor.running.pool import STOCK
from largetensor.running.trial import Trial, wrapped

#: MXNet never frees its workspace. Past this much, a fresh worker costs less than the memory.
_RESIDUE = 2**28
#: Below this size, the second control would be no smaller than the case.
_WORTH_MEASURING = 2**23


def attempt_once(case: Case | InlineCheck, attempt: Attempt) -> Outcome:
    if isinstance(case, InlineCheck):
        return run_inline(case, attempt)
    try:
        with Trial(Problem(case, attempt.scale, attempt.dtype, attempt.seed), attempt) as trial:
            return trial.run()
    except MemoryError:
        return Outcome(out_of_memory=True)
    except Exception as error:
        message = f"the case's record or reference is at fault, not MXNet: {diagnosis.from_error(error).message}"
        return Outcome(Failure(kind=Kind.ERROR, message=message))


@cache
def _control_thread() -> ThreadPoolExecutor:
    """MXNet keeps a workspace for each thread, which only grows. One that has none yet shows what a case needs."""
    return ThreadPoolExecutor(1)


def control(case: Case | InlineCheck, attempt: Attempt) -> tuple[Attempt, Outcome]:
    """Run the case small. Gives the last attempt that was made, whose outcome the large run is planned from."""

    def controls() -> tuple[Attempt, Outcome]:
        small = replace(attempt, scale=attempt.scale.resized(TINY))
        first = attempt_once(case, small)
        if first.passed:
            small = replace(small, itemsizes=first.itemsizes)
        if not first.passed or attempt.scale.size < _WORTH_MEASURING:
            return small, first
        small = replace(small, scale=attempt.scale.resized(CONTROL))
        return small, attempt_once(case, small)

    if attempt.scale.size < _WORTH_MEASURING:
        return controls()
    small, outcome = _control_thread().submit(controls).result()
    if not outcome.passed or outcome.workspace > CONTROL // 8:
        _control_thread().shutdown()
        _control_thread.cache_clear()
    return small, outcome


def peek(case: Case, attempt: Attempt) -> Peek:
    with Trial(Problem(case, attempt.scale, attempt.dtype, attempt.seed), attempt) as trial:
        return peek_into(trial, trial.run())


def kernels(case: Case) -> list[str]:
    problem = Problem(case, Scale.of(TINY), case.dtypes[0], 0)
    mxnet.begin(0)
    # A copy, as some kernels need memory that is aligned as MXNet aligns it.
    variables = {name: wrapped(tensor, dense(tensor), problem).copy() for name, tensor in problem.inputs.items()}
    return mxnet.kernels_reached(problem.code, variables)


def registered() -> list[str]:
    return mxnet.registered()


def keep_stock(nbytes: int) -> int:
    STOCK.keep_at_most(nbytes)
    pages.trim_heap()
    return STOCK.nbytes


def start(native: bool) -> dict[str, Any]:
    if native:
        os.environ["MXNET_ONEDNN_ENABLED"] = "0"  # read at the first operator, not at import
    return mxnet.build()


def serve(connection: Connection) -> None:
    process = psutil.Process()
    at_start = real_memory(process)

    def is_worn() -> bool:
        return real_memory(process) - STOCK.nbytes - at_start > _RESIDUE

    while True:
        name, arguments = cloudpickle.loads(connection.recv_bytes())
        answer = globals()[name](*arguments)
        if is_worn():
            pages.trim_heap()
        connection.send_bytes(cloudpickle.dumps((answer, Trial.lost_scratch or is_worn())))


if __name__ == "__main__":
    pages.die_with_parent()
    try:
        serve(Connection(int(sys.argv[1])))
    except EOFError:
        os._exit(0)  # freeing a wrapped array while the interpreter shuts down would abort
