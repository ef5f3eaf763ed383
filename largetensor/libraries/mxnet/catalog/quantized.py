"""Quantized operators. Each int8 tensor comes with its range, and all but the first output are ranges too."""

from collections.abc import Callable
from typing import Any

import numpy as np

from largetensor.cases.batches import N, batched, part
from largetensor.cases.kinds import args, computes, gives
from largetensor.cases.layouts import FIRST_AXIS, MATRICES, VECTOR, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import DIGITS, LOUD, POSITIVE, OneOf, Tensor
from largetensor.oracle.formulas import same

#: Their products fit in a byte.
BYTES = OneOf(range(-11, 12))
#: In this range, a byte stands for its own value.
LIMIT = 127.5
RANGE = (part(1, values=[-LIMIT], dtype="float32"), part(1, values=[LIMIT], dtype="float32"))
VALUES_ONLY = "out = {call}[0]"
CALIBRATED = {"min_calib_range": -LIMIT, "max_calib_range": LIMIT}
IMAGES, ROWS = part(N, 4, 4, 4, values=BYTES, dtype="int8"), part(N, 64, values=BYTES, dtype="int8")


def limits(s: SizedLayout, limit: float = LIMIT) -> list[Tensor]:
    return [s.listed([sign * limit], dtype="float32") for sign in (-1, 1)]


def keeps(op: str, reference: Callable, dtype: str = "int8", **options: Any) -> Record:
    """One tensor and its range, in each layout."""

    def arguments(s: SizedLayout) -> Arguments:
        return args(s.tensor(BYTES), *limits(s, 2**31 - 1 if dtype == "int32" else LIMIT))

    record = gives(op, lambda x, low, high: reference(x), arguments, **options).returning("int8")
    return record.on(*MATRICES).typed(dtype).written_as(VALUES_ONLY)


def layer(op: str, reference: Callable | None, *operands: Any, **options: Any) -> Record:
    return batched(op, reference, *operands, **options).unnamed().typed("int8").written_as(VALUES_ONLY)


def looked_up(s: SizedLayout) -> Arguments:
    return args(s.listed(s.positions), s.tensor(BYTES), *limits(s), input_dim=s.shape[0], output_dim=s.shape[1])


def scaled_by_one(shape: Callable[[SizedLayout], tuple]) -> Callable[[SizedLayout], Arguments]:
    return lambda s: args(s.tensor(BYTES, shape(s)), s.listed([127], dtype="float32"))


def tiles(s: SizedLayout) -> tuple[int, int]:
    """intgemm takes rows in eights and columns in sixty-fours."""
    return -(-s.size // 512) * 8, 64


RECORDS = [
    keeps("nd.contrib.quantize", same, "float32", out_type="int8").unnamed().on(*VECTOR, *MATRICES).both_paths(),
    gives("nd.contrib.quantize_v2", same, lambda s: args(s.tensor(BYTES)), out_type="int8", **CALIBRATED)
        .unnamed().on(*VECTOR, *MATRICES).written_as(VALUES_ONLY).both_paths().returning("int8"),
    keeps("nd.contrib.dequantize", same).on(*VECTOR, *MATRICES).written_as("out = {call}").both_paths()
        .returning("float32"),
    keeps("nd.contrib.requantize", same, "int32", **CALIBRATED).on(*VECTOR, *MATRICES).both_paths(),
    keeps("nd.contrib.quantized_act", lambda x: np.maximum(x, 0), act_type="relu").unnamed(),
    keeps("nd.contrib.quantized_flatten", same),
    keeps("nd.contrib.quantized_reshape", lambda x: np.reshape(x, -1), shape=(-1,)),
    keeps("npx.quantized_reshape", lambda x: np.reshape(x, -1), newshape=(-1,)),
    keeps("nd.contrib.quantized_transpose", np.transpose).on(*MATRICES[1:], "square"),
    keeps("npx.quantized_transpose", np.transpose, axes=(1, 0)).on(*MATRICES[1:], "square"),
    gives("nd.contrib.quantized_embedding", lambda i, weight, *_: weight[i], looked_up, dtype="int8")
        .unnamed().on(*FIRST_AXIS).typed("int8").written_as(VALUES_ONLY),
    layer("nd.contrib.quantized_concat", lambda x, y, *_: np.hstack([x, y]), ROWS, ROWS, *RANGE * 2, output=128,
          num_args=2, dim=1),
    layer("nd.contrib.quantized_elemwise_add", lambda x, y, *_: x + y, ROWS, ROWS, *RANGE * 2, **CALIBRATED),
    layer("nd.contrib.quantized_elemwise_mul", lambda x, y, *_: x * y, ROWS, ROWS, *RANGE * 2, **CALIBRATED),
    layer("nd.contrib.quantized_pooling", lambda x, *_: x.reshape(-1, 4, 2, 2, 2, 2).max((3, 5)), IMAGES, *RANGE,
          kernel=(2, 2), stride=(2, 2)),
    layer("nd.contrib.quantized_fully_connected", lambda x, w, *_: x @ w.T, ROWS,
          part(4, 64, values=DIGITS, dtype="int8"), *RANGE * 2, num_hidden=4, no_bias=True).returning("int32"),
    layer("nd.contrib.quantized_conv", None, IMAGES, part(4, 4, 3, 3, values=DIGITS, dtype="int8"), *RANGE * 2,
          kernel=(3, 3), num_filter=4, no_bias=True).returning("int32"),
    layer("nd.contrib.quantized_batch_norm", None, IMAGES, *[part(4, values=POSITIVE, dtype="float32")] * 4, *RANGE,
          use_global_stats=True, fix_gamma=False, **CALIBRATED),
    computes("nd.contrib.intgemm_maxabsolute", lambda x: np.max(abs(x)), lambda s: args(s.tensor(LOUD)))
        .on(*VECTOR).forward_only(),
    gives("nd.contrib.intgemm_prepare_data", same, scaled_by_one(lambda s: s.shape)).returning("int8"),
    # The order of a prepared weight's bytes depends on the processor, so what is checked is a product with it.
    gives("nd.contrib.intgemm_prepare_weight", lambda w, _: np.sum(w, 1)[None], scaled_by_one(tiles)).written_as(
        "weight = {call}\n"
        "out = nd.contrib.intgemm_fully_connected(nd.ones((1, 64), dtype='int8'), weight, num_hidden=len(x), "
        "no_bias=True, out_type='int32')").returning("int32"),
    gives("nd.contrib.intgemm_take_weight", lambda w, rows: w[rows],
          lambda s: args(s.tensor(BYTES, tiles(s)), s.listed([row + position // 512 * 8
                         for position in s.anchors(s.size) for row in range(8)], dtype="int32"))).typed("int8"),
    batched("nd.contrib.intgemm_fully_connected", None, ROWS, part(8, 64, values=DIGITS, dtype="int8"),
            num_hidden=8, no_bias=True, out_type="int32").unnamed().typed("int8").returning("int32"),
]  # fmt: skip
#: A range means something in one dtype only.
OPERATORS = [record.in_one_dtype() for record in RECORDS]
