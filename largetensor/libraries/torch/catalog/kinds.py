"""The kinds of record that PyTorch's tables add to those of `cases/kinds.py`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.kinds import args, computes, moves
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.problem import signature_of
from largetensor.cases.records import Arguments, Nature, Record
from largetensor.cases.tensors import LOUD, Tensor, Values
from largetensor.oracle.expectations import EXACT
from largetensor.oracle.formulas import Array, cut
from largetensor.oracle.samples import PerSample

F = "torch.nn.functional."
Table = list[Record]


def along_dim(s: SizedLayout) -> Arguments:
    return args(s.x, s.axis)


def reduces(op: str, reference: Callable, values: Values = LOUD, **options: Any) -> Record:
    """`op(x, dim)`, on values whose needles past each limit decide the answer."""
    return computes(op, reference, lambda s: args(s.tensor(values), s.axis), **options)


def with_keyword(record: Record) -> Record:
    """For an operator whose second argument is not `dim`."""
    by_position: Any = record.reference

    def arguments(s: SizedLayout) -> Arguments:
        *tensors, dim = record.arguments(s).positional
        return args(*tensors, dim=dim)

    def reference(*tensors: Array, dim: int) -> Array:
        return by_position(*tensors, dim)

    return replace(record, arguments=arguments, reference=reference)


def over_all(record: Record) -> Record:
    """The same reduction with no `dim`."""

    def arguments(s: SizedLayout) -> Arguments:
        return args(record.arguments(s).positional[0])

    return replace(record, arguments=arguments, mode="all").on("vector", "square")


def finds(op: str, reference: Callable, values: Values = LOUD) -> Record:
    """A reduction that gives a position."""
    return reduces(op, reference, values).within(EXACT).forward_only().returning("int64")


def shifts(
    op: str, reference: Callable, arguments: Callable[[SizedLayout], Arguments] = along_dim, **options: Any
) -> Record:
    """A move along `dim`."""
    return moves(op, reference, arguments, **options)


def _on_a_view(record: Record, mode: str, stored: Callable[[Tensor], Tensor], method: str, seen: Callable) -> Record:
    """The first input lies in memory as `stored` has it. `method` gives the view of that, and `seen` does in NumPy."""

    def arguments(s: SizedLayout) -> Arguments:
        given = record.arguments(s)
        return Arguments(stored(given.positional[0]), *given.positional[1:], **given.keywords)

    def of_the_view(function: Callable) -> Callable:
        def reference(x: Array, *others: Any, **keywords: Any) -> Any:
            return function(seen(x), *others, **keywords)

        reference.__signature__ = signature_of(function)  # type: ignore[attr-defined]
        return reference

    if isinstance(own := record.reference, PerSample):
        own = replace(own, function=own.function and of_the_view(own.function))
    changed = replace(record, arguments=arguments, reference=own if isinstance(own, PerSample) else of_the_view(own))
    changed = replace(changed, differentiable=record.differentiable and not record.gradient).on(*record.listed_layouts)
    return changed.named(f"{record.mode}-{mode}".strip("-")).written_as(f"x = x.{method}\n{record.template}")


def _permuted(record: Record, mode: str, order: tuple[int, ...]) -> Record:
    """The view's axes are those of `order` in memory."""
    back = np.argsort(order).tolist()

    def stored(x: Tensor) -> Tensor:
        shape = tuple(x.shape[axis] for axis in back)
        spots = ([np.unravel_index(spot, x.shape)[axis] for axis in back] for spot in x.needles)
        needles = zip((int(np.ravel_multi_index(spot, shape)) for spot in spots), x.needles.values(), strict=True)
        return replace(x, shape=shape, needles=dict(needles))

    return _on_a_view(record, mode, stored, f"permute{order}", lambda x: np.transpose(x, order))


def channels_last(record: Record) -> Record:
    rank = len(record.specimen(record.layouts[0]).positional[0].shape)
    return _permuted(record, "channels-last", (0, rank - 1, *range(1, rank - 1)))


def transposed(record: Record) -> Record:
    return _permuted(record, "transposed", (1, 0)).on(*(name for name in record.layouts if name.startswith("square")))


def strided(record: Record) -> Record:
    """The first input is every second element of a tensor twice its size."""

    def stored(x: Tensor) -> Tensor:
        pattern = np.stack([x.pattern, np.roll(x.pattern, 1)], 1).ravel()
        needles = {2 * spot: height for spot, height in x.needles.items()}
        return replace(x, shape=(*x.shape, 2), pattern=pattern, needles=needles)

    on_a_view = _on_a_view(record, "strided", stored, "select(-1, 0)", lambda x: cut(x, x.ndim - 1, 0))
    return on_a_view.on("vector" if "vector" in record.layouts else record.layouts[0])


def and_not_contiguous(records: Iterable[Record]) -> Table:
    """Each operator's first record also gets a first input with gaps in it, and one that is transposed."""
    table, firsts = list(records), dict[str, Record]()
    for record in table:
        firsts.setdefault(record.op, record)
    for record in firsts.values():
        x = next(iter(record.specimen(record.layouts[0]).positional), None)
        if isinstance(x, Tensor) and not x.written:
            plain = replace(record, differentiable=False, has_onednn_path=False)
            table += [strided(plain)]
            # No other shape is a view of a transposed matrix.
            may_transpose = record.nature is not Nature.ELEMENTWISE and ".view" not in record.op
            table += [transposed(plain)] if len(x.shape) == 2 and may_transpose else []
    return table
