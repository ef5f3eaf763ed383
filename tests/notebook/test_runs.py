"""The real notebook through papermill and run_report.py, at small sizes."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import nbformat
import psutil
import pytest
from conftest import (
    MEDIUM,
    NOTEBOOK,
    ROOT,
    WRAPPING_DEGREES,
    cases_in,
    command,
    faulty_build,
    first_reference,
    is_kept,
    recorded,
    run_report,
)
from nbclient.exceptions import CellTimeoutError
from samples import passed, results_of, stored
from sittings import use_the_shared_worker, whole_run

from largetensor import cli
from largetensor.archive.folders import Archive
from largetensor.catalog import selection
from largetensor.control import machine
from largetensor.libraries.mxnet.registry import reasons
from largetensor.model import libraries
from largetensor.report import pages

HANGING_COS = """
import time
real = mxnet.nd.cos
mxnet.nd.cos = lambda x: (time.sleep(600), real(x))[1]
"""
#: Spoils whatever an operator returns, in both of MXNet's namespaces.
EVERYTHING_SPOILED = """
import planted
def spoiled(real):
    return lambda *args, **kwargs: planted.spoil(real(*args, **kwargs))
for op in {ops}:
    *path, name = op.replace("NDArray", "nd.NDArray").split(".")
    owner = eval(".".join(["mxnet", *path]))
    setattr(owner, name, spoiled(getattr(owner, name)))
"""


def papermill(notebook, folder, *arguments, **options):
    call = [sys.executable, "-m", "papermill", notebook, folder / "out.ipynb", "-p", "out", folder, *arguments]
    return subprocess.run(list(map(str, call)), capture_output=True, text=True, **options)


@pytest.mark.slow
def test_the_smoke_profile_runs_the_whole_catalogue(tmp_path):
    done = run_report("--params", ROOT / "params/smoke.yaml", "--out", tmp_path)
    cases = cases_in(tmp_path / "latest")
    unjudged = [case for case in cases.values() if case["status"] != "pass" and not case["known"]]
    assert [case["id"] for case in unjudged if not (case["reason"] or "").startswith("not supported")] == []
    refused = {case["id"] for case in unjudged if not case["id"].endswith("/bfloat16")}
    assert {case_id.rpartition("/")[2] for case_id in refused} <= set(libraries.current().dtypes)
    if machine.instructions() == "AVX2":  # which dtypes oneDNN takes depends on the processor
        # These read past the end of a table of dtypes, and OpenCV may refuse what they find there.
        by_chance = {case["id"] for case in unjudged if "opencv-dtype" in case["predicted"]}
        assert refused - by_chance == set((ROOT / "tests/catalog/unsupported.txt").read_text().split())
    assert done.returncode == 0
    assert list(cases) == list(selection.everything())
    report = tmp_path / "latest/report.html"
    assert "verifies nothing about large tensors" in report.read_text()
    assert report.stat().st_size < 5e6
    assert done.stdout.splitlines()[-1] == f"Report: {report.resolve()}"
    census = Archive(tmp_path).newest().read().run.census
    assert len(census) == 678
    assert [operator.name for operator in census if not (operator.case or operator.reason)] == []
    assert {operator.name for operator in census if not operator.case} == set(reasons())
    assert sum(bool(operator.case) for operator in census) >= 550
    assert len(list(ElementTree.parse(tmp_path / "latest/junit.xml").iter("testcase"))) == len(cases)


def test_a_planted_fault_is_newly_failing_and_then_fixed(tmp_path, worker, monkeypatch, capsys):
    use_the_shared_worker(worker, monkeypatch)
    sound = {"only": ["nd.degrees/vector", "nd.relu/vector"], "size": MEDIUM, "out": str(tmp_path / "runs")}
    arguments = ("--only", "nd.degrees/vector", "--only", "nd.relu/vector", "--size", MEDIUM, "--out", sound["out"])
    assert whole_run(**sound)
    assert run_report(*arguments, env=faulty_build(tmp_path / "build", WRAPPING_DEGREES)).returncode == 1
    assert whole_run(**sound)
    first, second, third = (folder.path for folder in Archive(tmp_path / "runs").folders())
    assert cases_in(second)["nd.degrees/vector"]["failure"]["index"] == 2**24
    assert cases_in(second)["nd.relu/vector"]["status"] == "pass", "a failed section must not stop the later ones"
    for name in ("report.html", "summary.md"):
        assert "Newly failing (1)" in (second / name).read_text()
        assert "Fixed (1)" in (third / name).read_text()
        assert str(tmp_path) not in (second / name).read_text() and str(ROOT) not in (second / name).read_text()
    assert (tmp_path / "runs/latest").resolve() == third
    assert cli.main(["--compare", str(first), str(second)]) == 0
    assert "Newly failing (1)\n  nd.degrees/vector" in capsys.readouterr().out


def test_every_inline_check_fails_on_a_planted_fault(tmp_path):
    checks = selection.select(["*/inline-*"])
    faulty = faulty_build(tmp_path / "build", EVERYTHING_SPOILED.format(ops={check.op for check in checks}))
    done = papermill(NOTEBOOK, tmp_path, "-p", "size", 20000, "-p", "only", "*/inline-*", env=faulty)
    assert done.returncode != 0
    cases = cases_in(tmp_path / "latest")
    assert list(cases) == [check.id for check in checks]
    for case in cases.values():
        assert case["failure"] and case["failure"]["message"].startswith("failed: assert "), case


def test_bare_papermill_refuses_an_unknown_parameter_in_the_set_up_cell(tmp_path):
    done = papermill(NOTEBOOK, tmp_path, "-p", "sise", 20000)
    assert done.returncode != 0
    assert "unknown key 'sise'; did you mean size?" in done.stderr
    assert not Archive(tmp_path).folders()


def test_one_section_runs_on_its_own_and_so_do_the_debugging_cells(tmp_path):
    notebook = nbformat.read(NOTEBOOK, 4)
    notebook.cells = [
        cell
        for cell in notebook.cells
        if all(tag == "family:trigonometry" for tag in cell.metadata.get("tags", []) if tag.startswith("family:"))
    ]
    for cell in notebook.cells:
        cell.source = cell.source.replace("case = None", 'case = "nd.degrees/vector"')
        cell.source = cell.source.replace("try_it = False", "try_it = True")
    nbformat.write(notebook, tmp_path / "part.ipynb")
    faulty = faulty_build(tmp_path / "build", WRAPPING_DEGREES)
    given = ("--inject-paths", "-p", "size", MEDIUM, "-p", "only", "nd.sin/vector/b*", "-p", "memory", "2GiB")
    done = papermill(tmp_path / "part.ipynb", tmp_path, *given, env=faulty)
    assert done.returncode == 0, done.stderr
    assert "The smallest size that fails" in (tmp_path / "latest/report.html").read_text()
    shown = json.dumps([cell.get("outputs") for cell in nbformat.read(tmp_path / "out.ipynb", 4).cells])
    for expected in ("nd.sin/vector/backward", "Real memory through", "first wrong", "Every element is right"):
        assert expected in shown
    assert "In float64" in shown and "does not get that far" not in shown
    assert "The smallest size that fails is 16,777,344" in shown
    assert [case.status for case in Archive(tmp_path).newest().read().cases if case.op == "nd.arccosh"] == ["pass"] * 2


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_an_ended_run_leaves_no_process_and_resumes_with_the_rest(tmp_path, capsys, how):
    out, hanging = tmp_path / "runs", faulty_build(tmp_path / "build", HANGING_COS)
    call = command(
        "--only", "nd.sin/vector,nd.cos/vector,nd.sin/*/backward,nd.cos/*/backward", "--size", 20000, "--out", out
    )
    started = psutil.Popen(call, env=hanging)
    while not recorded(out):
        assert started.poll() is None
        time.sleep(0.1)
    assert cli.main(["--resume", "--out", str(out)]) == 2
    assert "is still going" in capsys.readouterr().err
    family = started.children(recursive=True)
    started.send_signal(how)
    assert started.wait(60) == (3 if how == signal.SIGTERM else -how)
    assert len(family) >= 2
    assert not [each for each in psutil.wait_procs(family, timeout=10)[1] if each.status() != psutil.STATUS_ZOMBIE]
    assert (Archive(out).newest().path / "report.html").exists() == (how == signal.SIGTERM)
    kept, *_ = recorded(out)
    assert run_report("--resume", "--out", out).returncode == 0
    (folder,) = Archive(out).folders()
    assert len(folder.read().cases) == 4
    assert kept in folder.read().cases


def test_a_build_without_64_bit_sizes_gets_no_verdict(tmp_path):
    narrow = faulty_build(tmp_path / "build", "mxnet.runtime.Features = dict")
    done = run_report("--only", "nd.sin", "--out", tmp_path, env=narrow)
    assert done.returncode == 3
    assert "lacks INT64_TENSOR_SIZE" in done.stdout


@pytest.mark.slow
def test_the_reference_run_of_the_first_release_resumes(tmp_path, capsys):
    before = cases_in(first_reference(tmp_path / "reference"))
    assert cli.main(["--resume", "--seed", "5", "--out", str(tmp_path)]) == 2
    assert "its seed is 0, not 5" in capsys.readouterr().err
    assert run_report("--resume", "--time-limit", 0.1, "--out", tmp_path).returncode == 0
    after = cases_in(tmp_path / "reference")
    assert list(after) == list(selection.everything())
    changed = [case for case_id, case in before.items() if not (case["pending"] or is_kept(case, after[case_id]))]
    for case in changed:  # a smaller pass does not stand against a symptom in the shipped map, and stays on record
        now = after[case["id"]]
        assert case["reduced"] and now["suspect"]
        assert (case["elements"], "passed") in [(each.get("elements"), each["ending"]) for each in now["attempts"]]


ONE_CASE = ["--only", "nd.sin/vector", "--size", "20000"]


def test_two_runs_started_together_keep_apart_despite_awkward_paths_and_another_python3_kernel(tmp_path):
    (kernel := tmp_path / "jupyter/kernels/python3").mkdir(parents=True)
    (kernel / "kernel.json").write_text(
        json.dumps({"argv": ["false"], "display_name": "another", "language": "python"})
    )
    ids, out = ["nd.cos/vector", "nd.sin/vector"], tmp_path / "{a}"
    (long := tmp_path / ("t" * 120)).mkdir()
    env = os.environ | {"JUPYTER_PATH": str(tmp_path / "jupyter"), "TMPDIR": str(long)}
    calls = [command("--only", case_id, "--size", 20000, "--out", out) for case_id in ids]
    for run in [subprocess.Popen(call, env=env, stderr=subprocess.PIPE) for call in calls]:
        progress = run.communicate()[1]
        assert run.returncode == 0, progress
        assert b"\r" not in progress and b"\x1b" not in progress
    assert sorted(list(cases_in(folder.path)) for folder in Archive(out).folders()) == [[case_id] for case_id in ids]
    nbformat.validate(nbformat.read(out / "latest/report.ipynb", 4))
    sent_on = "".join(file.read_text() for file in (out / "latest").iterdir() if file.name != "local.json")
    assert [path for path in (tmp_path.name, ROOT, sys.prefix, "/proc/") if str(path) in sent_on] == []
    assert 'href=\\"report.html\\"' in (out / "latest/report.ipynb").read_text()


def test_a_cell_that_times_out_or_a_signal_while_rendering_still_gives_a_report(here, monkeypatch):
    def time_out(*arguments, **options):
        raise CellTimeoutError("no answer")

    def signalled(*arguments):
        os.kill(os.getpid(), signal.SIGTERM)
        return render(*arguments)

    render, folder = pages.report, stored(here / "reports", results_of([passed("nd.sin/vector")], only="nd.sin"))
    shutil.copy(NOTEBOOK, folder.path / "report.ipynb")
    monkeypatch.setattr("papermill.execute_notebook", time_out)
    monkeypatch.setattr(pages, "report", signalled)
    cli.main(["--resume"])
    assert (folder.path / "report.html").exists()
    assert not (folder.path / "report.ipynb").exists(), "an earlier sitting's notebook must not pass for this one's"


def test_a_full_disk_is_one_line(tmp_path):
    done = subprocess.run(["prlimit", "--fsize=100", *command(*ONE_CASE, "--out", tmp_path)], capture_output=True)
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1 and b"cannot write to" in done.stderr
    assert not list(tmp_path.iterdir())


def test_resuming_in_a_folder_that_cannot_be_written_is_one_line(here, monkeypatch, capsys):
    def refuse(path, data):
        raise PermissionError(errno.EROFS, "Read-only file system")

    stored(here / "reports", results_of([passed("nd.sin/vector")], only="nd.sin"))
    monkeypatch.setattr("pathlib.Path.write_bytes", refuse)
    assert cli.main(["--resume"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "cannot write to" in line and "Read-only" in line
