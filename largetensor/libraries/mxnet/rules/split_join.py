"""Splitting and joining."""

import itertools
import math
from typing import Any

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import BY_KERNEL, NEGATIVE_LENGTH, ONEDNN_OFF
from largetensor.rules.calls import Call, Input
from largetensor.rules.operators import Arguments
from largetensor.rules.rule import ERROR, INT, STRAY, VALUE, Rule, WayRound

SPLIT = Operator("np.split(ary; indices=(), axis=1, sections=0)", "_split_v2", "npi.split", "npi.array_split")


@SPLIT.spelt("np.split", "np.array_split", "nd.split_v2", "NDArray.split_v2")
def _split(ary: Input, indices_or_sections: Any, axis: int = 0, squeeze_axis: bool = False) -> Arguments:
    if isinstance(indices_or_sections, list | tuple):
        return {"ary": ary, "indices": (0, *indices_or_sections), "axis": axis}
    return {"ary": ary, "sections": int(indices_or_sections), "axis": axis}


SPLIT.spelt("np.vsplit")(lambda ary, indices_or_sections: _split(ary, indices_or_sections, 0))
SPLIT.spelt("np.dsplit")(lambda ary, indices_or_sections: _split(ary, indices_or_sections, 2))


CONCAT = Operator("nd.concat(*data; dim=1)", "nd.Concat", "nd.sparse.concat", "npi.concatenate")
STACK = Operator("nd.stack(*data; axis=0)", "npi.stack")
COLUMN_STACK = Operator("np.column_stack(*tup)")
INSERT = Operator("np.insert(arr, obj, values, axis)", "_npi_insert_tensor(arr, values, obj; axis)")

CONCAT.spelt("np.concatenate", "np.concat")(lambda seq, axis=0, out=None: {"data": tuple(seq), "dim": axis})
CONCAT.spelt("np.append")(lambda arr, values, axis=None: {"data": (arr, values), "dim": axis})
STACK.spelt("np.stack")(lambda arrays, axis=0, out=None: {"data": tuple(arrays), "axis": axis})


def parts(c: Call) -> list[tuple[int, int]]:
    """Where on the axis the first and the last parts start and end. Empty ones are left out."""
    length = c.x.shape[c.axis]
    cuts = [0, length // c.sections, length - length // c.sections] if c.sections else c.indices
    spans = list(itertools.pairwise([*cuts, length]))
    return [(start, end) for start, end in (spans[::2] if c.sections else spans) if start < end]


def splits_by_onednn(c: Call) -> bool:
    return c.onednn and c.x.dtype in ("float32", "bfloat16", "int32", "int8", "uint8")


def has_a_long_part(c: Call) -> bool:
    others = (length for axis, length in enumerate(c.x.shape) if axis != c.axis % c.x.ndim)
    return max(others, default=0) >= INT


def joins_by_onednn(c: Call) -> bool:
    return c.onednn and all(each.dtype in ("float32", "bfloat16") and each.size for each in c.inputs)


def stacks_too_many(c: Call) -> bool:
    leading = math.prod(c.x.shape[: c.axis % (c.x.ndim + 1)])
    return joins_by_onednn(c) and max(leading, c.x.size // leading) >= INT


def inserted_size(c: Call) -> int:
    length = c.arr.size if c.axis is None else c.arr.shape[c.axis]
    return c.arr.size // length * (length + c.obj.size)


RULES = [
    Rule("split-end", [SPLIT], "the axis that is split has 2^31 elements or more, with oneDNN on",
         lambda c: splits_by_onednn(c) and c.x.shape[c.axis] >= INT,
         kinds=ERROR, says=("could not construct a memory descriptor using strides",),
         source="src/operator/nn/dnnl/dnnl_split.cc:104", why="With oneDNN, the end of each part is an `int`.",
         instead=ONEDNN_OFF),
    Rule("split-offset", [SPLIT], "a part starts 2^31 bytes or more into the input, with oneDNN on",
         lambda c: splits_by_onednn(c) and parts(c)[-1][0] * c.x.after(c.axis) * c.x.itemsize >= INT,
         kinds=STRAY, source="src/operator/nn/dnnl/dnnl_split.cc:132",
         why="With oneDNN, each part's offset in bytes is an `int`.",
         instead=WayRound("Slice the parts out, or turn oneDNN off with `MXNET_ONEDNN_ENABLED=0`.",
                          "cut = len(x) // 2\nout = [x[:cut].copy(), x[cut:].copy()]", "np.split/tall")),
    Rule("split-reorder", [SPLIT], "an axis that is not split has 2^31 elements or more, with oneDNN on",
         lambda c: splits_by_onednn(c) and has_a_long_part(c),
         kinds=STRAY, source="src/operator/nn/dnnl/dnnl_split.cc:110",
         why="Each part is copied by oneDNN's reorder whatever its size. That crashes on a column of over 2^31 int8 "
             "values, and leaves a part unwritten if it has over 2^31 columns.",
         safe_side="Which of oneDNN's kernels copies a part depends on the shape and on the processor.",
         instead=ONEDNN_OFF),
    Rule("concat-primitive", [CONCAT],
         "float32 or bfloat16 arrays of 2 or 4 axes are joined into an axis of 2^31 elements or more, with oneDNN on",
         lambda c: joins_by_onednn(c) and c.x.ndim in (2, 4) and sum(each.shape[c.dim] for each in c.data) >= INT,
         kinds=ERROR, says=("could not create a primitive descriptor for a concat",),
         source="src/operator/nn/dnnl/dnnl_concat.cc:42",
         why="The call goes to oneDNN whatever its size, and oneDNN cannot make a primitive for it.",
         instead=ONEDNN_OFF),
    Rule("concat-gradient-reorder", [CONCAT],
         "float32 or bfloat16 arrays of 2 or 4 axes have 2^31 elements or more along an axis before the last, with "
         "oneDNN on",
         lambda c: joins_by_onednn(c) and c.x.ndim in (2, 4) and any(max(each.shape[:-1]) >= INT for each in c.data),
         kinds=VALUE, backward=True, source="src/operator/nn/dnnl/dnnl_concat.cc:121",
         why="Each input's gradient is copied by oneDNN's reorder whatever its size. Past 2^31 rows, it is left "
             "unwritten.",
         safe_side=BY_KERNEL, instead=ONEDNN_OFF, tried_on="nd.concat/long-first-across/backward"),
    Rule("stack-dimension", [STACK],
         "the axes on one side of the new one multiply to 2^31 or more, in float32 or bfloat16 with oneDNN on",
         stacks_too_many,
         kinds=ERROR, says=("could not construct a memory descriptor using a format tag",),
         source="src/operator/nn/dnnl/dnnl_stack.cc:74",
         why="With oneDNN, the products of the leading and of the trailing axes are `int`.",
         instead=ONEDNN_OFF),
    Rule("column-stack-sum", [COLUMN_STACK], "the parts have 2^31 columns or more between them",
         lambda c: sum(each.shape[1] for each in c.inputs if each.ndim > 1) >= INT,
         kinds=ERROR, says=(NEGATIVE_LENGTH, "begin <= shape_[dimslice]"),
         source="src/operator/numpy/np_matrix_op.cc:637", why="The columns of the parts are added up in `int`.",
         instead=WayRound("Use `np.hstack`.", "out = np.hstack([x, y])", "np.column_stack/long-last")),
    Rule("insert-refusal", [INSERT], "the positions are an array, and the output has 2^31 - 1 elements or more",
         lambda c: isinstance(c.obj, Input) and c.obj.ndim and inserted_size(c) >= INT - 1,
         kinds=ERROR, says=("Size() < (int64_t{1} << 31)",), source="src/operator/numpy/np_insert_op_tensor.cc:117",
         why="With an array of positions, the operator refuses an output of 2^31 elements or more.",
         instead=WayRound("Give one position at a time, as an integer.", "out = np.insert(x, int(y[0]), z, axis=1)",
                          "np.insert/array/long-last")),
]  # fmt: skip
