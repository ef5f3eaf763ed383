"""The isolated process in which cases run, seen from outside: started on demand, watched, and replaced."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import send_handle

import cloudpickle
import psutil

from largetensor.archive.run_folder import using_temporary_files
from largetensor.control import machine
from largetensor.model import libraries
from largetensor.model.attempts import Failure, Kind
from largetensor.model.errors import BadParameters
from largetensor.model.sizes import GIB
from largetensor.worker import launch
from largetensor.worker.requests import Answer, Build, Describe, Request, Start, WorkerReport

_SAMPLE_SECONDS = 0.02
_START_SECONDS, _USUAL_START_SECONDS = 900, 2


class WorkerLost(Exception):
    """The worker crashed, hung or ran out of memory. It is gone."""

    def __init__(self, outcome: WorkerReport) -> None:
        super().__init__(outcome.failure.message if outcome.failure else "the worker ran out of memory")
        self.outcome = outcome


class Interrupted(Exception):
    """Another thread has called the request off."""


class _Program:
    """The process that has loaded the library, and the one worker at a time that it forks."""

    def __init__(self, overrides: dict[str, str]) -> None:
        self._control, theirs = Pipe()
        self.library = libraries.current()
        self.worker: tuple[psutil.Process, Connection] | None = None
        self.loading_seconds = 0.0
        with using_temporary_files():
            self._log = tempfile.TemporaryFile()  # noqa: SIM115
            self._report = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            self.forget()
        if not launch.SHIM.exists():
            raise BadParameters(f"{launch.SHIM.name} has not been built: install largetensor, as `uv sync` does")
        with theirs, launch.SHIM.open("rb") as shim:
            environment = launch.environment(machine.cores()) | overrides
            # By its descriptor, as the loader would split a path at a space.
            others = launch.preloads(environment.get("LD_PRELOAD", ""))
            environment["LD_PRELOAD"] = " ".join([f"/proc/self/fd/{shim.fileno()}", *others])
            self._process = subprocess.Popen(
                [*launch.COMMAND, self.library.name, str(theirs.fileno()), str(self._report.fileno())],
                pass_fds=[theirs.fileno(), self._report.fileno(), shim.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                env=environment,
                start_new_session=True,
            )

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    @property
    def has_a_live_worker(self) -> bool:
        return bool(self.worker) and not self._control.poll()

    @property
    def report(self) -> launch.Report:
        return launch.Report.from_buffer_copy(os.pread(self._report.fileno(), len(bytes(launch.Report())), 0))

    def forget(self) -> None:
        """What earlier requests have said, or been refused."""
        self._log.seek(0)
        self._log.truncate()
        os.pwrite(self._report.fileno(), bytes(launch.Report()), 0)

    def fork(self) -> None:
        if not self.loading_seconds:
            if not self._control.poll(_START_SECONDS):
                raise WorkerLost(_hung(_START_SECONDS))
            self.loading_seconds = self._control.recv()
        ours, theirs = Pipe()
        with theirs:
            send_handle(self._control, theirs.fileno(), self._process.pid)
        self.worker = psutil.Process(self._control.recv()), ours

    def _exit_code(self) -> int:
        """The worker's, or the program's if that has gone."""
        self.worker = None
        try:
            return int(self._control.recv())
        except (EOFError, ConnectionError):
            return self._process.wait()

    def post_mortem(self) -> WorkerReport:
        code = self._exit_code()
        self._log.seek(0)
        said = launch.last_words(self._log.read())
        refused, held = self.report.refused, self.report.held
        how = f"was ended by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"
        if (limit := launch.address_limit()) and not self.loading_seconds:
            how += f" under a `ulimit -v` of {limit / GIB:.1f} GiB"
        failure = Failure(kind=Kind.CRASH, message=f"the process {how}" + (f": {said}" if said else ""))
        # No fault of a library's ends in SIGKILL. That is the system's last answer to a lack of memory.
        return WorkerReport(failure, out_of_memory=bool(refused) or code == -signal.SIGKILL, refused=refused, held=held)

    def end_worker(self) -> None:
        """Its memory is free once this returns."""
        if self.worker:
            with suppress(psutil.NoSuchProcess):
                self.worker[0].kill()
            self._exit_code()

    def end(self) -> None:
        self.end_worker()
        self._process.kill()
        self._process.wait()
        for file in (self._control, self._log, self._report):
            file.close()


def _hung(seconds: float, in_reference: bool = False) -> WorkerReport:
    message = f"no answer within {seconds:.0f} s"
    if in_reference:
        message = f"the check is at fault: its reference gave {message}, so the call was never made"
    return WorkerReport(Failure(kind=Kind.TIMEOUT, message=message, ours=in_reference))


class Worker:
    def __init__(self, budget: int, overrides: dict[str, str] | None = None) -> None:
        self.budget, self.overrides = budget, overrides or {}
        #: How many times slower than usual this host has loaded the library. Time limits grow by as much.
        self.slowness = 1.0
        #: Set from another thread, it ends the request that is being waited for.
        self.called_off = False
        #: Real memory during the last request.
        self.samples: list[int] = []
        #: The part of that which is warm pages kept for later cases.
        self.idle = 0
        self._program: _Program | None = None
        #: How the current process was started, unless it is unfit for another case.
        self._started: Start | None = None

    def prepare(self, start: Start | None = None) -> None:
        """Have a sound process that was started so. A switch may be read only once. Raises WorkerLost."""
        start = start or Start()
        if self._program and (self._program.has_ended or self._program.library is not libraries.current()):
            self.stop()
        if self._program and self._program.has_a_live_worker and self._started == start:
            return
        self._program = program = self._program or _Program(self.overrides)
        try:
            program.end_worker()
            program.fork()
        except (EOFError, ConnectionError):
            raise WorkerLost(program.post_mortem()) from None
        except BaseException:
            self.stop()
            raise
        self.slowness, self._started = max(1, program.loading_seconds / _USUAL_START_SECONDS), start
        self.ask(start, _START_SECONDS)

    def build(self) -> Build:
        self.prepare()
        return self.ask(Describe(), timeout=_START_SECONDS)

    def _memory(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return launch.real_memory(self._program.worker[0]) if self._program and self._program.worker else 0
        return 0

    def shrink_to(self, budget: int) -> None:
        """Take a new budget, and give up a process that holds more."""
        self.budget = budget
        if self._memory() > budget:
            self.retire()

    def ask(self, request: Request[Answer], timeout: float) -> Answer:
        """Have the prepared process answer. Raises WorkerLost."""
        program, deadline = self._program, time.monotonic() + timeout
        assert program and program.worker
        connection, self.samples = program.worker[1], [self._memory()]
        program.forget()
        try:
            connection.send_bytes(cloudpickle.dumps(request))
            while not connection.poll(_SAMPLE_SECONDS):
                self.samples.append(self._memory())
                if self.samples[-1] > self.budget:
                    raise WorkerLost(WorkerReport(out_of_memory=True))
                if self.called_off:
                    raise Interrupted
                if time.monotonic() > deadline:
                    raise WorkerLost(_hung(timeout, in_reference=bool(program.report.in_reference)))
            answer, is_worn = cloudpickle.loads(connection.recv_bytes())
        except (EOFError, ConnectionError):
            raise WorkerLost(program.post_mortem()) from None
        except BaseException:
            self.retire()
            raise
        self._started = None if is_worn else self._started
        return answer

    def retire(self) -> None:
        """End the current process. The next request gets a fresh one."""
        if self._program:
            self._program.end_worker()

    def stop(self) -> None:
        if self._program:
            self._program.end()
            self._program = None
