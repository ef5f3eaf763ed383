"""The kinds of record. A kind settles the layouts, the inputs, the dtypes and the tolerance."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.layouts import AXES, MATRICES, SHAPES, VECTOR, SizedLayout
from largetensor.cases.records import Arguments, Nature, Record, require_a_name
from largetensor.cases.tensors import FLOATS, LOUD, POSITIVE, SIGNED, Values
from largetensor.oracle.algebra import apply
from largetensor.oracle.chance import Drawn
from largetensor.oracle.expectations import ACCUMULATED, DOUBLE, ELEMENTWISE, EXACT
from largetensor.oracle.folded import Folded, Shape
from largetensor.oracle.samples import PerSample

Builder = Callable[[SizedLayout], Arguments]
Operand = Values | float

args = Arguments


def _record(op: str, reference: Any, builder: Builder, layouts: tuple, options: dict, **rest: Any) -> Record:
    """The options name the mode: text by its value, a flag by its name, a number not at all."""
    require_a_name(op)
    words = [value for value in options.values() if isinstance(value, str)]
    words += [name if value else f"no-{name}" for name, value in options.items() if isinstance(value, bool)]
    return Record(op, reference, builder, layouts, options, mode="-".join(words), **rest)


def _gives_truth(reference: Callable, operands: tuple[Operand, ...]) -> bool:
    """NumPy's interface then returns bool, where the older one returns numbers."""
    with np.errstate(all="ignore"):
        return np.asarray(reference(*[np.ones(1)] * max(1, len(operands)))).dtype == bool


def elementwise(op: str, reference: Callable, *operands: Operand, **options: Any) -> Record:
    """Each output element is `reference` of the operands' elements at the same place.

    An operand is a number, or a range of values such as `Between(0, 1)`; the default is one tensor between -1 and 1.
    `options` go to the operator alone. The gradient is checked against the slope of `reference`.
    """

    def arguments(s: SizedLayout) -> Arguments:
        return args(*(s.tensor(each) if isinstance(each, Values) else each for each in operands or [SIGNED]))

    record = _record(op, lambda *xs: apply(reference, *xs), arguments, VECTOR, options, tolerance=ELEMENTWISE)
    record = replace(record, nature=Nature.ELEMENTWISE)
    return record.returning("bool") if op.startswith("np.") and _gives_truth(reference, operands) else record


def stepwise(op: str, reference: Callable, *operands: Operand, **options: Any) -> Record:
    """Elementwise, with an exact answer and no gradient: rounding, comparisons, logic."""
    return replace(elementwise(op, reference, *operands, **options), tolerance=EXACT, differentiable=False)


def in_place(record: Record) -> Record:
    """The same, but the answer replaces the first operand."""

    def arguments(s: SizedLayout) -> Arguments:
        given = record.arguments(s)
        return args(given.positional[0].as_written(), *given.positional[1:], **given.keywords)

    return replace(record, arguments=arguments, differentiable=False)


def broadcast(record: Record) -> Record:
    """The same binary operator, with a second operand whose axis has length 1."""

    def arguments(s: SizedLayout) -> Arguments:
        x, y = record.arguments(s).positional
        return args(x, replace(y, shape=s.resized(1)))

    summed = ("y",) if record.tolerance else ()
    return replace(record, arguments=arguments, layouts=AXES, mode="broadcast", summed=summed).in_any_rank()


def unequal(record: Record) -> list[Record]:
    """The same binary operator on a column and a row, and with a first operand of lower rank than the second."""

    def shaped(mode: str, shapes: Callable[[int, int], list[Shape]], layout: str) -> Record:
        def arguments(s: SizedLayout) -> Arguments:
            operands = zip(record.arguments(s).positional, shapes(*s.shape), strict=True)
            return args(*(replace(operand, shape=shape) for operand, shape in operands))

        return replace(record, arguments=arguments, mode=mode).on(layout)

    outer = shaped("outer", lambda rows, columns: [(rows, 1), (1, columns)], "square")
    lower = shaped("lower-rank", lambda rows, columns: [(columns,), (rows, columns)], "long-first")
    return [replace(outer, summed=("x", "y")), replace(lower, summed=("x",))]


def together(record: Record, layout: str) -> Record:
    """The same call with all its gradients wanted at once, as in training. A kernel may then take another way."""
    names = [name for name, tensor in record.specimen(layout).tensors.items() if not tensor.constant]
    return record.named(f"{record.mode}-together".strip("-")).on(layout).gradients_of(*names)


def at_the_end(record: Record, layout: str) -> Record:
    """The same call at the last position, which a kernel gets wrong if it passes positions through a float32."""
    last = replace(record, arguments=lambda s: record.arguments(s.to_the_very_end()))
    return last.named(f"{record.mode}-last".strip("-")).on(layout).forward_only()


def as_an_index(record: Record) -> Record:
    """For positions that come as floats. They are cast, as their user would, so that a rounded one is wrong."""
    return record.written_as("out = {call}.astype('int64')").returning("int64").in_one_dtype()


def binary(record: Record, right: float | None = None, left: float | None = None) -> list[Record]:
    """A binary operator on two tensors, with a number on the `right` or on the `left`, and broadcasting."""

    def with_number(mode: str, place: Callable[[Arguments], Arguments]) -> Record:
        return replace(record, arguments=lambda s: place(record.arguments(s)), mode=mode, has_onednn_path=False)

    records = [record]
    if right is not None:
        records.append(with_number("scalar", lambda given: args(given.positional[0], right)))
    if left is not None:
        records.append(with_number("reflected", lambda given: args(left, given.positional[1])))
    return [*records, broadcast(record)]


def in_np(record: Record) -> Record:
    """The `mx.np` operator of the same name, which has a kernel of its own."""
    return record.spelt(record.op.replace("nd.", "np.", 1))


def along(s: SizedLayout) -> Arguments:
    return args(s.x, axis=s.axis)


def whole(s: SizedLayout) -> Arguments:
    return args(s.x)


def moves(op: str, reference: Callable, arguments: Builder = along, **options: Any) -> Record:
    """The output holds elements of the inputs, unchanged, so int8 will do where float32 does not fit."""
    return _record(
        op, reference, arguments, AXES, options, dtypes=("float32", "int8"), nature=Nature.MOVE
    ).in_any_rank()


def rearranges(op: str, reference: Callable, arguments: Builder = whole, **options: Any) -> Record:
    """A move that has no axis to work along."""
    return moves(op, reference, arguments, **options).on(*SHAPES).in_any_rank()


def computes(op: str, reference: Callable | PerSample, arguments: Builder, **options: Any) -> Record:
    """Each output element is worked out from many input elements."""
    return _record(op, reference, arguments, AXES, options, tolerance=ACCUMULATED).in_any_rank()


def reduces(op: str, reference: Callable, values: Values = LOUD, **options: Any) -> Record:
    """Works along one axis, on values whose needles past each limit decide the answer."""
    return computes(op, reference, lambda s: args(s.tensor(values), axis=s.axis), **options)


def evenly(record: Record, values: Values = POSITIVE) -> Record:
    """The same long reduction with no needle, in float64, so that every element counts and rounding does not."""

    def arguments(s: SizedLayout) -> Arguments:
        return record.arguments(s.without_needles(values))

    mode = f"{record.mode}-every".strip("-")
    even = replace(record, arguments=arguments, mode=mode, has_onednn_path=False, tolerance=DOUBLE)
    return even.typed("float64").forward_only().on(_longest(record))


def evenly_in_rows(record: Record) -> Record:
    """The same, in rows of 2^16 too: BLAS refuses a longer one."""
    return evenly(record).on("square", _longest(record))


def exactly(record: Record) -> Record:
    """The same long sum in its own dtype, of values that cancel, so that no partial sum is ever rounded."""

    def arguments(s: SizedLayout) -> Arguments:
        return record.arguments(s.without_needles(SIGNED))

    mode = f"{record.mode}-exact".strip("-")
    return replace(record, arguments=arguments, mode=mode, tolerance=ELEMENTWISE).forward_only().on(_longest(record))


def _longest(record: Record) -> str:
    return next(layout for layout in ("long-last", "vector", "long-first") if layout in record.layouts)


def over_all(record: Record) -> Record:
    """The same reduction with no axis given."""
    return replace(record, arguments=lambda s: args(*record.arguments(s).positional), mode="all").on("long-last")


def finds(op: str, reference: Callable, values: Values = LOUD, **options: Any) -> Record:
    """A reduction that gives a position."""
    return replace(reduces(op, reference, values, **options), tolerance=EXACT, differentiable=False)


def filled(shape: Shape, value: float) -> Folded:
    return np.broadcast_to(Folded.of(value), shape)  # type: ignore[call-overload]


def creates(op: str, value: float, **options: Any) -> Record:
    """Makes a tensor of a given shape that holds `value` throughout."""
    return moves(op, lambda shape: filled(shape, value), lambda s: args(s.shape, dtype=s.dtype), **options).on(
        *VECTOR, *MATRICES
    )


def gives(op: str, reference: Callable, arguments: Builder, **options: Any) -> Record:
    """Has an exact or a statistical answer, no gradient, and no axis."""
    return _record(op, reference, arguments, VECTOR, options, differentiable=False)


def draws(op: str, law: Any, **options: Any) -> Record:
    """Makes a tensor of independent draws from a frozen SciPy distribution."""
    record = gives(op, lambda shape: Drawn(shape, law), lambda s: args(shape=s.shape), **options)
    record = replace(record, nature=Nature.DRAW).on(*VECTOR, "square")
    return record if hasattr(law.dist, "pmf") else record.otherwise_in(*FLOATS)
