"""Reshaping, repeating and rearranging."""

import math
from typing import Any

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import BY_KERNEL, NEGATIVE_LENGTH, ONEDNN_OFF
from largetensor.rules.calls import Call
from largetensor.rules.rule import CRASH, ERROR, INT, SHAPE, UINT, VALUE, Rule, WayRound

RESHAPE = Operator("nd.reshape(data, shape, reverse=False)", "nd.Reshape")
QUANTIZED_RESHAPE = Operator(
    "nd.contrib.quantized_reshape(data, min_data, max_data, shape, reverse=False)", "nd.quantized_reshape"
)
TILE = Operator("nd.tile(data, reps)", "NDArray.tile", "np.tile", "np.ndarray.tile")
REPEAT = Operator("nd.repeat(data, repeats, axis)", "NDArray.repeat")
NP_REPEAT = Operator("np.repeat(a, repeats, axis)", "np.ndarray.repeat", "_npi_repeats")
DIAG = Operator("nd.diag(data, k=0)", "NDArray.diag")
TRIANGLES = [Operator("np.tri(N, M, k=0)"), Operator("np.tril(m, k=0)"), Operator("np.triu(m, k=0)")]
TRANSPOSE = Operator("nd.transpose(data, axes)", "NDArray.transpose", "np.transpose", "np.ndarray.transpose")
ROT90 = Operator("np.rot90(m, k=1)")
CROP = Operator("nd.Crop(*data; h_w=())")


def numbers(value: Any) -> tuple[int, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def reshaped(c: Call) -> list[tuple[int, int]]:
    """Each length of the output, with the code in `shape` that gave it. The length for -1 is left at 1."""
    order = -1 if c.reverse else 1
    codes, lengths, found = iter(numbers(c.shape)[::order]), iter(c.x.shape[::order]), []
    for code in codes:
        if code == -2:
            found += [(code, length) for length in lengths]
        elif code == -3:
            found.append((code, next(lengths) * next(lengths)))
        elif code == -4:  # both parts are worked out from the whole, as an int
            found.append((code, next(lengths)))
            next(codes), next(codes)
        else:
            length = next(lengths, 1)
            found.append((code, length if code == 0 else abs(code)))
    return found


def infers_too_much(c: Call) -> bool:
    found = reshaped(c)
    if any(code in (0, -2, -4) and length >= INT for code, length in found):
        return True
    known = math.prod(length for _, length in found)
    return -1 in dict(found) and max(known, c.x.size // known) >= INT


def repeated_size(c: Call) -> int:
    counts = numbers(c.repeats)
    if len(counts) == 1:
        return c.x.size * counts[0]
    return sum(counts) * (1 if c.axis is None else c.x.size // c.x.shape[c.axis])


def repeats_wrap(c: Call) -> bool:
    """Without an axis, the length of the whole output is worked out in that `int` too."""
    return (repeated_size(c) if c.axis is None else sum(numbers(c.repeats))) >= INT


AS_A_METHOD = "Use the method, `x.reshape(...)`, which counts in 64 bits."


def transposes_by_onednn(c: Call) -> bool:
    return c.onednn and c.x.dtype in ("float32", "bfloat16") and c.x.ndim <= 4


def first_of_the_transpose(c: Call) -> int:
    return c.x.shape[numbers(c.axes)[0] if c.axes else -1]


RULES = [
    Rule("reshape-shape", [RESHAPE, QUANTIZED_RESHAPE], "a length in `shape` is 2^31 or more",
         lambda c: max(numbers(c.shape)) >= INT,
         kinds=ERROR, says=("Invalid Parameter format for shape",), source="src/operator/tensor/matrix_op-inl.h:56",
         why="The parameter `shape` is a tuple of `int`.",
         instead=WayRound(AS_A_METHOD, "out = x.reshape(x.shape[::-1]).copy()", "nd.reshape/long-last")),
    Rule("reshape-merge", [RESHAPE, QUANTIZED_RESHAPE], "the code -3 merges two axes into 2^31 elements or more",
         lambda c: any(code == -3 and length >= INT for code, length in reshaped(c)),
         kinds=SHAPE + ERROR + CRASH, says=(NEGATIVE_LENGTH,), source="src/operator/tensor/matrix_op-inl.h:134",
         why="The code -3 multiplies two dimensions in `int`.",
         instead=WayRound("Give the length itself to the method, `x.reshape(...)`, which counts in 64 bits.",
                          "out = x.reshape((x.size,)).copy()", "nd.reshape/merge/square")),
    Rule("reshape-infer", [RESHAPE, QUANTIZED_RESHAPE],
         "a length that the code 0, -1, -2 or -4 stands for is 2^31 or more, or those beside a -1 multiply to that",
         infers_too_much,
         kinds=SHAPE + ERROR + CRASH, says=(NEGATIVE_LENGTH, "d1 * d2 == static_cast<IType>(d0)"),
         source="src/operator/tensor/matrix_op-inl.h:99",
         why="The input's shape is copied into a vector of `int` before the new one is worked out.",
         instead=WayRound(AS_A_METHOD, "out = x.reshape((-1,)).copy()", "nd.reshape/infer/square")),
    Rule("tile-count", [TILE], "a count in `reps` is 2^31 or more",
         lambda c: max(numbers(c.reps)) >= INT,
         kinds=ERROR + SHAPE, says=("Invalid Parameter format for reps", NEGATIVE_LENGTH),
         source="src/operator/tensor/matrix_op-inl.h:2141", why="The parameter `reps` is a tuple of `int`.",
         instead=WayRound("Tile twice, by two factors of the count.",
                          "out = nd.tile(nd.tile(x, (1, 4)), (1, reps[1] // 4))", "nd.tile/count/long-last")),
    Rule("repeat-count", [REPEAT], "`repeats` is 2^31 or more",
         lambda c: c.repeats >= INT,
         kinds=ERROR, says=("Invalid Parameter format for repeats",), source="src/operator/tensor/matrix_op-inl.h:1894",
         why="The parameter `repeats` is an `int`.",
         instead=WayRound("Repeat twice, by two factors of the count.",
                          "out = nd.repeat(nd.repeat(x, 4, axis=1), repeats // 4, axis=1)",
                          "nd.repeat/count/long-last")),
    Rule("repeat-counts", [NP_REPEAT], "`repeats`, or with no `axis` the output's size, is 2^31 or more",
         repeats_wrap,
         kinds=SHAPE + ERROR + CRASH, says=("repts[i] >= 0", NEGATIVE_LENGTH, "shape.Size() < (2147483647)"),
         source="src/operator/numpy/np_repeat_op-inl.h:45", why="The parameter `repeats` is a tuple of `int`.",
         instead=WayRound("Add an axis, broadcast along it with `np.broadcast_to`, and reshape.",
                          "out = np.broadcast_to(x, (2, repeats))", "np.repeat/count/long-last")),
    Rule("repeat-refused", [NP_REPEAT], "the output has 2^31 - 1 elements or more",
         lambda c: repeated_size(c) >= INT - 1,
         kinds=ERROR, says=("shape.Size() < (2147483647)",), source="src/operator/numpy/np_repeat_op-inl.h:115",
         why="The operator refuses an output of 2^31 elements or more.",
         instead=WayRound("Use `nd.repeat`.",
                          "out = nd.repeat(x.as_nd_ndarray(), repeats, axis=1).as_np_ndarray()",
                          "np.repeat/count/long-last")),
    Rule("repeat-gradient", [NP_REPEAT], "its gradient is wanted",
         lambda c: True,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/numpy/np_repeat_op.cc:44",
         why="The operator is registered as having a gradient of zero.",
         instead=WayRound("Stack copies along a new axis, and reshape.",
                          "out = np.stack([x, x], axis=2).reshape(len(x), -1)", "np.repeat/square/backward")),
    Rule("diag-offset", [DIAG], "`k` is 2^31 or more away from the main diagonal",
         lambda c: not -INT <= c.k < INT,
         kinds=ERROR, says=("Invalid Parameter format for k",), source="src/operator/tensor/diag_op-inl.h:41",
         why="The parameter `k` is an `int`.",
         instead=WayRound("Slice the first `k` columns off, and take the main diagonal.",
                          "out = nd.diag(nd.slice_axis(x, 1, k, None))", "nd.diag/offset/long-last")),
    Rule("triangle-offset", TRIANGLES, "`k` is 2^31 or more away from the main diagonal",
         lambda c: not -INT <= c.k < INT,
         kinds=ERROR + VALUE, says=("value_.v_int64 <= std",), in_gradient=True,
         source="src/api/operator/numpy/np_tri_op.cc:41",
         why="The diagonal `k` is read as an `int`. `tril` and `triu` do the same in the files beside this one.",
         instead=WayRound("Apply it to the columns from `k` on, with `k=0`, and fill the others yourself.",
                          "out = x.copy()\n"
                          "out[:, k:] = np.tril(x[:, k:])",
                          "np.tril/long-last")),
    Rule("rot90-gradient", [ROT90], "`k` is odd",
         lambda c: c.k % 2,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/numpy/np_matrix_op.cc:1307",
         why="The head gradient is turned the same way as the input, and should be turned back.",
         instead=WayRound("Flip, then transpose.", "out = np.flip(x, 1).T", "np.rot90/long-last/backward")),
    Rule("transpose-reorder", [TRANSPOSE],
         "the first axis of a float32 or bfloat16 input has 2^32 elements or more, with oneDNN on",
         lambda c: transposes_by_onednn(c) and c.x.shape[0] >= UINT,
         kinds=VALUE, source="src/operator/nn/dnnl/dnnl_transpose.cc:79",
         why="The input goes whole to oneDNN's reorder, which writes only the first n mod 2^32 elements of a column.",
         safe_side=BY_KERNEL, instead=ONEDNN_OFF, tried_on="nd.transpose/column"),
    Rule("transpose-reorder-gradient", [TRANSPOSE],
         "the first axis of a float32 or bfloat16 output has 2^32 elements or more, with oneDNN on",
         lambda c: transposes_by_onednn(c) and first_of_the_transpose(c) >= UINT,
         kinds=VALUE, backward=True, source="src/operator/nn/dnnl/dnnl_transpose.cc:79",
         why="The head gradient is transposed back by the same reorder.",
         safe_side=BY_KERNEL, instead=ONEDNN_OFF, tried_on="nd.transpose/row/backward"),
    Rule("crop-size", [CROP], "the height or the width of the image is 2^31 or more",
         lambda c: max(c.x.shape[2:]) >= INT,
         kinds=ERROR, says=("static_cast<int>(param_.h_w[",), source="src/operator/crop-inl.h:185",
         why="The height and the width are cast to `int`.",
         instead=WayRound("Use `nd.slice_axis`.", "out = nd.slice_axis(x, 2, 1, 2)", "nd.Crop/long-last")),
]  # fmt: skip
