"""Folded arrays against the dense NumPy arrays that they stand for."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from largetensor.oracle import expectations
from largetensor.oracle.expectations import Equals, WhatToCheck
from largetensor.oracle.folded import Folded


@st.composite
def arrays(draw, shape=None):
    shape = shape or tuple(draw(st.lists(st.integers(1, 14), min_size=1, max_size=3)))
    pattern = np.array(draw(st.lists(st.integers(-9, 9), min_size=1, max_size=5)), float)
    needles = draw(st.dictionaries(st.integers(0, math.prod(shape) - 1), st.integers(10, 99), max_size=3))
    dense = np.resize(pattern, shape)
    dense.ravel()[list(needles)] = list(needles.values())
    return Folded.repeating(pattern, shape, needles), dense


@st.composite
def linear_operations(draw, shape):
    axis, count = draw(st.integers(0, len(shape) - 1)), draw(st.integers(1, 3))
    part = draw(st.slices(shape[axis]).filter(lambda part: len(range(shape[axis])[part])))
    rows = draw(st.sampled_from([n for n in range(1, math.prod(shape) + 1) if math.prod(shape) % n == 0]))
    order = draw(st.permutations(range(len(shape))))
    choices = [
        lambda x: x[(*[slice(None)] * axis, part)],
        lambda x: np.reshape(x, (rows, -1)),
        lambda x: np.reshape(np.transpose(x, order), (-1, rows)),
        lambda x: np.flip(x, axis),
        lambda x: np.repeat(x, count, axis),
        lambda x: np.tile(x, [count] * len(shape)),
        lambda x: np.concatenate([x, 2 * x], axis),
        lambda x: np.stack([x, -x], axis),
        lambda x: np.sum(x, axis, keepdims=True),
        lambda x: x - np.mean(x, axis, keepdims=True),
    ]
    return draw(st.sampled_from(choices))


@given(st.data())
def test_two_operations_in_a_row_match_numpy(data):
    folded, dense = data.draw(arrays())
    for _ in range(2):
        operation = data.draw(linear_operations(dense.shape))
        folded, dense = operation(folded), operation(dense)
        np.testing.assert_allclose(folded.dense(), dense, atol=1e-9)


@pytest.mark.parametrize(
    ("shape", "reshaped"),
    [
        ((1, 2, 1000, 1004, 2), (1, -1)),
        ((2, 1000, 1004), (1004, 1000, 2)),
        ((1004, 1000, 2), (2, 1000, 1004)),
        ((100, 104, 108, 2, 2), (2, 2, 108, 104, 100)),
    ],
)
def test_short_axes_among_long_ones_do_not_make_a_reshaped_core_grow(shape, reshaped):
    pattern = np.arange(7.0)
    folded = np.reshape(Folded.repeating(pattern, shape), reshaped)
    assert max(folded.core.shape) == len(pattern)
    np.testing.assert_array_equal(folded.dense(), np.resize(pattern, shape).reshape(reshaped))


@given(st.data())
def test_a_gradient_is_the_adjoint(data):
    folded, dense = data.draw(arrays())
    operation = data.draw(linear_operations(dense.shape))
    folded.tracked = True
    out = operation(folded)
    head, dense_head = data.draw(arrays(out.shape))
    direction = np.random.default_rng(0).normal(size=dense.shape)
    gradient = out.gradient(folded, head).dense()
    np.testing.assert_allclose((gradient * direction).sum(), (dense_head * operation(direction)).sum(), atol=1e-6)


@given(arrays(), st.sampled_from([np.max, np.min, np.argmax, np.argmin, np.sort]), st.integers(0, 2))
def test_orders_match_numpy(pair, function, axis):
    folded, dense = pair
    np.testing.assert_array_equal(function(folded, axis % dense.ndim).dense(), function(dense, axis % dense.ndim))


@given(arrays(), st.sampled_from([1, 4, 16, 1000]), st.data())
def test_the_check_finds_exactly_the_wrong_elements_in_its_spans(pair, block, data):
    folded, dense = pair
    flat = dense.ravel().astype("float32")
    spoiled = data.draw(st.sets(st.integers(0, flat.size - 1), max_size=5))
    flat[list(spoiled)] += 0.5
    start = data.draw(st.integers(0, flat.size - 1))
    stop = data.draw(st.integers(start + 1, flat.size))
    usual, expectations.BLOCK = expectations.BLOCK, block
    try:
        wrong = Equals(folded).check(flat, WhatToCheck([(start, stop)], (), 0))
    finally:
        expectations.BLOCK = usual
    inside = sorted(index for index in spoiled if start <= index < stop)
    if inside:
        assert (wrong.index, wrong.last, wrong.count) == (inside[0], inside[-1], len(inside))
    else:
        assert wrong is None
