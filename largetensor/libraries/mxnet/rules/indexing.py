"""Picking elements by their positions."""

from typing import Any

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.slicing import BRACKETS
from largetensor.libraries.mxnet.rules.usual import in_parts
from largetensor.rules.calls import Call, Input
from largetensor.rules.operators import Arguments
from largetensor.rules.rule import BY_POSITION, CRASH, INT, STRAY, VALUE, Rule, WayRound

TAKE = Operator("nd.take(a, indices, axis=0)", "NDArray.take", "npi.take")


@TAKE.spelt("np.take", "np.ndarray.take")
def _take(a: Input, indices: Any, axis: int | None = None, mode: str = "raise", out: Any = None) -> Arguments:
    """With no axis, it takes from the flattened array."""
    return {"a": a, "indices": indices, "axis": axis or 0}


BATCH_TAKE = Operator("nd.batch_take(a, indices)")
UNRAVEL = Operator("nd.unravel_index(data)", "_unravel_index", "np.unravel_index")
INDEX_ARRAY = Operator("nd.contrib.index_array(data)")
INDEX_COPY = Operator("nd.contrib.index_copy(old_tensor, index_vector, new_tensor)")
INDEX_ADD = Operator("npx.index_add(a, ind, val)")
INDEX_UPDATE = Operator("npx.index_update(a, ind, val)")
BOOLEAN_MASK = Operator("nd.contrib.boolean_mask(data, index)")
PICK_ROWS = Operator("npi.advanced_indexing_multiple(data, indices)")
EMBEDDING = Operator(
    "nd.Embedding(data, weight, input_dim, output_dim, dtype, sparse_grad=False)",
    "npx.embedding",
    "nd.sparse.Embedding",
    blocks=["nn.Embedding"],
)


def taken(c: Call) -> int:
    """The number of elements in the output."""
    return c.a.before(c.axis) * getattr(c.indices, "size", 1) * c.a.after(c.axis)


def indexed_axes(c: Call) -> int:
    return c.ind.shape[0] if c.ind.ndim else 1


def indexes_a_long_axis(c: Call) -> bool:
    return max(c.a.shape[: indexed_axes(c)]) > INT


def masked_rows(c: Call) -> int:
    """Only `np` takes a key of bool as a mask, and it flattens the axes that the mask covers."""
    if c.op == BOOLEAN_MASK.name:
        return c.x.shape[0]
    is_a_mask = c.spelling.startswith("np.") and isinstance(c.key, Input) and c.key.dtype == "bool"
    return c.key.size if is_a_mask else 0


RULES = [
    Rule("take-axis", [TAKE], "`axis` is not the first, and that axis or the indices have 2^31 elements or more",
         lambda c: c.axis % c.a.ndim and max(c.a.shape[c.axis], getattr(c.indices, "size", 1)) >= INT,
         kinds=STRAY, source="src/operator/tensor/indexing_op.cc:85",
         why="Along any axis but the first, the axis's length and the number of indices are `int`.",
         instead=WayRound("Take from each row by itself, so that the axis is the first.",
                          "out = nd.stack(*[nd.take(row, y) for row in x])", "nd.take/long-last")),
    Rule("take-outer", [TAKE], "the axes before `axis` multiply to 2^31 or more",
         lambda c: c.a.before(c.axis) >= INT,
         kinds=VALUE, source="src/operator/tensor/indexing_op.cc:424",
         why="Along any axis but the first, the product of the axes before it is an `int`.",
         instead=in_parts("nd.take/long-first-across", "nd.take(x[part], y, axis=1)", "nd.empty((len(x), len(y)))")),
    Rule("take-gradient-index", [TAKE],
         "`axis` is not the first, and the input or the output has more than 2^31 elements",
         lambda c: c.a.wants_gradient and c.axis % c.a.ndim and max(c.a.size, taken(c)) > INT,
         kinds=STRAY, backward=True, source="src/operator/tensor/indexing_op.h:766",
         why="Along any axis but the first, the gradient's kernel counts positions in both in an `int`.",
         instead=WayRound("Take in parts, so that no input or output has more than 2^31 elements.")),
    Rule("batch-take", [BATCH_TAKE], "the matrix has more than 2^31 elements",
         lambda c: c.a.size > INT,
         kinds=STRAY, source="src/operator/tensor/indexing_op.h:1206", why="The offset of a row is computed in `int`.",
         instead=WayRound("Use `nd.pick`.", "out = nd.pick(x, y, axis=1)", "nd.batch_take/square")),
    Rule("unravel-index", [UNRAVEL], "there are more than 2^31 indices",
         lambda c: c.x.size > INT,
         kinds=STRAY, source="src/operator/tensor/ravel.h:124", why="The kernel takes its position as an `int`.",
         instead=WayRound("Unravel fewer than 2^31 indices at a time.",
                          "out = nd.empty((2, len(x)))\n"
                          "cuts = [len(x) * n // 16 for n in range(17)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    out[:, a:b] = nd.unravel_index(x[a:b], shape=(3, 3))",
                          "nd.unravel_index/long-last")),
    Rule("index-array-index", [INDEX_ARRAY], "the input has more than 2^31 elements",
         lambda c: c.x.size > INT,
         kinds=STRAY, source="src/operator/contrib/index_array-inl.h:50",
         why="The kernel takes its position as an `int`.",
         instead=WayRound("Make each axis's positions with `nd.arange`.",
                          "out = nd.arange(len(x), dtype='int64').reshape((len(x), 1))",
                          "nd.contrib.index_array/vector")),
    Rule("index-copy-offset", [INDEX_COPY], "a row starts 2^31 elements or more into the old tensor",
         lambda c: c.old_tensor.size - c.old_tensor.after(0) >= INT,
         kinds=STRAY, backward=True, source="src/operator/contrib/index_copy.cc:95",
         why="The offset of a row, `index * dim_size`, is worked out as an `int`.",
         safe_side=BY_POSITION, instead=None),
    Rule("index-copy-gradient", [INDEX_COPY], "a row has 2^31 elements or more",
         lambda c: c.old_tensor.after(0) >= INT,
         kinds=STRAY, in_gradient=True, source="src/operator/contrib/index_copy.cc:132",
         why="A row's length is an `int`, in the forward pass too (line 64).",
         instead=WayRound("Assign to the rows with brackets.", "out = x.copy()\nout[int(y[0].asscalar())] = z[0]",
                          "nd.contrib.index_copy/long-last-across")),
    Rule("index-coordinates", [INDEX_ADD, INDEX_UPDATE], "an axis that is indexed has more than 2^31 elements",
         indexes_a_long_axis,
         kinds=STRAY, source="src/operator/tensor/index_add-inl.h:151", why="The coordinates are cast to `int`.",
         safe_side=BY_POSITION,
         instead=WayRound("Reshape the long axis into two, and give a coordinate for each.",
                          "rows = len(x) // 8\n"
                          "out = npx.index_add(x.reshape(8, rows, 1), np.concatenate([y // rows, y % rows]), z)\n"
                          "out = out.reshape(x.shape)",
                          "npx.index_add/column")),
    Rule("index-row", [INDEX_ADD, INDEX_UPDATE], "the axes that are not indexed multiply to 2^31 or more",
         lambda c: c.a.after(indexed_axes(c) - 1) >= INT,
         kinds=STRAY, in_gradient=True, source="src/operator/tensor/index_add-inl.h:130",
         effect="silently leaves rows as they were, or changes the wrong elements",
         why="The length of a row is an `int`, in `index_update-inl.h:107` and in the gradients too.",
         safe_side="The gradient that `index_add` gives its first input is a plain copy.",
         instead=WayRound("Assign to the rows with brackets.",
                          "out = x.copy()\nfor place, row in enumerate(y[0].tolist()):\n    out[row] = z[place]",
                          "npx.index_update/long-last-across")),
    Rule("index-add-gradient", [INDEX_ADD], "the gradient of the values is wanted",
         lambda c: c.val.wants_gradient,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/tensor/index_add_backward.cc:63",
         why="The values' gradient is added to a buffer that is never cleared.",
         safe_side="It is right if that buffer happens to hold zeros, as it does just after `attach_grad`.",
         instead=WayRound("Set the values' gradient to zero before each backward pass.",
                          "with mxnet.autograd.pause():\n"
                          "    z.grad[...] = 0\n"
                          "out = npx.index_add(x, y, z)",
                          "npx.index_add/square-across/backward-z")),
    Rule("index-update-gradient", [INDEX_UPDATE], "the gradient of the values is wanted",
         lambda c: c.val.wants_gradient,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/tensor/index_update.cc:139",
         why="The values' gradient is added to a buffer that is never cleared.",
         safe_side="It is right if that buffer happens to hold zeros, as it does just after `attach_grad`.",
         instead=WayRound("Set the values' gradient to zero before each backward pass.",
                          "with mxnet.autograd.pause():\n"
                          "    z.grad[...] = 0\n"
                          "out = npx.index_update(x, y, z)",
                          "npx.index_update/square-across/backward-z")),
    Rule("boolean-mask-row", [BOOLEAN_MASK, BRACKETS],
         "a mask has more than 2^31 elements (with brackets, only for an array of `np`)",
         lambda c: masked_rows(c) > INT,
         kinds=STRAY, source="src/operator/contrib/boolean_mask-inl.h:54",
         why="The kernel takes its row as an `int`.",
         instead=WayRound("Mask fewer than 2^31 rows at a time, and join the results.",
                          "cuts = [len(x) * n // 16 for n in range(17)]\n"
                          "each = [nd.contrib.boolean_mask(x[a:b], y[a:b]) for a, b in zip(cuts, cuts[1:])]\n"
                          "out = nd.concat(*each, dim=0)",
                          "nd.contrib.boolean_mask/column")),
    Rule("indexing-row-length", [PICK_ROWS], "each index picks 2^31 elements or more",
         lambda c: c.data.after(c.indices.shape[0] - 1) >= INT,
         kinds=VALUE, source="src/operator/numpy/np_indexing_op.cc:412",
         why="The number of elements that each index picks is an `int`.",
         instead=WayRound("Use `np.take` along the first axis.", "out = np.take(x, y[0], axis=0)",
                          "npi.advanced_indexing_multiple/long-last-across")),
    Rule("row-index-fill", [EMBEDDING], "`sparse_grad` is set, and the table has more than 2^31 rows",
         lambda c: c.sparse_grad and c.weight.wants_gradient and c.weight.shape[0] > INT,
         kinds=CRASH, backward=True, source="src/operator/tensor/util/tensor_util-inl.h:63",
         why="The kernel that lists a sparse gradient's rows takes the row as an `int`.",
         instead=WayRound("Use a dense gradient: leave `sparse_grad` off.")),
]  # fmt: skip
