"""Confirms a run's new failures in the plain library, and lists those that it has confirmed.

python -m largetensor.control.confirming RUN [PATTERN ...]
"""

from __future__ import annotations

import argparse
import json
import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from multiprocessing.connection import wait
from pathlib import Path

import psutil

from largetensor.archive import accepting
from largetensor.archive.known import ANY_SIZE, KnownFailures, first_words
from largetensor.archive.matching import without_numbers
from largetensor.archive.run_folder import RunFolder
from largetensor.cases.inline import AnyCase
from largetensor.catalog import selection
from largetensor.control import machine, scripts
from largetensor.control.jobs import extent
from largetensor.control.process import Worker, WorkerLost
from largetensor.model import libraries
from largetensor.model.attempts import Failure, Kind, Role
from largetensor.model.parameters import IDENTITY, Parameters
from largetensor.model.results import Result
from largetensor.model.scale import CONTROL, TINY, Scale
from largetensor.model.sizes import GIB, LIMITS, as_typed, near_power, parse_bytes
from largetensor.worker import launch
from largetensor.worker.requests import HowToRun, WriteScript

_SECONDS, _IDLE_SECONDS, _MOST_MAPPINGS = 600, 5, 25_000
#: How a script can end.
QUIET, WRONG, ERROR, CRASH, NO_ROOM, LATE = "quietly", "a wrong answer", "an error", "a crash", "no room", "no end"
#: It runs each script that it is sent, and says on a pipe how that ended.
_RUNNER = """
import json, os, sys
answers = open(int(sys.argv[1]), "w", buffering=1)
for line in sys.stdin:
    try:
        exec(json.loads(line), {})
        print(json.dumps(["quietly", ""]), file=answers)
    except Exception as error:
        is_wrong = isinstance(error, AssertionError)
        print(json.dumps(["a wrong answer" if is_wrong else "an error", str(error)]), file=answers)
os._exit(0)
"""


def _mappings(process: psutil.Popen) -> int:
    return Path(f"/proc/{process.pid}/maps").read_bytes().count(b"\n")


class Plain:
    """Python with the library and nothing of ours in it. It is replaced after any script that may have harmed it."""

    def __init__(self, budget: int) -> None:
        self._budget, self._native = budget, False
        self._process: psutil.Popen | None = None

    def _start(self, native: bool) -> psutil.Popen:
        ours, theirs = os.pipe()
        self._answers, self._native = open(ours), native  # noqa: SIM115
        speed = {"OMP_NUM_THREADS": str(machine.cores()), "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
        plain = {**libraries.current().plain_environment, "PYTHONOPTIMIZE": ""}
        process = psutil.Popen(
            [sys.executable, "-c", _RUNNER, str(theirs)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | speed | plain,
            pass_fds=[theirs],
        )
        os.close(theirs)
        return process

    def _ending(self, process: psutil.Popen) -> tuple[str, str]:
        deadline, used, worked = time.monotonic() + _SECONDS, 0.0, time.monotonic()
        while not wait([self._answers.fileno()], 0.02):
            if launch.real_memory(process) > self._budget:
                return NO_ROOM, ""
            if (now := sum(process.cpu_times()[:2])) > used:
                used, worked = now, time.monotonic()
            if time.monotonic() > min(deadline, worked + _IDLE_SECONDS):
                return LATE, ""
        ending, said = json.loads(self._answers.readline() or json.dumps([CRASH, ""]))
        return NO_ROOM if re.search("(Failed|Unable) to allocate|Cannot allocate", said) else ending, said

    def run(self, script: str, native: bool) -> tuple[str, str]:
        """How it ended, and what the error said. An earlier error can leave a lock held, so a hang is tried afresh."""
        if native != self._native:
            self.close()
        is_used = self._process is not None
        self._process = process = self._process or self._start(native)
        process.stdin.write(json.dumps(script).encode() + b"\n")
        process.stdin.flush()
        ending, said = self._ending(process)
        # After an error a library may keep the inputs, and a process can have only so many mappings.
        if ending not in (QUIET, ERROR) or launch.real_memory(process) > GIB or _mappings(process) > _MOST_MAPPINGS:
            self.close()
        return self.run(script, native) if ending == LATE and is_used else (ending, said)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._answers.close()
            self._process = None


def _scales_of_a_sum(case: AnyCase, reach: int, asked: Scale) -> Iterator[Scale]:
    """The size at which it was first too far off, then larger ones: more threads or wider vectors shorten each sum.

    Last comes a smaller one, in case these do not fit.
    """
    sizes = [size for size in (TINY, CONTROL, *(2**power for power in range(22, 32))) if size < asked.size]
    scales = [*map(asked.resized, sizes), asked]
    own = scales.index(min(scales, key=lambda scale: abs(extent(case, scale) - reach)))
    yield from scales[own:][:4]
    yield from scales[:own][-2:-1]


def _scales(case: AnyCase, result: Result, asked: Scale) -> Iterator[Scale]:
    """The size at which it failed. A size just past 2^31 fits more often: for a wrong value it goes first."""
    seen, failure = result.evidence, result.failure
    assert failure
    if failure.kind is Kind.IMPRECISE or seen.role is Role.GROWING:
        yield from _scales_of_a_sum(case, seen.reach, asked)
        return
    half = asked.resized(LIMITS[0] + 2**16)
    candidates = [asked, asked.resized(TINY), asked.resized(CONTROL), half, asked.resized(2 * asked.size)]
    own = min(candidates, key=lambda scale: abs(extent(case, scale) - (seen.extent or seen.elements)))
    if own.size > asked.size:  # or else it has a tensor that is larger than its layout
        yield asked
    elif failure.kind is Kind.WRONG_VALUE and own.size > half.size and (failure.index or 0) < 3 * 2**30:
        yield half
    yield own
    if failure.kind is not Kind.WRONG_VALUE and own.size > half.size:
        yield half


def _is_the_same(failure: Failure, ending: str, said: str) -> bool:
    if failure.kind is Kind.IMPRECISE:
        return ending == WRONG and said.startswith(Kind.IMPRECISE.value)
    if failure.kind is not Kind.ERROR:
        return ending in (WRONG, CRASH)  # an index that strays may crash one process, and only misread in another
    if ending == WRONG:
        return said == "it wrote to an input" and "wrote to" in failure.message
    words = first_words(failure.message).partition("Error: ")[2]
    return ending == ERROR and without_numbers(words) in without_numbers(launch.tidy(said))


def confirm(result: Result, asked: Parameters, worker: Worker, plain: Plain) -> tuple[str, int | None]:
    """How the plain library ended, and if that confirms the failure, at what size."""
    case, failure = selection.find(result.id), result.failure
    assert failure

    def run(scale: Scale) -> tuple[str, str]:
        suspects = (failure.index or 0, failure.last or 0)
        setup = HowToRun(scale, result.evidence.dtype, asked.seed, worker.budget)
        script = scripts.written(WriteScript(case, setup, suspects, mapped=scale.size > 2 * CONTROL), worker)
        return plain.run(script, case.native)

    if result.control == "pass" and (small := run(asked.scale.resized(CONTROL)))[0] != QUIET:
        return f"its script fails at a small size too: {launch.tidy(small[1])}", None
    endings, too_large = [], math.inf
    for scale in _scales(case, result, asked.scale):
        if scale.size >= too_large:
            continue
        ending, said = run(scale)
        if _is_the_same(failure, ending, said):
            inputs = ", on mapped inputs" if scale.size > 2 * CONTROL and case.layout else ""
            what = said if failure.kind is Kind.IMPRECISE else ending
            return f"{what} at {near_power(scale.size)} elements{inputs}", scale.size
        endings.append(f"{ending} at {near_power(scale.size)}")
        if ending == NO_ROOM:
            too_large = scale.size
    return f"its script ends: {', then '.join(endings)} {launch.tidy(said)}", None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a run's folder")
    parser.add_argument("patterns", nargs="*", help="families, operators or case ids (default: every new failure)")
    parser.add_argument("--known-failures", type=Path, help="default: the shipped one")
    parser.add_argument("--memory", type=parse_bytes)
    arguments = parser.parse_intermixed_args()
    results = RunFolder(arguments.run).read()
    library = libraries.use(results.run.library_name)
    file = arguments.known_failures or library.known_failures
    known = KnownFailures.read(file) if file.exists() else KnownFailures()
    asked = Parameters(**{key: results.run.parameters[key] for key in IDENTITY})
    wanted = {case.id: case for case in selection.select(arguments.patterns)}
    new = [
        result
        for result in results.cases
        if result.id in wanted and result.failure and not (result.failure.ours or known.covering(result, results.run))
    ]
    worker, entries = Worker(2 * GIB), []
    try:
        with closing(Plain(machine.budget(arguments.memory))) as plain:
            for result in sorted(new, key=lambda result: wanted[result.id].native):
                try:
                    how, size = confirm(result, asked, worker, plain)
                except WorkerLost as lost:
                    how, size = f"no script could be written: {lost}", None
                print(f"{'confirmed' if size else 'NOT CONFIRMED'} {result.id}: {how[:200]}", flush=True)
                if size:
                    entry = accepting.entry_for(result, results.run.version) | {"reproduced": how}
                    seen = result.evidence.extent or result.evidence.elements
                    is_sized = entry["from_size"] != ANY_SIZE
                    entries.append(entry | {"from_size": as_typed(min(size, seen))} if is_sized else entry)
    finally:  # an interrupt keeps what has been confirmed
        worker.stop()
        accepting.rewrite(file, entries)
    return 0 if len(entries) == len(new) else 1


if __name__ == "__main__":
    sys.exit(main())
