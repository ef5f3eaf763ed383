"""What the catalogue's cases look like at real size, without running them."""

import numpy as np
import pytest

from largetensor.cases.problem import Problem
from largetensor.catalog import selection
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE
from largetensor.oracle.expectations import ACCUMULATED, ELEMENTWISE, mismatches


def at_real_size(case_id):
    case = selection.find(case_id)
    return Problem(case, Scale.of(DEFAULT_SIZE), case.dtypes[0], 0)


@pytest.mark.parametrize(
    ("case_id", "shape", "in_the_call"),
    [
        ("nd.SoftmaxActivation/rank4-axis0", (2**29 + 2**13, 2, 2, 2), ""),
        ("nd.im2col/3d-channels/vector", (1, 2**30 + 2**14, 2, 2, 1), "kernel=(1, 1, 1)"),
        *(
            (f"nd.RNN/{mode}-time/vector", (2**28 + 2**12, 4, 4), mode)
            for mode in ("rnn_relu", "rnn_tanh", "gru", "lstm")
        ),
        ("gluon.nn.HybridSequential/embedding-bilstm/vector", (4, 2**27 + 2**11), "bidirectional=True"),
        ("nd.gather_nd/coordinates/rank3-axis1", (2, 2**31 + 2**15, 1), ""),
        ("np.argmin/vector/float16", (DEFAULT_SIZE,), ""),
        ("npx.savez/vector", (DEFAULT_SIZE,), "npx.load"),
        ("mxnet.sym.FullyConnected/fused-rows/vector", (2**31 + 2**15, 2), "ONEDNN"),
    ],
)
def test_calls_that_have_broken_before_are_reached(case_id, shape, in_the_call):
    problem = at_real_size(case_id)
    assert problem.inputs["x"].shape == shape and in_the_call in problem.code


def test_padding_with_the_minimum_is_tried_in_int64():
    (case,) = selection.select(["np.pad/minimum/*/int64"])
    assert at_real_size(case.id).inputs["x"].dtype == "int64"


@pytest.mark.parametrize("op", ["np.hanning", "np.hamming", "np.blackman"])
def test_a_window_function_whose_tail_wraps_is_rejected(op):
    def rejects(case):
        problem = at_real_size(case.id)
        (expected,), (dtype,) = problem.expected, problem.dtypes
        tail = np.arange(2**32, expected.shape[0], 4096)
        return len(
            mismatches(
                expected.at(tail - 2**32).astype(dtype), expected.at(tail), case.record.tolerance, expected.typical
            )
        )

    assert rejects(selection.find(f"{op}/vector"))


def test_only_the_summed_gradient_of_a_broadcast_gets_the_tolerance_of_a_sum():
    ends = ("", "/backward", "/backward-y")
    tolerances = [selection.find(f"np.add/broadcast/square{end}").tolerance for end in ends]
    assert tolerances == [ELEMENTWISE, ELEMENTWISE, ACCUMULATED]


@pytest.mark.parametrize("dtype", ["int64", "int8", "uint8"])
def test_the_matrices_to_solve_are_regular_in_whole_numbers(dtype):
    matrices = at_real_size(f"np.linalg.solve/vector/{dtype}").inputs["x"].pattern.reshape(-1, 8, 8)
    assert (np.linalg.matrix_rank(matrices) == 8).all() and len(np.unique(matrices, axis=0)) > 100
