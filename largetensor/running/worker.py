"""The isolated process in which cases run, seen from outside: started on demand, watched, and replaced."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import time
from multiprocessing import Pipe
from typing import Any

import cloudpickle
import psutil

from largetensor.results import Failure, Kind
from largetensor.running import diagnosis, machine

_SAMPLE_SECONDS = 0.02
_START_SECONDS = 300


class WorkerLost(Exception):
    """The worker crashed or hung, or with no `failure`, passed its budget. It is gone."""

    def __init__(self, failure: Failure | None) -> None:
        super().__init__(failure.message if failure else "the worker passed its memory budget")
        self.failure = failure


def environment(native: bool) -> dict[str, str]:
    """The user's own environment, over defaults for speed and under what the checks rely on."""
    defaults = {
        "OMP_NUM_THREADS": str(machine.cores()),
        "MXNET_USE_OPERATOR_TUNING": "0",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    }
    needed = {
        # Kernels run on the calling thread, so their errors, time and memory belong to the case that called them.
        "MXNET_ENGINE_TYPE": "NaiveEngine",
        "MXNET_CPU_MEM_POOL_TYPE": "Naive",
        "MXNET_CPU_MEM_POOL_RESERVE": "0",
        "MXNET_CPU_TEMP_COPY": "1",
        "MXNET_STORAGE_FALLBACK_LOG_VERBOSE": "0",
    }
    return defaults | dict(os.environ) | needed | ({"MXNET_ONEDNN_ENABLED": "0"} if native else {})


class Worker:
    def __init__(self, budget: int) -> None:
        self.budget = budget
        #: Real memory during the last request.
        self.samples: list[int] = []
        self._process: subprocess.Popen | None = None
        self._native = False
        self._worn = False

    def prepare(self, native: bool = False) -> None:
        """Have a sound process, with oneDNN off or on. MXNet reads that switch only once."""
        if self._worn or native != self._native or (self._process and self._process.poll() is not None):
            self.stop()
        if not self._process:
            self._native, self._worn = native, False
            self._connection, theirs = Pipe()
            self._log = tempfile.TemporaryFile()  # noqa: SIM115
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-m", "largetensor.running.tasks", str(theirs.fileno())],
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=self._log,
                    stderr=self._log,
                    env=environment(native),
                    start_new_session=True,
                )
            self.build = self.ask("build", timeout=_START_SECONDS)

    def ask(self, task: str, *arguments: Any, timeout: float) -> Any:
        """Run a function of `running.tasks` in the prepared process."""
        assert self._process
        process, deadline = psutil.Process(self._process.pid), time.monotonic() + timeout
        self._log.seek(0)
        self._log.truncate()
        self.samples = [machine.real_memory(process)]
        try:
            self._connection.send_bytes(cloudpickle.dumps((task, arguments)))
            while not self._connection.poll(_SAMPLE_SECONDS):
                self.samples.append(machine.real_memory(process))
                if self.samples[-1] > self.budget:
                    raise WorkerLost(None)
                if time.monotonic() > deadline:
                    raise WorkerLost(Failure(kind=Kind.TIMEOUT, message=f"no answer within {timeout:.0f} s"))
            answer, self._worn = cloudpickle.loads(self._connection.recv_bytes())
        except (EOFError, ConnectionError):
            failure = self._crash()
            self.stop()
            raise WorkerLost(failure) from None
        except BaseException:
            self.stop()
            raise
        return answer

    def _crash(self) -> Failure | None:
        assert self._process
        code = self._process.wait()
        self._log.seek(0)
        said = diagnosis.tidy(" ".join(self._log.read().decode(errors="replace").strip().splitlines()[:3]))
        # The system's last answer to a lack of memory is SIGKILL, and C++'s is an uncaught bad_alloc.
        if "bad_alloc" in said or (code == -signal.SIGKILL and max(self.samples) > 0.9 * self.budget):
            return None
        how = f"was ended by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"
        return Failure(kind=Kind.CRASH, message=f"the process {how}" + (f": {said}" if said else ""))

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._connection.close()
            self._log.close()
            self._process = None
