"""The nightly workflow. Its shell steps run here against stand-ins for the programs that they call."""

import os
import subprocess

import pytest
import yaml
from conftest import ROOT

WORKFLOW = yaml.safe_load((ROOT / ".github/workflows/nightly.yml").read_text())
JOB, TIDY = WORKFLOW["jobs"].values()
STEPS = {step.get("name") or step["uses"]: step for step in JOB["steps"]}


def run(step, **variables):
    return subprocess.run(["bash", "-e", "-c", step["run"]], env=os.environ | variables, capture_output=True, text=True)


def stand_in(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_it_keeps_its_history_and_lets_a_signal_through():
    assert STEPS["Run"]["run"].startswith("exec ") and "gh run download" in STEPS["Restore the archive"]["run"]
    assert "restore.outcome == 'success'" in STEPS["Upload the archive"]["if"], "a part must not replace the whole"


def test_it_refuses_a_time_limit_that_it_would_not_live_to_see():
    assert [run(JOB["steps"][0], TIME_LIMIT=seconds).returncode for seconds in ("19800", "21600", "6h")] == [0, 2, 2]
    assert 60 * STEPS["Run"]["timeout-minutes"] >= 19800 + 600


@pytest.mark.parametrize(
    ("tonights", "is_due"),
    [([], False), (["new/local.json"], True), (["new/local.json", "index.html"], False)],
    ids=["not begun", "killed", "reported"],
)
def test_a_report_is_written_afterwards_only_for_a_run_of_tonight_that_has_none(here, tonights, is_due):
    stand_in(here / ".venv/bin/python", 'echo "$@"')
    times = {"archive/old/local.json": 1, "archive/index.html": 1, "restored": 2}
    for name, time in (times | {f"archive/{name}": 3 for name in tonights}).items():
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).touch()
        os.utime(here / name, (time, time))
    step = STEPS["Write the report, if the run was killed first"]
    assert "cancelled()" in step["if"]
    assert ("--report" in run(step).stdout) == is_due


def test_older_copies_of_the_archive_are_deleted_only_after_an_upload_by_a_job_that_runs_none_of_the_code(here):
    stand_in(here / "gh", 'case "$*" in *DELETE*) echo "$@";; *) echo 7; echo 8;; esac')
    (step,) = TIDY["steps"]
    said = run(step, PATH=f"{here}:{os.environ['PATH']}", GITHUB_REPOSITORY="us/ours").stdout
    assert said.splitlines() == [f"api --method DELETE repos/us/ours/actions/artifacts/{each}" for each in (7, 8)]
    assert "needs.report.outputs.artifact" in TIDY["if"]
    assert "write" not in WORKFLOW["permissions"].values() and "permissions" not in JOB
