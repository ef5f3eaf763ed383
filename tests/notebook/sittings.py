"""Runs for tests that are about what follows from results, and not about how a process starts."""

from contextlib import closing

from largetensor import Run
from largetensor.model.sizes import GIB


def use_the_shared_worker(worker, monkeypatch):
    """Each run still gets a fresh process, but from a program that has loaded MXNet already."""
    worker.retire()
    monkeypatch.setattr("largetensor.control.sitting.Worker", lambda budget: worker)
    monkeypatch.setattr(worker, "budget", 2 * GIB)  # too little to start a second one
    monkeypatch.setattr(worker, "stop", worker.retire)


def whole_run(**parameters):
    """As run_report.py would make it, but in this process, which has the catalogue loaded."""
    with closing(Run(**parameters)) as run:
        run.run_all()
        return run.finish()
