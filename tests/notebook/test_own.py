"""A user's own build and own checks, from the command line."""

import shlex

import pytest
from conftest import MEDIUM, WRAPPING_DEGREES, cases_in, faulty_build, run_report
from sittings import whole_run

from largetensor import cli

CHECKS = """
import mxnet
import numpy
from mxnet import nd

import largetensor
from largetensor import along_axis, batch, elementwise, pattern, probes, reduction, view


class Twice(mxnet.operator.CustomOp):
    def forward(self, is_train, req, in_data, out_data, aux):
        self.assign(out_data[0], req[0], 2 * in_data[0])

    def backward(self, req, out_grad, in_data, out_data, in_grad, aux):
        self.assign(in_grad[0], req[0], 3 * out_grad[0])  # a fault <b>


@mxnet.operator.register("twice")
class TwiceProp(mxnet.operator.CustomOpProp):
    def create_operator(self, ctx, shapes, dtypes):
        return Twice()


@largetensor.check("nd.reverse", "reverse brings the far end to the front")
def far_end_first(size):
    x, at = pattern(size, 0, 99, "int8"), probes(size)
    assert (view(nd.reverse(x, axis=0))[at] == view(x)[::-1][at]).all()


OPERATORS = [
    elementwise("nd.Custom", lambda x: 2 * x, op_type="twice"),
    along_axis("nd.flip", numpy.flip),
    reduction("nd.sum", numpy.sum),
    batch("nd.batch_dot", numpy.matmul, (4, 4), (4, 4)),
]
"""


def test_a_source_build_goes_from_red_to_green_with_one_command_and_red_again_for_a_new_fault(here, build):
    selected = ("--only", "np.repeat/square/backward,nd.degrees/vector", "--size", MEDIUM)
    first = run_report(*selected, env=faulty_build(here / "a", "mxnet.__version__ = '2.0.0'"))
    assert first.returncode == 1
    assert "also fails in 2.0.0b1: The operator is registered as having a gradient of zero." in first.stderr
    assert "also fails in 2.0.0b1" in (here / "reports/latest/report.html").read_text()
    assert cli.main(shlex.split(first.stdout.split("`")[1])[1:]) == 0
    later = {"only": selected[1], "size": MEDIUM, "known_failures": "known_failures.yaml", "memory": "2GiB"}
    build("mxnet.__version__ = '2.0.1'")
    assert whole_run(**later)
    build("mxnet.__version__ = '2.0.1'" + WRAPPING_DEGREES)
    assert "Red (1 new failure: nd.degrees/vector)" in repr(whole_run(**later))


@pytest.mark.slow
def test_a_file_of_checks_runs_in_a_section_of_its_own_with_its_code(here, capsys):
    (here / "mine.py").write_text(CHECKS)
    done = run_report("--checks", "mine.py", "--only", "nd.sin/vector", "--size", 20000)
    cases = cases_in(here / "reports/latest")
    assert [name for name, case in cases.items() if case["status"] != "pass"] == ["nd.Custom/twice/vector/backward/own"]
    assert {"nd.reverse/inline-far-end-first", "nd.flip/tall/backward/own", "nd.batch_dot/vector/own"} < set(cases)
    report = (here / "reports/latest/report.html").read_text()
    assert done.returncode == 1 and "Your own checks" in report and "# a fault &lt;b&gt;" in report
    assert "--checks mine.py" in report and str(here) not in report
    assert run_report("--checks", "mine.py", "--list", "--only", "nd.Custom").stdout.count("\n") == 2
    assert run_report("--checks", "mine.py", "--status", "nd.Custom").stdout.splitlines()[1].split()[1] == "broken"
    assert cli.main(["--accept", "--known-failures", "known.yaml"]) == 0
    assert run_report("--failed", "--known-failures", "known.yaml").returncode == 0
    assert list(cases_in(here / "reports/latest")) == ["nd.Custom/twice/vector/backward/own"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("x = 1", "declares nothing"),
        ("x = 1\n1 / 0", "mine.py, line 2: ZeroDivisionError"),
        ("def f(:", "SyntaxError"),
        ("OPERATORS = ['nd.sin']", "must be a list of records"),
        ("from largetensor import *\nOPERATORS = [elementwise('nd.sin', abs)] * 2", "two checks have the id"),
        ("import numpy\nfrom largetensor import *\nOPERATORS = [reduction('nd.sum', numpy.median)]", "cannot be used"),
    ],
)
def test_a_bad_file_of_checks_is_one_line(here, capsys, text, said):
    (here / "mine.py").write_text(text)
    assert cli.main(["--checks", "mine.py"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line


def test_a_build_that_lacks_an_operator_gets_no_error_of_ours(here):
    old = "mxnet.__version__ = '1.9.1'; del mxnet.nd.mish"
    old += "; mxnet.nd.ndarray.DLDataType = mxnet.dlpack.DLDataType; del mxnet.dlpack"  # where 1.x has that table
    done = run_report("--params", "smoke", "--only", "nd.mish/vector,nd.sin/vector", env=faulty_build(here / "a", old))
    assert done.returncode == 0
    assert cases_in(here / "reports/latest")["nd.mish/vector"]["reason"].startswith("not in this build")
