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
from largetensor.model.errors import BadParameters
from largetensor.worker import launch
from largetensor.worker.requests import Answer, Build, Describe, Outcome, Request, Start

_SAMPLE_SECONDS = 0.02
_START_SECONDS, _USUAL_START_SECONDS = 900, 2
#: A process that holds less than this is little more than Python and MXNet.
_LIGHT = 2**28


class WorkerLost(Exception):
    """The worker crashed, hung or ran out of memory. It is gone."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.failure.message if outcome.failure else "the worker ran out of memory")
        self.outcome = outcome


class Interrupted(Exception):
    """Another thread has called the request off."""


class _Process:
    def __init__(self, overrides: dict[str, str]) -> None:
        self.connection, theirs = Pipe()
        #: Whether oneDNN is off. MXNet reads that switch only once; until then, this is None.
        self.native: bool | None = None
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self._report = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._report.write(bytes(launch.Report()))
        if not launch.SHIM.exists():
            raise BadParameters(f"{launch.SHIM.name} has not been built: install largetensor, as `uv sync` does")
        with theirs, launch.SHIM.open("rb") as shim:
            environment = launch.environment(machine.cores()) | overrides
            # By its descriptor, as the loader would split a path at a space.
            environment["LD_PRELOAD"] = f"/proc/self/fd/{shim.fileno()} {environment.get('LD_PRELOAD', '')}"
            self.child = subprocess.Popen(
                [*launch.COMMAND, str(theirs.fileno()), str(self._report.fileno())],
                pass_fds=[theirs.fileno(), self._report.fileno(), shim.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self.log,
                stderr=self.log,
                env=environment,
                start_new_session=True,
            )

    def post_mortem(self) -> Outcome:
        code = self.child.wait()
        self.log.seek(0)
        self._report.seek(0)
        said, refused = launch.last_words(self.log.read()), launch.Report.from_buffer_copy(self._report.read()).refused
        how = f"was ended by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"
        failure = Failure(kind=Kind.CRASH, message=f"the process {how}" + (f": {said}" if said else ""))
        # No fault of a library's ends in SIGKILL. That is the system's last answer to a lack of memory.
        return Outcome(failure, out_of_memory=bool(refused) or code == -signal.SIGKILL, refused=refused)

    def end(self) -> None:
        self.child.kill()
        self.child.wait()
        self.connection.close()
        self.log.close()
        self._report.close()


class Worker:
    def __init__(self, budget: int, overrides: dict[str, str] | None = None) -> None:
        self.budget, self.overrides = budget, overrides or {}
        #: How many times slower than usual this host has loaded a worker. Time limits grow by as much.
        self.slowness = 1.0
        #: Set from another thread, it ends the request that is being waited for.
        self.called_off = False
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
            self._process = _Process(self.overrides)
        if other and not self._spare and launch.real_memory(psutil.Process(other.child.pid)) < _LIGHT:
            self._spare = other
        elif other:
            other.end()
        if self._process.native is None:
            self._process.native = native
            self.slowness = max(1, self.ask(Start(native), _START_SECONDS) / _USUAL_START_SECONDS)

    def build(self) -> Build:
        self.prepare()
        return self.ask(Describe(), timeout=_START_SECONDS)

    def shrink_to(self, budget: int) -> None:
        """Take a new budget, and give up a process that holds more."""
        self.budget, process = budget, self._process
        if process and process.child.poll() is None and launch.real_memory(psutil.Process(process.child.pid)) > budget:
            self.retire()

    def keep_a_spare(self) -> None:
        """A virtual machine hands freed memory back to its host within seconds, and is slow to get it again.

        A process that is ready to take over at once touches the same pages several times faster.
        """
        if self._spare and self._spare.native is None:
            return
        if self._spare:
            self._spare.end()
        self._spare = _Process(self.overrides)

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
                    raise WorkerLost(Outcome(out_of_memory=True))
                if self.called_off:
                    raise Interrupted
                if time.monotonic() > deadline:
                    raise WorkerLost(Outcome(Failure(kind=Kind.TIMEOUT, message=f"no answer within {timeout:.0f} s")))
            answer, self._worn = cloudpickle.loads(process.connection.recv_bytes())
        except (EOFError, ConnectionError):
            outcome = process.post_mortem()
            self.retire()
            raise WorkerLost(outcome) from None
        except BaseException:
            self.retire()
            raise
        return answer

    def retire(self) -> None:
        """End the current process. The next request gets a fresh one."""
        if self._process:
            self._process.end()
            self._process = None

    def stop(self) -> None:
        self.retire()
        self._process, self._spare = self._spare, None
        self.retire()
