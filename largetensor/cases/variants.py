"""The records that are generated from those of the catalogue: other dtypes, ranks 3 to 5, and all gradients at once."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from largetensor.cases.kinds import together
from largetensor.cases.layouts import ANY_RANK, PRODUCTS, RANKS
from largetensor.cases.records import Nature, Record
from largetensor.cases.tensors import BITS, SPARSE, Between, OneOf, Values
from largetensor.model import libraries
from largetensor.oracle.dtypes import is_float
from largetensor.oracle.samples import PerSample

#: Raise this when a rule below changes what a generated case checks.
RULES = 1
#: Many short rows, which is a batch.
_SHORT_ROWS = "long-first-across"
#: Needles settle these along an axis of any length, even in a dtype that cannot count that far.
_SETTLED_BY_NEEDLES = (np.sum, np.max, np.min, np.argmax, np.argmin)
#: A kernel that sees its input as one vector needs no more than these.
_FEW_RANKS = ("rank4-axis1", "rank5-axis0")


def _with_values(record: Record, change: Callable[[Values], Values]) -> Record:
    arguments = record.arguments
    return replace(record, arguments=lambda s: arguments(s.with_values(change)))


def _held_by(dtype: np.dtype, values: Values) -> Values:
    """Without high needles. A dtype of whole numbers gets those that lie in the range."""
    if isinstance(values, OneOf):
        return values
    if is_float(dtype):
        return replace(values, needle=None)
    least, most = (0, 1) if dtype.kind == "b" else (max(-100, np.iinfo(dtype).min), 100)
    low, high = np.clip([math.ceil(values.low), math.floor(values.high)], least, most).tolist()
    return OneOf(range(low, high + 1) or [low])


def _with_low_needles(dtype: np.dtype, is_a_sum: bool, values: Values) -> Values:
    assert values.needle
    height = math.copysign(8, values.needle(2))
    return SPARSE if is_a_sum else replace(_held_by(dtype, values), needle=lambda length: height)


def _as_a_batch(record: Record) -> str | None:
    """A layout in which the operator treats each row, or each element, by itself."""
    if record.nature is Nature.ELEMENTWISE or record.rounding_decides or isinstance(record.reference, PerSample):
        return record.layouts[0]
    return _SHORT_ROWS if _SHORT_ROWS in record.layouts else None


def _narrowed(record: Record, dtype: np.dtype) -> Iterator[Record]:
    """How an operator rounds, promotes and overflows there is the library's choice, so it is asked if it can be."""
    plain, layout = _with_values(record, lambda values: _held_by(dtype, values)), _as_a_batch(record)
    if layout and not (record.nature is Nature.ELEMENTWISE and is_float(dtype) and not record.rounding_decides):
        kind = type(record.reference) if isinstance(record.reference, PerSample) else PerSample
        yield replace(plain, reference=kind(None)).on(layout)
    else:
        yield plain.on(record.layouts[0])
    if record.reference in _SETTLED_BY_NEEDLES and "vector" in record.layouts and dtype.kind in "if":
        yield _with_values(record, lambda v: _with_low_needles(dtype, record.reference is np.sum, v)).on("vector")


def _in_dtype(record: Record, name: str) -> Iterator[Record]:
    dtype, first = np.dtype(name), record.layouts[0]
    record = replace(
        record, dtypes=(name,), differentiable=False, has_onednn_path=False, origin=record, is_retyped=True
    )
    if record.nature is Nature.DRAW:
        yield replace(record, options=record.options | {"dtype": name}).on(first)
    elif record.nature is Nature.MOVE and name == "bool":
        yield _with_values(record, lambda values: BITS if isinstance(values, Between) else values).on(first)
    elif record.nature is Nature.MOVE or name in ("float32", "float64"):
        yield record.on(first)
    else:
        yield from _narrowed(record, dtype)


def _takes_one_dtype(record: Record) -> bool:
    """Not so an operator that has no say in its dtype, or that mixes two by design."""
    given, own = record.specimen(record.layouts[0]), record.dtypes[0]
    data = {str(tensor.dtype) for tensor in given.tensors.values() if not tensor.constant}
    data = data or {str(tensor.dtype) for tensor in given.tensors.values()} & {own}
    return data == {own} or (not data and (given.keywords.get("dtype") == own or record.nature is Nature.DRAW))


def in_other_dtypes(records: Iterable[Record]) -> Iterator[Record]:
    """Of each operator's first record, and of each whose options name another mode, such as `act_type="tanh"`."""
    records, seen = list(records), set()
    for record in records:
        key = (record.op, *(value for value in record.options.values() if isinstance(value, str)))
        names = libraries.current().dtypes if record.other_dtypes is None else record.other_dtypes
        if key not in seen and names and _takes_one_dtype(record):
            seen.add(key)
            yield from (each for name in names if name != record.dtypes[0] for each in _in_dtype(record, name))


def in_higher_ranks(records: Iterable[Record]) -> Iterator[Record]:
    """Of each operator's first record that holds at any rank. The gradients, and oneDNN off, get two layouts."""
    seen = set()
    for record in records:
        is_flat = record.nature is Nature.ELEMENTWISE
        if record.op not in seen and (ANY_RANK in record.layouts or (is_flat and record.has_onednn_path)):
            seen.add(record.op)
            yield replace(record, origin=record).on(*PRODUCTS)
            forward = replace(record, origin=record, differentiable=False, has_onednn_path=False)
            yield forward.on(*(_FEW_RANKS if is_flat else RANKS))


def with_all_gradients(records: Iterable[Record]) -> Iterator[Record]:
    """Of each operator's first record that has several. Training wants them all, and the other cases only one."""
    seen = set()
    for record in records:
        if record.op not in seen and record.differentiable and not record.together:
            joint = together(replace(record, origin=record), record.layouts[0])
            if len(joint.together) > 1:
                seen.add(record.op)
                yield joint
