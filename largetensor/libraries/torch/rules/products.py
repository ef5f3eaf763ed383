"""Products of matrices: sums that stop growing, and kernels whose lengths are an `int`."""

import math
import re
from typing import NamedTuple

from largetensor.libraries.torch.rules.operators import function, functional
from largetensor.libraries.torch.rules.sums import (
    BY_THE_VALUES,
    MATMUL,
    NATIVE,
    accumulator,
    in_float64,
    is_a_dot,
    is_too_long,
    long_sum,
)
from largetensor.rules.calls import Call, Input
from largetensor.rules.rule import ERROR, INT, STRAY, Rule, WayRound

LINEAR = functional("linear(input, weight, bias)", modules=["Linear"])
PRODUCTS = [
    MATMUL,
    *(function(f"{name}(input, other)", methods=[name]) for name in ("mm", "bmm", "mv")),
    *(function(f"{name}(bias, input, other)", methods=[name, f"{name}_"]) for name in ("addmm", "baddbmm", "addmv")),
    LINEAR,
]
EINSUM = function("einsum(equation, *operands)")
TENSORDOT = function("tensordot(input, other, dims=2)")
EVERY_PRODUCT = [*PRODUCTS, EINSUM, TENSORDOT]


class Sides(NamedTuple):
    """Of the product of two matrices that the kernel is given. In a stack, that is one of many."""

    rows: int
    inner: int
    columns: int


def second_factor(c: Call) -> Input:
    return c.weight if c.op == LINEAR.name else c.other


def sides_in_einsum(c: Call) -> Sides:
    """Its first operand counts as one factor, and the others as the second."""
    given, arrow, result = c.equation.replace(" ", "").partition("->")
    lengths: dict[str, int] = {}
    for labels, operand in zip(given.split(","), c.operands, strict=True):
        first, _, last = labels.partition("...")
        lengths |= dict(zip(first, operand.shape, strict=False))
        lengths |= dict(zip(last[::-1], operand.shape[::-1], strict=False))
    shared = {label for label in re.findall(r"\w", given) if given.count(label) > 1}
    inner = math.prod(lengths[label] for label in shared if not (arrow and label in result))
    common = max(1, math.prod(lengths[label] for label in shared))
    others = max((operand.size for operand in c.operands[1:]), default=0)
    return Sides(c.operands[0].size // common, inner, others // common)


def sides(c: Call) -> Sides:
    if c.op == EINSUM.name:
        return sides_in_einsum(c)
    first, second = c.input, second_factor(c)
    if c.op == TENSORDOT.name:
        axes = range(-c.dims, 0) if isinstance(c.dims, int) else c.dims[0]
        inner, sizes = math.prod(first.shape[axis] for axis in axes), [first.size, second.size]
    else:
        are_stacks = min(first.ndim, second.ndim) > 2  # a stack times one matrix is folded into one product
        inner = first.shape[-1]
        sizes = [math.prod(each.shape[-2:]) if are_stacks else each.size for each in (first, second)]
    return Sides(sizes[0] // max(1, inner), inner, sizes[1] // max(1, inner))


def shared_by(c: Call) -> int:
    """The terms of each element of a factor's gradient, if that is wanted."""
    rows, _, columns = sides(c)
    return max(rows * second_factor(c).wants_gradient, columns * c.input.wants_gradient)


def has_too_many_integers(c: Call) -> bool:
    if c.x.dtype != "int64" or c.op in ("torch.mv", "torch.addmv") or is_a_dot(c):
        return False
    rows, inner, columns = sides(c)
    return max(rows * inner, inner * columns, rows * columns) >= INT


def has_too_long_a_side(c: Call) -> bool:
    if c.x.dtype not in ("float16", "bfloat16") or is_a_dot(c):
        return False
    rows, inner, columns = sides(c)
    return min(rows, columns) == 1 and max(rows, inner, columns) >= INT


def is_too_long_for_onednn(c: Call) -> bool:
    if not c.onednn or c.x.dtype != "bfloat16":
        return False
    rows, _, columns = sides(c)
    return rows >= INT and columns > 1


RULES = [
    long_sum("product-total", EVERY_PRODUCT,
             "the axis that a product of matrices adds up has more than 2^22 elements, not in float64",
             lambda c: not is_a_dot(c) and is_too_long(sides(c).inner, accumulator(c)),
             source=NATIVE + "CPUBlas.cpp, gemm", why="BLAS adds in float32.",
             safe_side=f"{BY_THE_VALUES} A product with more than a few rows and columns is made in blocks, which puts "
                       "it off further.",
             instead=in_float64("torch.mm/ordinary/long-last", "(x.double() @ y.double())"),
             tried_on="torch.mm/ordinary/long-last"),
    long_sum("product-gradient-total", PRODUCTS,
             "one factor has more than 2^22 rows or columns, not in float64, and the other's gradient is wanted",
             lambda c: is_too_long(shared_by(c), accumulator(c)), backward=True,
             source=NATIVE + "CPUBlas.cpp, gemm", why="That gradient is a product over all of them, in float32.",
             safe_side=f"{BY_THE_VALUES} A wide layer's product is made in blocks, which puts it off further.",
             instead=in_float64("torch.nn.functional.linear/ordinary-shared/long-first/backward-y",
                                "torch.nn.functional.linear(x.double(), y.double(), z.double())")),
    Rule("integer-product", EVERY_PRODUCT,
         "one of the two matrices, or their product, has 2^31 elements or more of int64", has_too_many_integers,
         kinds=STRAY, source=NATIVE + "CPUBlas.cpp, gemm for int64_t",
         why="Such a product goes to FBGEMM, whose lengths and offsets are an `int`. With a negative length it "
             "writes nothing, and the result is whatever lay in its memory.",
         instead=WayRound("Multiply in parts, each with fewer than 2^31 elements.",
                          "out = x.new_empty(len(x), y.shape[1])\n"
                          "for part, rows in zip(x.split(2**20), out.split(2**20)):\n"
                          "    torch.mm(part, y, out=rows)", "torch.mm/long-first-across/int64"),
         tried_on="torch.mm/long-first-across/int64"),
    Rule("half-product", EVERY_PRODUCT,
         "a matrix of float16 or bfloat16 has a side of 2^31 or more, and is multiplied by a vector, or by one row or "
         "column", has_too_long_a_side,
         kinds=STRAY, source=NATIVE + "BlasKernel.cpp, gemv_use_fast_path",
         why="The quick kernel for these dtypes takes its lengths as an `int`, and nothing checks that they fit. With "
             "a negative number of rows it writes nothing, and the result is whatever lay in its memory.",
         safe_side="That kernel is used only if the axis that is added up is contiguous, and no bias is added. With "
                   "AVX-512, bfloat16 goes to oneDNN, which is right.",
         instead=WayRound("Multiply in parts, each with sides under 2^31.",
                          "out = torch.cat([part @ y for part in x.split(2**26)])",
                          "torch.mv/long-first-across/float16"),
         tried_on="torch.mv/long-first-across/float16"),
    Rule("bfloat16-product", EVERY_PRODUCT,
         "a matrix of bfloat16 has 2^31 rows or more, and is multiplied by another matrix, with oneDNN on",
         is_too_long_for_onednn,
         kinds=ERROR, says=("could not construct a memory descriptor",), instructions="AVX512",
         source=NATIVE + "mkldnn/Matmul.cpp, mkldnn_matmul",
         why="With AVX-512 such a product goes to oneDNN, which refuses to describe the matrix.",
         safe_side="Without AVX-512, PyTorch multiplies bfloat16 itself.",
         instead=WayRound("Multiply in parts, each with fewer than 2^31 rows.",
                          "out = x.new_empty(len(x), y.shape[1])\n"
                          "for part, rows in zip(x.split(2**26), out.split(2**26)):\n"
                          "    torch.mm(part, y, out=rows)", "torch.mm/long-first-across/bfloat16"),
         tried_on="torch.mm/long-first-across/bfloat16"),
]  # fmt: skip
