"""What was written against a release keeps working. The files under `released/` are frozen: add to them, never edit."""

import json
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, cases_in, is_kept, run_report

from largetensor.archive.run_folder import RunFolder

FORMATS = sorted((ROOT / "tests/released").iterdir())
FLAGS = "params only size large-x small-y memory seed timeout time-limit out keep scheduler resume list compare repro"


def stored_cases(folder):
    journal = [json.loads(line) for line in (folder / "journal.jsonl").read_text().split("\n") if line]
    return cases_in(folder) | {case["id"]: case for case in journal}


@pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.name)
def test_a_stored_run_opens_whole(released):
    night = released / "runs/night"
    read = RunFolder(night).read().model_dump(mode="json")
    assert is_kept(json.loads((night / "results.json").read_text())["run"], read["run"])
    assert is_kept(stored_cases(night), {case["id"]: case for case in read["cases"]})


@pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.name)
def test_a_stored_run_resumes_with_its_own_params_and_known_failures(released, tmp_path):
    shutil.copytree(released, tmp_path, dirs_exist_ok=True)
    done = run_report("--params", "params.yaml", "--resume", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    after = cases_in(tmp_path / "runs/night")
    assert is_kept(stored_cases(released / "runs/night"), after)
    assert after["nd.sin/vector/backward"]["status"] == "pass"


@pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.name)
def test_a_program_written_against_a_release_runs(released, tmp_path):
    done = subprocess.run([sys.executable, released / "program.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1].startswith("Green"), done.stderr
    assert cases_in(tmp_path / "own/latest")["nd.reverse/inline-far-end-first"]["status"] == "pass"


def test_the_flags_stay():
    assert {f"--{flag}" for flag in FLAGS.split()} <= set(run_report("--help").stdout.split())
