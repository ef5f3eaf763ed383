"""The calls that cells and scripts make."""

import subprocess
import sys
from contextlib import closing

import numpy
import psutil
import pytest
from conftest import MEDIUM, WRAPPING_DEGREES
from sittings import use_the_shared_worker

import largetensor
from largetensor import Between, Run, elementwise
from largetensor.model.errors import BadParameters


@pytest.fixture
def warm(worker, monkeypatch):
    use_the_shared_worker(worker, monkeypatch)


@pytest.fixture
def run(here, warm):
    with closing(Run(size=20000, only="nd.degrees/vector")) as opened:
        yield opened


def test_a_family_is_green_only_once_its_cases_have_run_and_a_script_ends_green(here, warm, capsys):
    with closing(Run(size=20000, only=["nd.degrees"])) as run:
        assert not run.verdict("trigonometry")
        run.verify("trigonometry")
        assert run.verdict("trigonometry") and run.finish()
    assert (here / capsys.readouterr().out.split("Report: ")[1].strip()).exists()


def test_an_interrupt_leaves_a_family_without_a_verdict(run, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("largetensor.control.local.verify", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run.verify("trigonometry")
    assert not run.verdict("trigonometry")


def test_a_check_whose_body_has_changed_runs_again_in_a_resumed_run(run):
    @run.check("nd.sin", "it holds")
    def mine(size):
        assert size

    run.close()
    with closing(Run(size=20000, only="nd.degrees/vector", resume=run.share().parent.name)) as resumed:

        @resumed.check("nd.sin", "it holds")
        def mine(size):
            assert not size

        assert resumed.verdict("trigonometry").new_failures == ("nd.sin/inline-mine",)


def test_a_corrected_or_renamed_check_takes_its_failure_with_it(run):
    @run.check("nd.arcosh", "it exists")
    def mine(size):
        assert not size

    @run.check("nd.arccosh", "it exists")
    def mine(size):  # noqa: F811
        assert not size

    @run.check("nd.arccosh", "it exists")
    def renamed(size):
        assert not size

    assert [case.id for case in run.results] == ["nd.arccosh/inline-renamed"]


def test_what_a_check_prints_is_shown(run, capsys):
    @run.check("nd.sin", "it talks")
    def mine(size):
        print("at", size)
        assert size

    assert "at 20000" in capsys.readouterr().out


def test_a_mistake_in_a_record_is_named_and_leaves_nothing_behind(run):
    with pytest.raises(BadParameters, match=r"did you mean nd\.arccosh"):
        run.verify(elementwise("nd.arcosh", numpy.arccosh, Between(2, 6)))
    with pytest.raises(BadParameters, match="gives NaN for some inputs: give a range"):
        run.verify(elementwise("nd.arccosh", numpy.arccosh))
    with pytest.raises(BadParameters, match=r'in quotes, as in "nd\.arccosh"'):
        elementwise(numpy.arccosh, numpy.arccosh)
    assert run.results == []


def test_an_operator_can_be_verified_by_name_and_an_own_case_inspected(run):
    run.verify("nd.arctan")
    assert {case.op for case in run.results} == {"nd.arctan"}
    run.verify(elementwise("nd.sin", numpy.cos))
    assert run.bisect("nd.sin/vector/own") == 8320


def test_debugging_keeps_to_its_size_or_says_that_it_cannot(run, capsys):
    assert run.debug("np.repeat/square/backward", size=2**20).output.size > 2**18
    run.inspect("np.repeat/square/backward", size=2**32)
    assert "so it runs at that size, not at 4,294,971,392" in capsys.readouterr().out


def test_set_up_ends_the_earlier_worker_and_a_failed_one_leaves_no_run_to_go_on_with(here, capsys):
    before, cells = set(psutil.Process().children()), {"size": 20000, "only": "nd.sin/vector"}
    cells["run"] = Run.from_notebook(cells)
    cells["size"] = "many"
    cells["run"].verify("rounding")
    assert "Changed since Set-up, and not yet in use: size" in capsys.readouterr().out
    with pytest.raises(BadParameters) as refusal:
        Run.from_notebook(cells)
    assert len(refusal.value._render_traceback_()) == 1
    assert set(psutil.Process().children()) <= before
    with pytest.raises(BadParameters, match="Set-up has failed"):
        cells["run"].verify("rounding")


def test_the_gate_is_one_call(here, warm):
    assert largetensor.verify("nd.degrees/vector", elementwise("nd.sin", numpy.sin), size=MEDIUM)


def test_the_gate_stays_shut_for_a_faulty_build(here, build):
    build(WRAPPING_DEGREES)
    verdict = largetensor.verify("nd.degrees/vector", size=MEDIUM)
    assert not verdict and "nd.degrees/vector" in repr(verdict)


def test_the_gate_stays_shut_for_an_operator_of_which_nothing_could_run(here, warm):
    verdict = largetensor.verify("nd.sin/vector", "nd.sort/vector", slices="only")
    assert not verdict and "no case of nd.sort could run" in repr(verdict)


def test_the_gate_stays_shut_for_an_operator_that_the_build_lacks(here, build):
    build("del mxnet.nd.radians")
    verdict = largetensor.verify("nd.radians", "nd.degrees/vector", size=20000, memory="2GiB")
    assert not verdict and "no case of nd.radians could run" in repr(verdict)


@pytest.mark.parametrize("name", ["nd.degrees/inline-same-angle", "nd.degrees/vector/bool"])
def test_evidence_for_one_name_does_not_open_the_gate_for_another(here, warm, name):
    verdict = largetensor.verify(name, "nd.degrees/vector", size=20000)
    assert not verdict and f"no case of {name} could run" in repr(verdict)


def test_a_python_that_drops_asserts_is_refused(here):
    program = "from largetensor import Run; Run.from_notebook({})"
    assert b"without -O" in subprocess.run([sys.executable, "-O", "-c", program], capture_output=True).stderr


def test_a_strict_gate_stays_shut_for_a_known_failure(here, warm):
    broken = "np.repeat/square/backward"
    assert largetensor.verify(broken, size=20000)
    assert largetensor.verify(broken, size=20000, strict=True).broken == (broken,)
