"""A check on slices: the real call at its real size, of which only the shares that fill the windows are run.

It runs in a fork, which costs little to give up and can leave nothing behind in the worker.
"""

from __future__ import annotations

import math
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NoReturn

import numpy as np
import psutil

from largetensor.cases.tensors import Tensor
from largetensor.model.attempts import Checked, Failure, Kind
from largetensor.model.sizes import DEFAULT_SIZE, GIB, round_up
from largetensor.oracle.expectations import WhatToCheck
from largetensor.worker import diagnosis, inputs, memory, shares, shim
from largetensor.worker.guard import Guard
from largetensor.worker.launch import real_memory
from largetensor.worker.library import adapter
from largetensor.worker.outputs import STOCK
from largetensor.worker.requests import IDLE, TOO_MUCH_MEMORY, Slice, WorkerReport
from largetensor.worker.shares import Shares
from largetensor.worker.strided import bytes_spanned
from largetensor.worker.trial import Trial

_POLL_SECONDS = 0.005
#: Processor time after which a call is given up: without a share ending, and in all. A slow kernel gets more.
_STALL_SECONDS, _CALL_SECONDS, _SLOWEST_SHARE = 0.2, 2, 0.1
#: A process that waits for threads which the fork has left behind uses no processor time.
_IDLE_SECONDS = 1
#: The most that mapping the inputs, or judging the windows, can take.
_OWN_SECONDS = 60
_MOST_MEMORY = 3 * GIB // 2
#: At the default size, a loop that ends within this time runs whole.
_CHEAP_SECONDS = 0.04


class _Slicing(Guard):
    """It sets no limit on addresses, which cost nothing here. The worker watches the fork's real memory."""

    def __init__(self, trial: SlicedTrial, pipe: Connection) -> None:
        super().__init__(trial.setup.budget, trial.problem.poison)
        self._trial, self._pipe = trial, pipe

    @contextmanager
    def _conditions(self) -> Iterator[None]:
        trial = self._trial
        cheap = _CHEAP_SECONDS * trial.setup.scale.size / DEFAULT_SIZE
        self._pipe.send(True)
        with shim.slicing(trial.shares.is_chosen, trial.shares.windows, trial.problem.poison, trial.large, cheap):
            yield
        self._pipe.send(False)


class SlicedTrial(Trial):
    """The shim poisons the windows of every large buffer that the call allocates, and malloc all of a small one."""

    shares: Shares

    @property
    def large(self) -> int:
        """In bytes."""
        return max(2**17, self.setup.scale.size // 128)

    def _input(self, tensor: Tensor) -> np.ndarray:
        given = inputs.on_demand(tensor)
        if not tensor.written:
            self._given.append(given)
        return given.array

    def _real(self, tensor: Tensor, poisoned: bool = False) -> np.ndarray:
        region = memory.Region(round_up(tensor.nbytes, memory.PAGE))
        memory.map_private(region.address, region.nbytes, huge=False)
        flat = memory.array_at(region.address, (tensor.size,), tensor.dtype, owner=region)
        for start, stop in self.shares.spans(flat.size) if flat.nbytes >= self.large else [(0, flat.size)]:
            flat[start:stop].view(np.uint8).fill(self.problem.poison)
        return flat.reshape(tensor.shape)

    def _plant(self, wanted: list[tuple[int, int]], checked: bool) -> None:
        """Nothing is planted."""

    def scope(self, output: np.ndarray) -> WhatToCheck:
        is_whole = output.nbytes < self.large and not shim.report().cuts
        spans = [(0, output.size)] if is_whole else self.shares.spans(output.size)
        return WhatToCheck(spans, self.problem.scale.limits, self.problem.case.tolerance, self.problem.poison)

    def _had_poison_in_its_windows(self, output: np.ndarray) -> bool:
        """A part of a larger buffer has not, and its untouched zeros could pass for an answer."""
        is_our_own = self.problem.case.wrt and adapter().FILLS_GIVEN_GRADIENTS
        if bytes_spanned(output) < self.large or not self._is_from_pool(output) or is_our_own:
            return True
        return 0 <= shim.size_of_mapping(memory.address_of(output)) - output.nbytes <= memory.PAGE

    def judge(self) -> Failure | None:
        if not all(map(self._had_poison_in_its_windows, self.outputs)):
            return _given_up("an output lies in a buffer that was not poisoned for it").failure
        return super().judge()

    def run_in_fork(self, pipe: Connection) -> NoReturn:
        try:
            memory.die_with_parent()
            shim.stay_on_this_thread()
            for fatal in (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE):
                signal.signal(fatal, signal.SIG_DFL)  # a library's own handler takes its time over a stack trace
            self._guard = _Slicing(self, pipe)
            outcome = self.run()
            outcome.checked = Checked.SLICES  # even if nothing was left out, as the threads were not the user's
            pipe.send(outcome)
        except BaseException as error:
            pipe.send(WorkerReport(diagnosis.from_error(error, ours=True)))
        finally:
            os._exit(0)


def _given_up(why: str) -> WorkerReport:
    return WorkerReport(Failure(kind=Kind.TIMEOUT, message=why))


@dataclass(frozen=True)
class _Limits:
    """What a fork may use before it is given up: bytes of memory, and seconds."""

    room: int
    stall: float
    call: float
    own: float
    idle: float


def _limits(request: Slice, team: int) -> _Limits:
    # The fork's memory includes the worker's, which it shares.
    room, patience = request.setup.budget - STOCK.nbytes, request.patience
    if request.allowed_seconds is not None:
        return _Limits(room, math.inf, request.allowed_seconds, _OWN_SECONDS, _IDLE_SECONDS)
    share_seconds = min(_SLOWEST_SHARE, request.op_seconds / team)
    return _Limits(
        room=min(room, patience * _MOST_MEMORY),
        stall=patience * (_STALL_SECONDS + 4 * share_seconds),
        call=patience * (_CALL_SECONDS + 32 * share_seconds),
        own=patience * _OWN_SECONDS,
        idle=patience * _IDLE_SECONDS,
    )


def _watch(fork: psutil.Process, pipe: Connection, limits: _Limits, samples: list[int]) -> WorkerReport:
    """The fork says when each call begins and ends, and then sends its outcome."""
    in_call, progress = False, 0
    began = moved = used = 0.0
    worked = time.monotonic()
    while True:
        has_spoken = pipe.poll(_POLL_SECONDS)
        if (now := sum(fork.cpu_times()[:2])) > used or fork.status() != psutil.STATUS_SLEEPING:
            used, worked = now, time.monotonic()
        if has_spoken:
            if isinstance(said := pipe.recv(), WorkerReport):
                return said
            in_call, began, moved = said, used, used
        if shim.report().progress > progress:
            progress, moved = shim.report().progress, used
        samples.append(real_memory(fork))
        if samples[-1] > limits.room:
            return _given_up(TOO_MUCH_MEMORY)
        if time.monotonic() - worked > limits.idle:
            return _given_up(IDLE)
        if in_call and used - moved > limits.stall:
            return _given_up("most of its work is in one share, or outside any parallel loop")
        if used - began > (limits.call if in_call else limits.own):
            return _given_up("its shares take too long")


def _forked(trial: SlicedTrial, limits: _Limits, samples: list[int]) -> WorkerReport:
    shim.report().cuts = shim.report().progress = 0
    ours, theirs = Pipe(duplex=False)
    if not (child := memory.fork_quietly(without=STOCK.shelf)):
        trial.run_in_fork(theirs)
    theirs.close()
    try:
        return _watch(psutil.Process(child), ours, limits, samples)
    except EOFError:
        return WorkerReport(Failure(kind=Kind.CRASH, message="the process crashed"))
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        ours.close()


def check(request: Slice) -> WorkerReport:
    trial, samples = SlicedTrial(request.case, request.setup), [real_memory(psutil.Process()) - STOCK.nbytes]
    outcome = _given_up("its answer cannot be judged in parts")
    if all(expected.local for expected in trial.problem.expected):
        for choice in shares.choices(trial.problem):
            trial.shares = choice
            outcome = _forked(trial, _limits(request, len(choice.is_chosen)), samples)
            if not (outcome.failure and outcome.failure.kind is Kind.WRONG_VALUE):
                break
    is_wrong = outcome.failure and outcome.failure.kind is Kind.WRONG_VALUE
    outcome.samples, outcome.ran_whole = samples, bool(is_wrong and not shim.report().cuts)
    return outcome
