"""The isolated process in which cases run, seen from outside: started on demand, watched, and replaced."""

from __future__ import annotations

import signal
import subprocess
import tempfile
import time
from multiprocessing import Pipe

import cloudpickle
import psutil

from largetensor.control import machine
from largetensor.model.attempts import Failure, Kind
from largetensor.worker import launch
from largetensor.worker.requests import Answer, Build, Describe, Outcome, Request, Start

_SAMPLE_SECONDS = 0.02
_START_SECONDS = 300
#: A process that holds less than this is little more than Python and MXNet.
_LIGHT = 2**28


class WorkerLost(Exception):
    """The worker crashed or hung, or with no `failure`, passed its budget. It is gone."""

    def __init__(self, failure: Failure | None) -> None:
        super().__init__(failure.message if failure else "the worker passed its memory budget")
        self.outcome = Outcome(failure, out_of_memory=not failure)


class _Process:
    def __init__(self, overrides: dict[str, str]) -> None:
        self.connection, theirs = Pipe()
        #: Whether oneDNN is off. MXNet reads that switch only once; until then, this is None.
        self.native: bool | None = None
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self.child = subprocess.Popen(
                [*launch.COMMAND, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self.log,
                stderr=self.log,
                env=launch.environment(machine.cores()) | overrides,
                start_new_session=True,
            )

    def last_words(self) -> str:
        self.log.seek(0)
        return launch.last_words(self.log.read())

    def end(self) -> None:
        self.child.kill()
        self.child.wait()
        self.connection.close()
        self.log.close()


class Worker:
    def __init__(self, budget: int, overrides: dict[str, str] | None = None) -> None:
        self.budget, self._overrides = budget, overrides or {}
        #: Real memory during the last request.
        self.samples: list[int] = []
        #: The part of that which is warm pages kept for later cases.
        self.idle = 0
        self._process: _Process | None = None
        self._spare: _Process | None = None
        self._worn = False

    def prepare(self, native: bool = False) -> None:
        """Have a sound process, with oneDNN off or on.

        Starting one takes seconds, so a light process in the other mode stays as the spare.
        """
        if self._worn or (self._process and self._process.child.poll() is not None):
            self.retire()
        other, self._worn = self._process, False
        if other and other.native == native:
            return
        if self._spare and self._spare.native in (None, native) and self._spare.child.poll() is None:
            self._process, self._spare = self._spare, None
        else:
            self._process = _Process(self._overrides)
        if other and not self._spare and launch.real_memory(psutil.Process(other.child.pid)) < _LIGHT:
            self._spare = other
        elif other:
            other.end()
        if self._process.native is None:
            self._process.native = native
            self.ask(Start(native), timeout=_START_SECONDS)

    def build(self) -> Build:
        self.prepare()
        return self.ask(Describe(), timeout=_START_SECONDS)

    def keep_a_spare(self) -> None:
        """A virtual machine hands freed memory back to its host within seconds, and is slow to get it again.

        A process that is ready to take over at once touches the same pages several times faster.
        """
        if self._spare and self._spare.native is None:
            return
        if self._spare:
            self._spare.end()
        self._spare = _Process(self._overrides)

    def ask(self, request: Request[Answer], timeout: float) -> Answer:
        """Have the prepared process answer. Raises WorkerLost."""
        process = self._process
        assert process
        watched, deadline = psutil.Process(process.child.pid), time.monotonic() + timeout
        self.samples = [launch.real_memory(watched)]
        if not isinstance(request, Start):
            process.log.seek(0)
            process.log.truncate()
        try:
            process.connection.send_bytes(cloudpickle.dumps(request))
            while not process.connection.poll(_SAMPLE_SECONDS):
                self.samples.append(launch.real_memory(watched))
                if self.samples[-1] > self.budget:
                    raise WorkerLost(None)
                if time.monotonic() > deadline:
                    raise WorkerLost(Failure(kind=Kind.TIMEOUT, message=f"no answer within {timeout:.0f} s"))
            answer, self._worn = cloudpickle.loads(process.connection.recv_bytes())
        except (EOFError, ConnectionError):
            failure = self._crash(process)
            self.retire()
            raise WorkerLost(failure) from None
        except BaseException:
            self.retire()
            raise
        return answer

    def _crash(self, process: _Process) -> Failure | None:
        code, said = process.child.wait(), process.last_words()
        # The system's last answer to a lack of memory is SIGKILL, and C++'s is an uncaught bad_alloc.
        if launch.died_for_lack_of_memory(said) or (code == -signal.SIGKILL and max(self.samples) > 0.9 * self.budget):
            return None
        how = f"was ended by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"
        return Failure(kind=Kind.CRASH, message=f"the process {how}" + (f": {said}" if said else ""))

    def retire(self) -> None:
        """End the current process. The next request gets a fresh one."""
        if self._process:
            self._process.end()
            self._process = None

    def stop(self) -> None:
        self.retire()
        self._process, self._spare = self._spare, None
        self.retire()
