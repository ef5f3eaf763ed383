"""`--guard SCRIPT [ARGS]`."""

import textwrap

import pytest
from conftest import ROOT
from samples import passed, results_of

from largetensor import cli
from largetensor.archive.known import KnownFailures
from largetensor.archive.map import Map
from largetensor.control.answering import Answering
from largetensor.model.results import Fingerprint
from largetensor.model.sizes import DEFAULT_SIZE
from largetensor.rules import Input


@pytest.fixture
def guarded(here, capfd, monkeypatch):
    """Runs a script, and gives the exit code and what was printed."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/guarding"))

    def run(code, *arguments):
        (here / "train.py").write_text(textwrap.dedent(code).lstrip("\n"))
        return cli.main(["--guard", "train.py", *arguments]), capfd.readouterr().out

    return run


def test_it_lists_each_call_with_its_line_although_the_script_crashes(guarded):
    code, said = guarded("""
        import contextlib, os
        from largetensor import guard
        from unallocated import Reached, nd_array, nothing_large_runs
        from mxnet import autograd, nd, np
        x = np.ones((2, 2)); x.attach_grad()
        with autograd.record():
            for _ in range(3): print(np.rot90(x).shape, flush=True)
        with nothing_large_runs():
            with contextlib.suppress(Reached): nd.mean(nd_array(2**30))
            with contextlib.suppress(Reached): nd.sin(nd_array(2**32 + 8))
            with contextlib.suppress(Reached): nd.sin(nd_array(2**32 + 8, dtype="int16"))
            with contextlib.suppress(Reached): nd.topk(nd_array(2**32 + 8, dtype="int16"), k=2**31)
            if not os.fork():
                with contextlib.suppress(Reached): nd.sum(nd_array(2**30))
                os._exit(0)
            os.wait()
            os.kill(os.getpid(), 9)
        """)
    listed = [line.partition("(")[0] for line in said.splitlines() if line.startswith("train.py")]
    assert listed == [
        *("train.py:7: np.rot90", "train.py:9: nd.mean", "train.py:14: nd.sum", "train.py:12: nd.topk"),
        "train.py:11: nd.sin with <int16 ",
    ]
    assert code == 1 and said.count("(2, 2)\n") == 3 and "Do instead: " in said
    assert "4 calls met a known fault. There is no evidence for 1 call" in said and "ended by SIGKILL" in said


def test_a_script_runs_as_it_would_alone_and_may_set_switches_first(guarded, here):
    (here / "beside.py").write_text("SWITCH = 'MXNET_ONEDNN_ENABLED'")
    code, said = guarded(
        """
        import contextlib, os, sys, beside
        print(__name__, sys.argv, "mxnet" in sys.modules)
        os.environ[beside.SWITCH] = "0"
        from unallocated import Reached, nothing_large_runs, np_array, mx
        with nothing_large_runs(), contextlib.suppress(Reached):
            mx.np.split(np_array(8400064, 64), [8388700])
        """,
        *("--status", "--", "a b", "--guard"),
    )
    assert said.startswith("__main__ ['train.py', '--status', '--', 'a b', '--guard'] False\n")
    assert code == 0 and said.endswith("No call met a known fault.\n")


def test_a_script_that_fails_or_is_missing_gives_no_verdict(guarded):
    code, said = guarded("raise SystemExit(1)")
    assert code == 3 and "exited with 1" in said and "no call was watched" in said
    assert guarded("pass")[0] == 3
    assert cli.main(["--guard", "missing.py"]) == cli.main(["--guard"]) == 2


@pytest.mark.parametrize(
    ("tensor", "lack"),
    [
        (Input((2**16, 2**16)), ""),
        (Input((2**16, 2**16 + 1)), "no case has passed past 2^32 elements"),
        (Input((2**16, 2**16), "float16"), "no case has passed past 2^31 elements in float16"),
        (Input((2**32,)), "no case has passed past 2^31 elements in float32 with one axis past 2^31"),
        (Input((2**16, 2**16), wants_gradient=True), "no gradient has passed past 2^31 elements"),
    ],
)
def test_evidence_must_be_of_the_calls_size_dtype_axis_and_direction(tensor, lack):
    answering, drawn = Answering([], KnownFailures.shipped()), Map()
    (entry,) = answering.entries(answering.names.subjects("nd.transpose/square")[0], DEFAULT_SIZE)
    smaller = passed(entry.id, elements=2**31 + 2**16, reduced=True)
    drawn.add("night", [], results_of([smaller.but(fingerprint=Fingerprint(library="", check=entry.check))]))
    assert answering.lacking(answering.names.of_a_node("transpose"), tensor, drawn.sheets) == lack
