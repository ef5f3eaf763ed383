"""Arrays that are made from nothing, or drawn at random."""

import math

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.rules.calls import Call
from largetensor.rules.rule import ERROR, INT, STRAY, VALUE, Rule, WayRound

WINDOWS = [Operator(f"np.{name}(M)") for name in ("blackman", "hamming", "hanning")]
INDICES = Operator("np.indices(dimensions)")
MULTINOMIAL = Operator("np.random.multinomial(n, pvals, size)")
ZIPFIAN = Operator("nd._internal._sample_unique_zipfian(range_max, shape)")
BY_LOGARITHM = [
    *(Operator(f"np.random.{name}(scale, size)") for name in ("exponential", "rayleigh")),
    *(Operator(f"np.random.{name}(loc, scale, size)") for name in ("gumbel", "laplace", "logistic")),
    *(Operator(f"np.random.{name}(a, size)") for name in ("pareto", "weibull")),
]


def draws(c: Call) -> int:
    if c.size is None:
        return max((each.size for each in c.inputs), default=1)
    return math.prod(c.size) if isinstance(c.size, list | tuple) else c.size


def multinomial_reach(c: Call) -> int:
    """The larger of the output and the number of experiments."""
    outcomes = len(c.pvals) if isinstance(c.pvals, list | tuple) else c.pvals.size
    return (1 if c.size is None else draws(c)) * max(c.n, outcomes)


RULES = [
    Rule("window-length", WINDOWS, "the window has 2^31 points or more",
         lambda c: c.M >= INT,
         kinds=VALUE, source="src/operator/numpy/np_window_op.h:120", why="The length of the window is cast to `int`.",
         instead=WayRound("Work the window's formula out from `np.arange`, in float64.")),
    Rule("indices-refusal", [INDICES], "the grid has 2^31 - 1 points or more",
         lambda c: math.prod(c.dimensions) >= INT - 1,
         kinds=ERROR, says=("param_dim.Size() < (2147483647)",), source="src/operator/numpy/np_init_op.cc:51",
         why="The operator refuses 2^31 elements or more.",
         instead=WayRound("Make each axis's positions with `np.arange`, and broadcast them.")),
    Rule("multinomial-count", [MULTINOMIAL], "there are 2^31 experiments or more in all, or as many counts",
         lambda c: multinomial_reach(c) >= INT,
         kinds=ERROR + STRAY, says=("Memory allocation failed",),
         source="src/operator/numpy/random/np_multinomial_op.h:168",
         why="The number of experiments, and the kernel's offsets, are computed in `int`.",
         instead=WayRound("Draw fewer at a time, and join them.")),
    Rule("zipfian-rows", [ZIPFIAN],
         "there are 2^31 rows or more, or a row starts 2^31 elements or more into the output",
         lambda c: max(c.shape[0], (c.shape[0] - 1) * c.shape[1]) >= INT,
         kinds=ERROR + STRAY, says=("bad_alloc",), source="src/operator/random/unique_sample_op.h:151",
         why="The number of rows is cast to `int`, and so is the offset of a row, in line 126.",
         instead=WayRound("Draw fewer rows at a time, and join them.")),
    Rule("uniform-zero", BY_LOGARITHM, "2^26 values or more are drawn",
         lambda c: draws(c) >= 2**26,
         kinds=VALUE, by_chance=True, source="include/mxnet/random_generator.h:75",
         why="A uniform draw is exactly 0 about once in 2^32, and each of these kernels takes its logarithm.",
         safe_side="It is a matter of chance: an infinite value turns up in one of 64 such calls at 2^26 values, and "
                   "in most at 2^32.",
         instead=WayRound("Test the result with `np.isfinite`, and draw those values again.")),
]  # fmt: skip
