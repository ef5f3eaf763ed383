"""Gradients of what many elements share: a broadcast operand, a row of a table, a filter, a bias."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.batches import N, batched, part, weights
from largetensor.cases.kinds import args
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.ordinary import adds_up, in_both_floats, in_float16, ordinary, summing
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import BITS, Ordinary
from largetensor.libraries.mxnet.catalog import arithmetic, comparison, exponential, shape, trigonometry
from largetensor.libraries.mxnet.catalog.indexing import GLUON_EMBEDDING
from largetensor.libraries.mxnet.catalog.recurrent import GATES, STATE
from largetensor.oracle.formulas import Array, spread

#: Never equal to a value of the other operand, and with many of those on either side.
MIDDLE = Ordinary(0.3, 0.8)
SMALL = Ordinary(0, 0.125)
#: These also get fifty columns, and float16.
COMMON = ("NDArray.__add__", "NDArray.__mul__", "np.add", "np.multiply")


def broadcasts(records: list[Record]) -> list[Record]:
    """The gradient of the second operand, for each binary operator of a family that has one."""

    def of(record: Record) -> list[Record]:
        summed = replace(record, arguments=lambda s: args(s.x, s.tensor(MIDDLE, s.resized(1))), has_onednn_path=False)
        summed = ordinary(summed, "long-first").gradients_of("y")
        return in_both_floats(summed.on("long-first", "tall")) if record.op in COMMON else [summed]

    return [each for record in records if record.mode == "broadcast" and record.differentiable for each in of(record)]


def repeats(records: list[Record]) -> list[Record]:
    """The gradient of one row that is copied all along the axis."""
    copying = [record for record in records if "broadcast" in record.op or record.mode == "count"]
    summed = [ordinary(record, "long-first").gradients_of("x") for record in copying]
    return [*summed, *(in_float16(record) for record in summed if record.op.startswith("nd."))]


def from_two_rows(op: str, arguments: Callable[[Any, Any], Arguments], table: str, **options: Any) -> Record:
    """A table of two rows, each of which is looked up half of the time."""

    def looked_up(s: SizedLayout) -> Arguments:
        rows = s.listed([0, 1], s.shape[:1])
        return arguments(rows, s.shaped((s.length // 2,)).tensor(shape=(2, 2)))

    def reference(x: Array, y: Array = None, weight: Array = None) -> Array:
        return weight[x] if y is None else x[np.reshape(y, -1)]

    return adds_up(op, reference, looked_up, "long-first", **options).gradients_of(table)


def embeds(op: str) -> Record:
    def arguments(rows: Any, table: Any) -> Arguments:
        return args(rows, weight=table, input_dim=2, output_dim=2, dtype=str(table.dtype))

    return from_two_rows(op, arguments, "weight")


def learns(record: Record, *names: str, each: int, axis: int = 0) -> Record:
    """The gradients of a batch's weights. A sample adds `each` terms, and the batch is this `axis` of the data."""
    counted = summing(ordinary(record), lambda given: each * given.tensors["x"].shape[axis])
    return counted.gradients_of(*names)


def convolves(op: str) -> Record:
    record = batched(op, None, part(N, 2, 4, 4), weight=weights(2, 2, 3, 3), bias=weights(2),
                     kernel=(3, 3), pad=(1, 1), num_filter=2, no_bias=False)  # fmt: skip
    return learns(record.unnamed(), "weight", "bias", each=16).both_paths()


def recurs(mode: str, gates: int) -> Record:
    states = [part(1, N, STATE, constant=True)] * (2 if mode == "lstm" else 1)
    record = batched("nd.RNN", None, part(2, N, 4), weights(gates * STATE * (4 + STATE + 2), values=SMALL), *states,
                     mode=mode, state_size=STATE, num_layers=1)  # fmt: skip
    return learns(record, "y", each=2, axis=1)


def sloped(s: SizedLayout) -> Arguments:
    return args(s.tensor(Ordinary(-1, 0)), gamma=s.tensor(shape=s.shape[1:]))


def chosen(s: SizedLayout) -> Arguments:
    return args(s.tensor(BITS, dtype="bool").as_constant(), s.x, s.tensor(shape=s.resized(1)))


RECORDS = {
    "arithmetic": [
        *broadcasts(arithmetic.OPERATORS),
        adds_up("np.polyval", lambda p, x: (p[0] * x + p[1]) * x + p[2], lambda s: args(s.tensor(shape=(3,)), s.x),
                "vector").gradients_of("x"),
    ],
    "comparison": [
        *broadcasts(comparison.OPERATORS),
        adds_up("np.where", lambda c, x, y: np.where(c, x, y), chosen, "long-first").gradients_of("z"),
    ],
    "trigonometry": broadcasts(trigonometry.OPERATORS),
    "exponential": broadcasts(exponential.OPERATORS),
    "shape": repeats(shape.OPERATORS),
    "indexing": [
        *in_both_floats(embeds("nd.Embedding")),
        embeds("gluon.nn.Embedding").written_as(GLUON_EMBEDDING),
        *(each for op in ("nd.take", "np.take")
          for each in in_both_floats(from_two_rows(op, lambda rows, table: args(table, rows), "x", axis=0))),
        *in_both_floats(from_two_rows("nd.gather_nd", lambda rows, table: args(table, rows.reshape(1, -1)), "x")),
        from_two_rows("np.ndarray.__getitem__", lambda rows, table: args(table, rows), "x"),
    ],
    "activation": in_both_floats(
        adds_up("nd.LeakyReLU", lambda x, gamma: x * spread(gamma, 1, 2), sloped, "long-first", "tall",
                act_type="prelu").gradients_of("gamma")),
    "convolution": [convolves("nd.Convolution"), convolves("nd.Deconvolution")],
    "recurrent": [recurs(mode, gates) for mode, gates in GATES.items()],
}  # fmt: skip
