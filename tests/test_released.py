"""What was written against a release keeps working. The files under `released/` are frozen: add to them, never edit.

`format-1` is from the first release. `second` is what the second one (182864a) wrote, less its reports and the folder
in `local.json`: a sweep that was pruned, a sweep in which a planted crash of `nd.radians` went unreported, a small run
that was killed, and a known-failure file from `--accept`.
"""

import json
import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, cases_in, is_kept, run_report

from largetensor import cli
from largetensor.archive.folders import MAP, Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder
from largetensor.model.parameters import Parameters
from largetensor.model.yaml_files import read_mapping

RELEASED = ROOT / "tests/released"
FIRST, SECOND = RELEASED / "format-1", RELEASED / "second"
SWEEP, KILLED = sorted(path.name for path in SECOND.glob("runs/2*"))
FLAGS = """params only size large-x small-y memory seed timeout time-limit out keep scheduler resume list compare repro
    slices known-failures checks shape failed status model accept"""


def stored_cases(folder):
    lines = (folder / "journal.jsonl").read_text().split("\n") if (folder / "journal.jsonl").exists() else []
    return cases_in(folder) | {case["id"]: case for case in map(json.loads, filter(None, lines))}


@pytest.fixture
def second(here):
    """A copy to work in."""
    return shutil.copytree(SECOND, here, dirs_exist_ok=True)


@pytest.mark.parametrize(
    "night", sorted(file.parent for file in RELEASED.rglob("results.json")), ids=lambda path: path.name
)
def test_a_stored_run_opens_whole(night):
    read = RunFolder(night).read().model_dump(mode="json")
    assert is_kept(json.loads((night / "results.json").read_text())["run"], read["run"])
    for (case_id, was), now in zip(stored_cases(night).items(), read["cases"], strict=True):
        # A suspect's reason gains its symptom, and each attempt says whether it is one.
        assert (was.pop("reason") or "") in (now["reason"] or "")
        attempts = zip(was.pop("attempts", now["attempts"]), now["attempts"], strict=True)
        assert is_kept(was, now) and all(is_kept(*pair) for pair in attempts), case_id


def test_a_run_of_the_first_release_resumes_with_its_own_params_and_known_failures(tmp_path):
    shutil.copytree(FIRST, tmp_path, dirs_exist_ok=True)
    done = run_report("--params", "params.yaml", "--resume", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    after = cases_in(tmp_path / "runs/night")
    assert is_kept(stored_cases(FIRST / "runs/night"), after)
    assert after["nd.sin/vector/backward"]["status"] == "pass"


def test_a_program_written_against_the_first_release_runs(tmp_path):
    done = subprocess.run([sys.executable, FIRST / "program.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1].startswith("Green"), done.stderr
    assert cases_in(tmp_path / "own/latest")["nd.reverse/inline-far-end-first"]["status"] == "pass"


def test_a_params_file_means_what_it_meant():
    now = Parameters(**read_mapping(SECOND / "params.yaml"))
    assert is_kept(RunFolder(SECOND / "runs" / KILLED).read().run.parameters, now.stored())
    assert (now.out, now.known_failures, now.checks) == ("runs", "known_failures.yaml", ["checks.py"])


def test_a_known_failure_file_covers_what_it_covered_and_takes_no_second_entry_for_it(second):
    results = RunFolder(second / "runs" / KILLED).read()
    known = KnownFailures.read(second / "known_failures.yaml")
    assert [case.id for case in results.cases if known.covering(case, results.run)] == ["np.repeat/square/backward"]
    assert known.causes["repeat-gradient"].source == "src/operator/numpy/np_repeat_op.cc:44"
    assert cli.main(["--accept", "--params", "params.yaml"]) == 0
    assert (second / "known_failures.yaml").read_bytes() == (SECOND / "known_failures.yaml").read_bytes()


@pytest.mark.parametrize("has_its_times", [True, False])
def test_a_map_opens_whole_and_gains_the_suspects_of_its_runs(second, monkeypatch, has_its_times):
    was = json.loads((second / "runs" / MAP).read_text())
    for name, run in was["runs"].items() if has_its_times else ():
        for file, time in zip(("results.json", "journal.jsonl"), run["stamp"][1::2], strict=False):
            os.utime(second / "runs" / name / file, ns=(time, time))
    assert Archive(second / "runs").survey()[1] == []
    monkeypatch.delattr(RunFolder, "read")  # once is enough
    now = Archive(second / "runs").survey()[0].model_dump(mode="json")
    assert was["sheets"][0]["cases"].pop("nd.radians/vector")["grade"] == "spot-checked"
    radians = now["sheets"][0]["cases"]["nd.radians/vector"]
    assert (radians["grade"], radians["suspect"], radians["kind"], radians["run"]) == ("unknown", True, "crash", SWEEP)
    assert all(is_kept(*pair) for pair in zip(was["sheets"], now["sheets"], strict=True))
    assert is_kept(
        {name: run | {"stamp": now["runs"][name]["stamp"]} for name, run in was["runs"].items()}, now["runs"]
    )


def test_a_killed_run_of_the_second_release_resumes_with_its_files(second):
    done = run_report("--resume", "--out", "runs")
    assert done.returncode == 0, done.stdout + done.stderr
    assert {case_id: (case["status"], case["known"]) for case_id, case in cases_in(second / "runs/latest").items()} == {
        "nd.sin/vector": ("pass", False),
        "np.repeat/square/backward": ("fail", True),
        "nd.reverse/inline-far-end-first": ("pass", False),
    }
    assert SWEEP in (second / "runs/index.html").read_text()


def test_the_flags_stay():
    assert {f"--{flag}" for flag in FLAGS.split()} <= set(run_report("--help").stdout.split())
