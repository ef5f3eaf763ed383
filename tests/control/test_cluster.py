"""A real Dask scheduler and workers on loopback."""

import json
import os
import subprocess
import sys
import time
from types import SimpleNamespace

import dask
import psutil
import pytest
from conftest import MEDIUM, cases_in, command, faulty_build, recorded, run_case, run_report

from largetensor.archive.folders import Archive
from largetensor.catalog import selection
from largetensor.control.cluster import Cluster, _Remote
from largetensor.control.jobs import Job
from largetensor.model.errors import BadParameters
from largetensor.model.scale import Scale

PATTERNS = [
    "nd.floor/inline-*",
    "nd.*int/vector",
    "nd.arc*/vector",
    "nd.arc*/backward",
    "nd.LeakyReLU/selu/vector/backward",
]


class Loopback:
    def __init__(self, folder):
        self._folder, self._processes = folder, []
        self._start("scheduler", "--port", "0", "--scheduler-file", folder / "scheduler.json")
        while not (folder / "scheduler.json").exists() or not (folder / "scheduler.json").read_text():
            assert self._processes[0].poll() is None
            time.sleep(0.1)
        self.address = json.loads((folder / "scheduler.json").read_text())["address"]

    def _start(self, *arguments, env=None):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        call = [sys.executable, "-m", "dask", *map(str, arguments), *local]
        self._processes.append(psutil.Popen(call, env=env, cwd=self._folder, stderr=subprocess.DEVNULL))
        return self._processes[-1]

    def worker(self, name, memory="2GiB", env=None):
        options = ["--name", name, "--memory-limit", memory, "--nthreads", "1", "--no-nanny"]
        return self._start("worker", self.address, *options, env=env)

    def await_workers(self, count):
        import distributed

        with distributed.Client(self.address) as client:
            client.wait_for_workers(count, timeout=60)

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                process.kill()
            process.wait()


@pytest.fixture
def loopback(tmp_path):
    cluster = Loopback(tmp_path)
    yield cluster
    cluster.close()


@pytest.mark.slow
def test_losing_a_worker_in_mid_run_gives_the_verdicts_of_a_local_run(loopback, worker, tmp_path):
    doomed, _ = loopback.worker("doomed"), loopback.worker("survivor")
    loopback.await_workers(2)
    selected = [word for pattern in PATTERNS for word in ("--only", pattern)]
    out = tmp_path / "runs"
    run = subprocess.Popen(command(*selected, "--size", MEDIUM, "--scheduler", loopback.address, "--out", out))
    while not (seen := [c for c in recorded(out) if c.host == "doomed"]):
        assert run.poll() is None
        time.sleep(0.02)
    doomed.kill()
    assert run.wait(600) == 0
    cases = cases_in(out / "latest")
    assert len(seen) < len(cases) / 2
    assert {case["host"] for case in cases.values()} == {"doomed", "survivor"}
    for case in selection.select(PATTERNS):
        if case.layout:
            assert cases[case.id]["status"] == run_case(worker, case).status
    assert "on survivor" in (out / "latest/report.html").read_text()


def test_cases_are_placed_by_memory_and_one_that_fits_nowhere_does_not_wait(loopback, worker):
    loopback.worker("small", "700MiB"), loopback.worker("large", "2GiB")
    loopback.await_workers(2)
    cluster = Cluster(loopback.address, worker.build(), None)
    ids = ["nd.degrees/vector", "nd.radians/vector", "nd.square/vector", "nd.sort/square"]
    results = {r.id: r for r in cluster.run([Job(selection.find(i), Scale.of(2**28), 0) for i in ids])}
    cluster.close()
    assert [(results[i].host, results[i].evidence.checked) for i in ids[:3]] == [("large", "complete")] * 3
    assert "needs at least" in results["nd.sort/square"].reason


def test_a_worker_with_another_build_is_refused_by_name(loopback, worker, tmp_path):
    loopback.worker("stranger", env=faulty_build(tmp_path / "build", "mxnet.__version__ = '2.1.0'"))
    with pytest.raises(BadParameters, match=r"stranger is refused: it has MXNet 2\.1\.0"):
        Cluster(loopback.address, worker.build(), None)


def test_an_unreachable_scheduler_is_a_clear_error(loopback, tmp_path):
    loopback.close()
    done = run_report("--scheduler", loopback.address, "--out", tmp_path / "runs")
    assert (done.returncode, done.stderr) == (2, f"error: cannot reach a Dask scheduler at {loopback.address}\n")
    assert not Archive(tmp_path / "runs").folders()


def test_a_worker_with_another_python_is_refused_by_name(loopback, worker, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/sitecustomize.py").write_text(
        "import distributed.versions as v\n"
        "real = v.get_system_info\n"
        "v.get_system_info = lambda: real() | {'python': '3.9.0.final.0'}\n"
    )
    loopback.worker("elder", env=os.environ | {"PYTHONPATH": str(tmp_path / "other")})
    with pytest.raises(BadParameters, match=r"elder is refused: it has Python 3\.9"):
        Cluster(loopback.address, worker.build(), None)


def test_openmp_and_blas_get_the_threads_of_the_dask_worker_whatever_dask_has_set(monkeypatch):
    set_by_dask = dask.config.get("distributed.nanny.pre-spawn-environ")
    monkeypatch.setattr("distributed.get_worker", lambda: SimpleNamespace(state=SimpleNamespace(nthreads=6)))
    counts = [name for name in set_by_dask if name.endswith("_THREADS")]
    assert "OPENBLAS_NUM_THREADS" in counts and _Remote().worker.overrides == dict.fromkeys(counts, "6")
