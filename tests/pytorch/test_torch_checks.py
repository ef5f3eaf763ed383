"""Cases in real PyTorch: right ones pass, and planted faults do not."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import MEDIUM, cases_in, needs_torch, run_case, run_report

from largetensor.cases import fingerprints
from largetensor.cases.records import Record
from largetensor.catalog import cases_of, selection
from largetensor.control.jobs import Effort
from largetensor.control.process import Worker
from largetensor.model.scale import TINY, Scale
from largetensor.model.sizes import GIB
from largetensor.worker.requests import Check, HowToRun, WriteScript
from mutation import running
from mutation.reasons import unexplained

pytestmark = [needs_torch, pytest.mark.usefixtures("in_torch")]
HERE, LIMIT = Path(__file__).parent, 2**24


@pytest.fixture(scope="module")
def worker():
    shared = Worker(4 * GIB, {"PYTHONPATH": str(HERE)})
    yield shared
    shared.stop()


def planted(case_id, code):
    record = selection.find(case_id).record
    template = record.template.replace("out = {call}", f"import planted_in_torch as planted\nout = {code}")
    return next(case for case in cases_of([record.written_as(template)], "own") if case.id == case_id)


FAULTS = {
    "an index wraps": ("torch.sin/vector", f"planted.wrap({{call}}, {LIMIT})"),
    "the end is not written": ("torch.sin/vector", f"planted.without_tail(x, {LIMIT})"),
    "nor is that of a gradient": ("torch.sin/vector/backward", f"planted.with_a_short_gradient(x, {LIMIT})"),
    "a view is shifted": ("torch.narrow/square", f"planted.one_element_off({{call}}, {LIMIT // 2})"),
    "with channels last": (
        "torch.nn.functional.instance_norm/batch-channels-last/vector",
        f"planted.with_one_wrong({{call}}, {LIMIT})",
    ),
}


@pytest.mark.parametrize("effort", [Effort.THOROUGH, Effort.SLICES])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_where_the_real_call_passes(worker, fault, effort):
    case_id, code = FAULTS[fault]
    assert run_case(worker, case_id, effort=effort).status == "pass"
    spoilt = run_case(worker, planted(case_id, code), effort=effort)
    assert (spoilt.control, spoilt.failure.kind) == ("pass", "wrong_value")
    assert spoilt.failure.unwritten == ("written" in fault or "gradient" in fault)


@pytest.mark.parametrize("case_id", ["torch.sin/vector", "torch.relu_/vector", "torch.sigmoid/vector/backward"])
def test_windows_need_little_memory(worker, case_id):
    worker.prepare()
    setup = HowToRun(
        Scale.of(MEDIUM), "float32", 0, GIB, itemsizes=(4 * ("relu_" not in case_id),), gradient_is_new=True
    )
    on_windows = HowToRun(**vars(setup) | {"windows": True, "scratch": True})
    # The first backward pass of a process imports more of PyTorch.
    *_, outcome = (worker.ask(Check(selection.find(case_id), on_windows), 60) for _ in range(2))
    assert outcome.passed
    assert 0 < outcome.share < 0.05 and outcome.provided + outcome.workspace < MEDIUM / 2


def test_workspace_that_is_freed_before_the_call_ends_is_measured(worker):
    worker.prepare()
    setup = HowToRun(Scale.of(2**20), "float32", 0, GIB, itemsizes=(4,))
    plain, roundabout = selection.find("torch.sin/vector"), planted("torch.sin/vector", "(x + 0).sin()")
    assert [round(worker.ask(Check(case, setup), 60).workspace / 2**20) for case in (plain, roundabout)] == [0, 4]


def test_an_error_of_pytorchs_is_not_taken_for_one_of_the_check(worker):
    theirs, ours = (planted("torch.sin/vector", code) for code in ("x.view(7, 7)", "torch.sin(q)"))
    assert [run_case(worker, case, TINY).failure.ours for case in (theirs, ours)] == [False, True]


@pytest.mark.parametrize(
    "case_id",
    [
        "torch.sin/vector/backward",
        "torch.transpose/square/bfloat16",
        "torch.max/square/backward",
        "torch.Tensor.add_/vector",
        "torch.fft.rfft/vector/backward",
        "torch.nn.functional.conv2d/batch/vector/native",
        "torch.dot/ordinary/vector",
        "torch.rand/vector",
    ],
)
def test_a_plain_script_passes_and_can_fail(worker, case_id):
    case = selection.find(case_id)
    worker.prepare()
    script = worker.ask(
        WriteScript(case, HowToRun(Scale.of(TINY), case.dtypes[0], 0, GIB), mapped="sin" in case_id), 60
    )
    spoilt = script.replace("got = view(", "got = view(5 + 2 * ")
    both = f"exec({script!r}, {{}})\ntry:\n    exec({spoilt!r}, {{}})\nexcept AssertionError:\n    print('failed')"
    done = subprocess.run([sys.executable, "-c", both], capture_output=True, text=True)
    assert (done.stdout, done.returncode) == ("failed\n", 0), done.stderr
    assert "largetensor" not in script


def test_no_mutant_survives_without_a_reason():
    mutants, _ = running.run(selection.select(["torch.add", "torch.transpose", "torch.dot", "torch.gather"]), seed=0)
    assert len(mutants) > 1000
    assert unexplained(mutants) == []


def test_the_smoke_profile_runs_the_whole_catalogue(tmp_path):
    done = run_report("--library", "torch", "--params", "smoke", "--out", tmp_path)
    assert done.returncode == 0, done.stdout
    cases = cases_in(tmp_path / "latest")
    assert list(cases) == list(selection.everything())
    refused = [case["id"] for case in cases.values() if case["status"] == "not_run"]
    assert set(refused) <= set((HERE / "unsupported.txt").read_text().split())
    run = json.loads((tmp_path / "latest/results.json").read_text())["run"]
    assert "mxnet" not in run and run["torch"]["version"]
    assert sum(bool(operator["case"]) for operator in run["census"]) >= 300
    page = (tmp_path / "latest/report.html").read_text()
    assert "Which PyTorch operators" in page and "MXNet" not in page.replace("The notebook about MXNet", "")


CHECKS = """
import numpy, torch
from largetensor import Between, check, elementwise, pattern, probes, view

OPERATORS = [elementwise("torch.arccosh", numpy.arccos)]

@check("torch.neg", "it negates")
def negates(size):
    x, at = pattern(size), probes(size)
    assert (view(-x)[at] == -view(x)[at]).all()
"""


def test_a_file_of_checks_turns_a_run_red_until_it_is_accepted(here):
    (here / "checks.py").write_text(CHECKS)
    flags = ["--library", "PyTorch", "--only", "own", "--size", "20000", "--checks", "checks.py"]
    assert run_report(*flags).returncode == 1
    cases = cases_in(here / "reports/torch/latest")
    assert [cases[each]["status"] for each in ("torch.neg/inline-negates", "torch.arccosh/vector/own")] == [
        "pass",
        "fail",
    ]
    assert run_report(*flags, "--accept", "--known-failures", "known.yaml").returncode == 0
    assert "torch: '*'" in (here / "known.yaml").read_text().replace('"', "'")
    assert run_report(*flags, "--known-failures", "known.yaml").returncode == 0


def test_no_fingerprint_takes_in_a_whole_record(monkeypatch):
    """Its evidence would be lost whenever records get another field."""
    plain, kinds = fingerprints._plain, set()
    monkeypatch.setattr(fingerprints, "_plain", lambda value, above=(): kinds.add(type(value)) or plain(value, above))
    known = fingerprints.Fingerprints()
    assert all(map(known.of, selection.everything().values()))
    assert tuple in kinds and Record not in kinds
