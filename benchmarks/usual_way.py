"""The same operators, tested the usual way: random inputs, `asnumpy()` and `assert_allclose`.

Run with a name and a size, it prints the seconds and the peak bytes of that one test.
"""

from __future__ import annotations

import math
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy
from mxnet import autograd, nd, np
from scipy import special

Pair = tuple[Any, Any]


def _matrix(size: int) -> Any:
    side = math.isqrt(size) // 2 * 2
    return nd.random.uniform(-1, 1, (side, side + 4))


def _add(size: int) -> Pair:
    x, y = nd.random.uniform(-1, 1, size), nd.random.uniform(-1, 1, size)
    return (x + y).asnumpy(), x.asnumpy() + y.asnumpy()


def _unary(operator: Callable, reference: Callable) -> Callable[[int], Pair]:
    def test(size: int) -> Pair:
        x = _matrix(size)
        return operator(x).asnumpy(), reference(x.asnumpy())

    return test


def _split_backward(size: int) -> Pair:
    x = _matrix(size).as_np_ndarray()
    x.attach_grad()
    with autograd.record():
        parts = np.split(x, 2, axis=1)
    heads = [nd.random.uniform(-1, 1, part.shape).as_np_ndarray() for part in parts]
    autograd.backward(parts, heads)
    return x.grad.asnumpy(), numpy.concatenate([head.asnumpy() for head in heads], 1)


def _take(size: int) -> Pair:
    x = _matrix(size)
    positions = [0, 3, x.shape[1] // 2, x.shape[1] - 1]
    return nd.take(x, nd.array(positions), axis=1).asnumpy(), x.asnumpy().take(positions, 1)


def _one_hot(size: int) -> Pair:
    side = math.isqrt(size)
    indices = nd.random.uniform(0, side, side).floor()
    return nd.one_hot(indices, depth=side + 4).asnumpy(), numpy.arange(side + 4) == indices.asnumpy()[:, None]


def _uniform(size: int) -> Pair:
    draws = nd.random.uniform(0, 1, size).asnumpy()
    return [draws.min(), draws.max(), draws.mean(), draws.var()], [0, 1, 1 / 2, 1 / 12]


def _layer_norm(x: Any) -> Any:
    return nd.LayerNorm(x, nd.ones(x.shape[1]), nd.zeros(x.shape[1]))


TESTS: dict[str, Callable[[int], Pair]] = {
    "add": _add,
    "exp": _unary(nd.exp, numpy.exp),
    "sum": _unary(lambda x: nd.sum(x, axis=1), lambda x: x.sum(1)),
    "transpose": _unary(nd.transpose, numpy.transpose),
    "split backward": _split_backward,
    "take": _take,
    "softmax": _unary(nd.softmax, lambda x: special.softmax(x, 1)),
    "one_hot": _one_hot,
    "uniform": _uniform,
    "LayerNorm": _unary(_layer_norm, lambda x: (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)),
}

if __name__ == "__main__":
    name, size, cap = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    started = time.perf_counter()
    numpy.testing.assert_allclose(*TESTS[name](size), rtol=1e-3, atol=1e-3)
    print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)
