"""Faults at any size that no case of the catalogue shows: the rules are held against MXNet itself."""

import subprocess
import sys

SCRIPT = """
import itertools
import mxnet as mx
import numpy
from mxnet import nd, np
from largetensor import rules

def gradient(function, x):
    x.attach_grad()
    with mx.autograd.record():
        out = function(x)
    (out[0] if isinstance(out, tuple) else out).backward()
    return x.grad.asnumpy()

def names(spelling, x, *more, **keywords):
    given = rules.Input(x.shape, wants_gradient=True)
    return [rule.name for rule in rules.met_by(rules.call_of(spelling, [given, *more], keywords))]

matrix = [[4, 1], [1, 2]]
for spelling, more in {
    "np.var": [], "np.std": [], "np.median": [], "np.percentile": [50.0], "np.linalg.pinv": [1e-15],
    "np.linalg.eig": [], "np.linalg.eigh": [], "np.linalg.eigvals": [], "np.linalg.eigvalsh": [],
    "np.linalg.lstsq": [np.ones(2)],
}.items():
    x = np.array(matrix)
    assert names(spelling, x, *more), spelling
    assert not gradient(lambda x: eval(spelling)(x, *more), x).any(), spelling
for instead in (
    lambda x: np.mean((x - np.mean(x)) ** 2),
    lambda x: np.take(x, np.argsort(x.reshape(-1))[1:2]),
    lambda x: np.linalg.inv(x),
    lambda x: nd.linalg.syevd(x.as_nd_ndarray())[1],
):
    assert gradient(instead, np.array(matrix)).any()

wrong = 0
for side, kernel, stride, pad, counts in itertools.product(range(9, 17), (2, 3), (1, 2, 3), (0, 1), (True, False)):
    keywords = dict(kernel=(kernel,) * 2, stride=(stride,) * 2, pad=(pad,) * 2, count_include_pad=counts)
    keywords |= dict(pool_type="avg", pooling_convention="full")
    if (side + 2 * pad - kernel + stride - 1) // stride * stride >= side + pad:
        continue  # its last window holds no pixel
    # oneDNN takes no float64.
    got, right = (gradient(lambda x: nd.Pooling(x, **keywords), nd.ones((1, 1, side, side), dtype=dtype))
                  for dtype in ("float32", "float64"))
    is_wrong = not numpy.allclose(got, right, atol=1e-5)
    assert is_wrong == bool(names("nd.Pooling", nd.ones((1, 1, side, side)), **keywords)), (side, keywords)
    wrong += is_wrong
assert wrong > 5
"""


def test_gradients_of_zero_and_at_the_edge_of_a_pooling_come_where_the_rules_say():
    ended = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
