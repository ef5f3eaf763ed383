"""How the workers of one host share jobs and memory. The checks themselves are made up."""

import threading
from dataclasses import replace

import pytest
from samples import passed

from largetensor.catalog import selection
from largetensor.control import local
from largetensor.control.jobs import Effort, Job
from largetensor.control.process import Worker
from largetensor.model import reasons
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE, GIB

BUDGET = 21 * GIB
JOB = Job(selection.find("nd.exp/vector"), Scale.of(DEFAULT_SIZE), 0)


def budgets_given(monkeypatch, needs, effort):
    """The GiB of the worker that ran each job. The first job lasts until the small worker has seen all the others."""
    given, seen, all_seen = {}, set(), threading.Event()
    executor = local.Local(Worker(BUDGET), 2, DEFAULT_SIZE)

    def verify(job, worker):
        if job.elsewhere:
            assert sum(lane.worker.budget for lane in executor._lanes) <= BUDGET
        seen.add(job.seed)
        if len(seen) == len(needs):
            all_seen.set()
        if needs[job.seed] * GIB > worker.budget:
            return job.result(obstacle=reasons.SMALL_WORKER)
        if job.seed == 0:
            assert all_seen.wait(10)
        given[job.seed] = worker.budget / GIB
        return passed(job.case.id)

    monkeypatch.setattr(local, "verify", verify)
    results = list(executor.run([replace(JOB, seed=seed, effort=effort) for seed in range(len(needs))]))
    assert len(results) == len(needs)
    return [given[seed] for seed in range(len(needs))]


@pytest.mark.parametrize(("effort", "share"), [(Effort.FIRST_VERDICT, 10.5), (Effort.THOROUGH, 19.5)])
def test_first_verdicts_too_large_for_the_small_worker_run_in_even_shares(monkeypatch, effort, share):
    assert budgets_given(monkeypatch, [17, 9, 1, 17, 9, 20, 1], effort)[:6] == [19.5, share, 1.5, 19.5, share, 21]
