"""Running jobs on a Dask cluster. Each Dask worker drives a crash-proof process of its own, one job at a time."""

from __future__ import annotations

import logging
import math
import platform
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from largetensor.control import machine
from largetensor.control.executors import Queue, Waiting
from largetensor.control.jobs import Job
from largetensor.control.process import Worker
from largetensor.control.verifying import verify
from largetensor.model import libraries, reasons
from largetensor.model.errors import BadParameters
from largetensor.model.results import Result
from largetensor.model.sizes import GIB
from largetensor.worker.launch import THREAD_COUNTS
from largetensor.worker.requests import Build

try:
    import distributed
except ImportError:
    raise BadParameters("--scheduler needs Dask: install largetensor with its `cluster` extra") from None

_CONNECT_SECONDS, _WORKER_SECONDS = 5, 20
_POLL_SECONDS = 0.5
#: A job that takes this many workers with it is not offered to another.
_LOSSES = 2


class _Remote:
    """The worker process behind one Dask worker. One thread owns it, as a child dies with the thread that made it."""

    def __init__(self) -> None:
        # Dask sets these to 1 for its own sake. The threads that it was given are the library's to use.
        threads = distributed.get_worker().state.nthreads
        self.worker = Worker(machine.budget(None), dict.fromkeys(THREAD_COUNTS, str(threads)))
        self.thread = ThreadPoolExecutor(1)


@cache
def _remote(address: str) -> _Remote:
    return _Remote()


def _introduce(library: str, memory: int | None) -> tuple[Build, int]:
    libraries.use(library)
    host = distributed.get_worker()
    remote, limits = _remote(host.address), [limit for limit in (memory, host.memory_manager.memory_limit) if limit]
    remote.thread.submit(remote.worker.stop).result()
    remote.worker.budget = machine.budget(min(limits, default=None))
    return remote.thread.submit(remote.worker.build).result(), remote.worker.budget


def _verify(library: str, job: Job, seconds_left: float) -> Result:
    remote = _remote(distributed.get_worker().address)
    job = replace(job, deadline=time.time() + seconds_left)  # the hosts' clocks need not agree

    def in_its_turn() -> Result:
        libraries.use(library)  # another client may have had this worker check another
        return verify(job, remote.worker)

    return remote.thread.submit(in_its_turn).result()


def _dismiss() -> None:
    remote = _remote(distributed.get_worker().address)
    remote.thread.submit(remote.worker.stop).result()


@dataclass
class _Host:
    name: str
    budget: int
    busy: tuple[Waiting, Any] | None = None


class Cluster:
    def __init__(self, address: str, build: Build, memory: int | None) -> None:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError):
            raise BadParameters(f"cannot reach a Dask scheduler at {address}") from None
        self._build, self._memory = build, memory
        self._hosts: dict[str, _Host] = {}
        self._refused: dict[str, str] = {}
        self._await_hosts()
        if self._refused or not self._hosts:
            self.close()
            raise BadParameters("; ".join(self._refused.values()) or f"the scheduler at {address} has no workers")

    def _submit(self, address: str, function: Any, *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, workers=[address], pure=False, retries=0)

    def _difference(self, build: Build) -> str:
        theirs, ours = (each.description for each in (build, self._build))
        title = libraries.current().title
        if theirs == ours:
            return f"its {title} {theirs['version']} has other files or environment variables than this one"
        names = [f"{each['version']} ({each['commit'][:8] or 'no commit'})" for each in (theirs, ours)]
        flags = ", ".join(sorted(set(theirs["features"]) ^ set(ours["features"])))
        return f"it has {title} {names[0]}, not {names[1]}" + (f", and they differ in {flags}" if flags else "")

    def _admit(self, address: str, name: str) -> None:
        try:
            # Cases travel as bytecode, which another version of Python would crash on.
            versions: Any = self._client.get_versions()
            python = versions["workers"][address]["host"]["python"].split(".")[:2]
            if python != list(platform.python_version_tuple()[:2]):
                ours = platform.python_version().rpartition(".")[0]
                self._refused[address] = f"the worker {name} is refused: it has Python {'.'.join(python)}, not {ours}"
                return
            build, budget = self._submit(address, _introduce, libraries.current().name, self._memory).result(
                timeout=120
            )
        except Exception as error:
            self._refused[address] = f"the worker {name} cannot run cases: {error}"
            return
        if (build.description, build.fingerprint) == (self._build.description, self._build.fingerprint):
            self._hosts[address] = _Host(name, budget)
        else:
            self._refused[address] = f"the worker {name} is refused: {self._difference(build)}"

    def _roll_call(self) -> list[Waiting]:
        """Take in workers that have joined, and give back the jobs of those that have gone."""
        try:
            present = self._client.scheduler_info(n_workers=-1)["workers"] if self._client.status == "running" else {}
        except OSError:
            present = {}
        for address in present.keys() - self._hosts.keys() - self._refused.keys():
            name = present[address]["name"]
            self._admit(address, present[address]["host"] if name == address else str(name))
        gone = [self._hosts.pop(address) for address in self._hosts.keys() - present.keys()]
        return [replace(host.busy[0], losses=host.busy[0].losses + 1) for host in gone if host.busy]

    def _await_hosts(self) -> None:
        give_up = time.monotonic() + _WORKER_SECONDS
        while not self._hosts and not self._refused and time.monotonic() < give_up:
            self._roll_call()
            time.sleep(0 if self._hosts else _POLL_SECONDS)

    def _place(self, queue: Queue) -> None:
        largest = max(host.budget for host in self._hosts.values())
        for address, host in self._hosts.items():
            is_largest = host.budget > largest - GIB // 4
            if not host.busy and (waiting := queue.take(math.inf if is_largest else host.budget)):
                job = replace(waiting.job, elsewhere=0 if is_largest else largest)
                host.busy = (
                    waiting,
                    self._submit(address, _verify, libraries.current().name, job, job.deadline - time.time()),
                )

    def _collect(self, queue: Queue) -> Iterator[Result]:
        for host in self._hosts.values():
            if host.busy and host.busy[1].done():
                (waiting, future), host.busy = host.busy, None
                try:
                    result = future.result(timeout=_CONNECT_SECONDS)
                except (distributed.KilledWorker, CancelledError, OSError):
                    queue.put_back(replace(waiting, losses=waiting.losses + 1))
                    continue
                if not queue.is_handed_back(waiting, result, host.budget):
                    yield result.but(host=host.name)

    def run(self, jobs: Sequence[Job]) -> Generator[Result, None, None]:
        queue, next_call = Queue(jobs), 0.0
        while queue.waiting or any(host.busy for host in self._hosts.values()):
            if time.monotonic() > next_call:
                for waiting in self._roll_call():
                    queue.put_back(waiting)
                next_call = time.monotonic() + _POLL_SECONDS
                self._await_hosts()
            yield from queue.overdue(time.time())
            for waiting in [each for each in queue.waiting if not self._hosts or each.losses > _LOSSES]:
                queue.waiting.remove(waiting)
                yield waiting.job.result(obstacle=reasons.WORKERS_LOST)
            if self._hosts:
                self._place(queue)
            if running := [host.busy[1] for host in self._hosts.values() if host.busy]:
                with suppress(TimeoutError, distributed.TimeoutError, CancelledError):
                    distributed.wait(running, timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
            yield from self._collect(queue)

    def close(self) -> None:
        with suppress(Exception):
            self._roll_call()
            distributed.wait([self._submit(address, _dismiss) for address in self._hosts], timeout=_CONNECT_SECONDS)
        self._client.close()
