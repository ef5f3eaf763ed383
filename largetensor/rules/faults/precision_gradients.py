"""Long sums in the gradient of what many elements share: a coefficient, a row of a table, a filter, a bias."""

from largetensor.rules.calls import Call, Input
from largetensor.rules.faults.elementwise import POLYVAL
from largetensor.rules.faults.slicing import BRACKETS
from largetensor.rules.operators import Operator
from largetensor.rules.rule import WayRound
from largetensor.rules.sums import TOO_MANY, in_float64, is_too_long, long_sum

GATHER = Operator("nd.gather_nd(data, indices)", "npx.gather_nd")
KRON = Operator("np.kron(a, b)")


def picks(c: Call) -> int:
    """How often one element can be picked. A mask picks none twice."""
    if c.op == GATHER.name:
        return c.indices.after(0)
    keys = c.key if isinstance(c.key, tuple) else (c.key,)
    return max((key.size for key in keys if isinstance(key, Input) and key.dtype != "bool"), default=0)


def kron_terms(c: Call) -> int:
    return max(other.size for own, other in ((c.a, c.b), (c.b, c.a)) if own.wants_gradient)


RULES = [
    long_sum("coefficient-sum", [POLYVAL], f"the coefficients' gradient is wanted, and the points are {TOO_MANY}",
             lambda c: c.p.wants_gradient and is_too_long(c.inputs[1].size, c.p.dtype),
             backward=True, source="src/operator/numpy/np_polynomial_op.cc:62",
             why="A coefficient's gradient is added up over all points in the input's dtype, with no compensation.",
             instead=in_float64("np.polyval/ordinary/vector/backward", "np.polyval({x}, {y})")),
    long_sum("gather-sum", [GATHER, BRACKETS], f"an array of indices picks {TOO_MANY}",
             lambda c: c.x.wants_gradient and is_too_long(picks(c), c.x.dtype),
             backward=True, source="src/operator/tensor/indexing_op.cc:628",
             why="Each pick adds its share to the element's gradient, in the input's dtype.",
             safe_side="It depends on the values, and is right if no one element is picked that often.",
             instead=WayRound("Use `nd.take` or `np.take`, which add in a wider type.", "out = nd.take(x, y[0])",
                              "nd.gather_nd/ordinary/long-first/backward")),
    long_sum("kron-sum", [KRON], f"the gradient of one factor is wanted, and the other has {TOO_MANY}",
             lambda c: is_too_long(kron_terms(c), c.a.dtype),
             backward=True, source="src/operator/numpy/np_kron-inl.h:110",
             why="An element's gradient is added up over the other factor in the input's dtype, with no compensation.",
             instead=in_float64("np.kron/ordinary/square/backward-y", "np.kron({x}, {y})")),
]  # fmt: skip
