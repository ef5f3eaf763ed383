"""The rules on long sums: their limits are those of the arithmetic, and they read the call, however it is spelt."""

import numpy as np
import pytest

from largetensor import rules
from largetensor.libraries.mxnet.rules import sums
from largetensor.rules import Input


def off_by(values, dtype):
    values = values.astype(dtype)
    return abs(np.cumsum(values, dtype=dtype)[-1] / values.sum(dtype="float64") - 1)


@pytest.mark.parametrize(("dtype", "limit"), [("float32", 2**22), ("float16", 2**9)])
def test_a_sum_of_squares_is_within_a_percent_at_the_limit_and_not_at_four_times_that(dtype, limit):
    assert not sums.is_too_long(limit, dtype) and sums.is_too_long(limit + 1, dtype)
    squares = np.random.default_rng(0).standard_normal(4 * limit, "float32") ** 2
    assert off_by(squares[:limit], dtype) < 0.01 < off_by(squares, dtype)


def half(*shape, gradient=False):
    return Input(shape, "float16", wants_gradient=gradient)


def learnt(*shape):
    return Input(shape, wants_gradient=True)


LONG = 2**27
#: A call, and the rules that it meets.
CALLS = [
    ("nd.mean", [Input((2**30,))], {}, ["onednn-sum"]),
    ("nd.mean", [Input((2**26, 16))], {"axis": 0}, []),
    ("np.sum", [Input((LONG,))], {"dtype": "float64"}, []),
    ("np.sum", [Input((LONG,))], {"initial": 0}, []),
    ("nd.sparse.sum", [Input((2, LONG), storage="csr"), 1], {}, []),
    ("NDArray.norm", [Input((2**14, 2**13))], {}, ["norm-sum"]),
    ("NDArray.norm", [Input((2**14, 2**13)), 2, 1], {}, []),
    ("nd.norm", [Input((LONG,)), 1], {}, []),
    ("np.linalg.norm", [Input((LONG,))], {}, ["norm-sum"]),
    ("np.linalg.norm", [Input((LONG,))], {"axis": 0}, []),
    ("np.linalg.matrix_norm", [Input((2, 2**14, 2**13))], {}, ["norm-sum"]),
    ("np.ndarray.cumsum", [half(4096)], {}, ["running-sum"]),
    ("np.cumsum", [half(4096), 0, "float32"], {}, []),
    ("np.cumsum", [half(4096, gradient=True), 0, "float32"], {}, ["running-sum"]),
    ("np.cumsum", [Input((LONG,), "int64")], {}, []),
    ("np.bincount", [Input((LONG,), "int32")], {}, []),
    ("npx.pooling", [Input((1, 2**13, 2**13, 2))], {"pool_type": "avg", "global_pool": True, "layout": "NHWC"},
     ["pooling-sum"]),
    ("nd.Pooling", [Input((1, 2, 2**13, 2**13)), (2, 2), "avg"], {}, []),
    ("nd.Pooling", [Input((1, 2, 2**13, 2**13))], {"global_pool": True}, []),
    ("npx.log_softmax", [Input((2, LONG))], {}, ["onednn-softmax-sum"]),
    ("npx.log_softmax", [learnt(2, 2**22)], {}, ["softmax-gradient-sum"]),
    ("npx.softmax", [Input((LONG, 2))], {"axis": 0}, []),
    ("nd.mean", [half(300, 300)], {}, ["float16-count"]),
    ("np.mean", [half(300, 300)], {}, []),
    ("np.ndarray.std", [half(300, 300)], {}, ["float16-count"]),
    ("np.std", [half(300, 300), 1], {}, []),
    ("npx.group_norm", [half(1, 64, 64, 64), half(64), half(64)], {"num_groups": 2}, ["float16-norm-count"]),
    ("npx.group_norm", [half(1, 64, 64, 64), half(64), half(64)], {"num_groups": 32}, []),
    ("np.ndarray.__getitem__", [learnt(2, 2), Input((LONG,), "int64")], {}, ["gather-sum"]),
    ("np.ndarray.__getitem__", [learnt(LONG), Input((LONG,), "bool")], {}, []),
    ("np.tensordot", [Input((2, 2**14, 2**14)), Input((2**14, 2**14))], {}, ["product-sum"]),
    ("np.tensordot", [Input((2, 2**14, 2**14)), Input((2**14, 2**14)), (1, 0)], {}, []),
    ("np.dot", [Input((2 * LONG, 2)), learnt(2, 2)], {}, ["product-sum"]),
    ("np.dot", [learnt(2 * LONG, 2), Input((2, 2))], {}, []),
    ("npx.batch_dot", [learnt(LONG, 2, 2), learnt(LONG, 2, 2)], {}, []),
    ("np.add", [half(LONG, 2), half(2, gradient=True)], {}, ["float16-broadcast-sum"]),
    ("NDArray.__mul__", [half(LONG, 2, gradient=True), half(2)], {}, []),
    ("np.multiply", [2.0, half(LONG, gradient=True)], {}, []),
    ("np.add", [Input((LONG, 2)), learnt(2)], {}, []),
    ("NDArray.broadcast_to", [half(1, 2, gradient=True), (LONG, 0)], {}, ["float16-broadcast-sum"]),
    ("np.einsum", ["...j,j", half(2, 2**23), half(2**23)], {}, ["float16-einsum"]),
    ("np.einsum", ["ij->i", Input((2, 2**31))], {}, ["einsum-stride"]),
    ("np.einsum", ["ij->i", Input((1, 2**32))], {}, []),
    ("np.einsum", ["i,j", Input((2,)), Input((2**31,))], {}, []),
    ("np.einsum", ["i,j", learnt(2), Input((2**31,))], {}, ["einsum-stride"]),
    ("nd.dot", [Input((2**26,)), Input((2**26,))], {}, ["product-sum"]),
    ("np.dot", [Input((2**26,)), Input((2**26,))], {}, []),
    ("npx.batch_norm", [learnt(2**21, 8), *[learnt(8)] * 4], {}, ["batch-norm-gradient"]),
    ("npx.batch_norm", [Input((2**21, 8)), *[learnt(8)] * 4], {}, []),
    ("np.einsum", ["ij, jk -> ik", half(2**23, 2), half(2, 2)], {}, []),
    ("_npi_einsum", [half(2**23, 2), half(2, 2, gradient=True)], {"subscripts": "ij,jk->ik"}, ["float16-einsum"]),
    # The largest sums in a step of ResNet-50, on a batch of 512.
    ("npx.batch_norm", [learnt(512, 64, 112, 112), *[learnt(64)] * 4], {}, []),
    ("npx.convolution", [learnt(512, 3, 224, 224), learnt(64, 3, 7, 7)], {"kernel": (7, 7), "stride": (2, 2)}, []),
    ("np.linalg.norm", [Input((512, 512, 3, 3))], {}, []),
]  # fmt: skip


@pytest.mark.parametrize(("spelling", "positional", "keywords", "expected"), CALLS)
def test_a_long_sum_meets_its_rule_and_a_sound_one_none(spelling, positional, keywords, expected):
    call = rules.call_of(spelling, positional, keywords)
    assert [rule.name for rule in rules.met_by(call)] == expected
    for rule in rules.for_operator(spelling):  # and not because a rule has stumbled over the arguments
        rule.holds_for(call)
