"""The kinds of record that users write, beside `elementwise`. Keywords go to the operator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from largetensor.cases import batches, kinds
from largetensor.cases.records import Record
from largetensor.cases.tensors import SIGNED, Between
from largetensor.model.errors import BadParameters


def along_axis(op: str, reference: Callable, values: Between = SIGNED, **options: Any) -> Record:
    """`op(x, axis=axis)` equals `reference(x, axis)`, in every layout and along each axis."""
    return kinds.reduces(op, reference, values, **options)


def reduction(op: str, reference: Callable, **options: Any) -> Record:
    """The same for an operator that combines the whole axis. Needles past each limit decide its answer."""
    return kinds.reduces(op, reference, **options)


def batch(op: str, reference: Callable, *shapes: tuple[int, ...], values: Between = SIGNED, **options: Any) -> Record:
    """Each input is a long batch of samples of one of the `shapes`. `reference` gets a short one, as NumPy arrays."""
    if not shapes or not all(isinstance(shape, tuple) and min(shape, default=1) > 0 for shape in shapes):
        raise BadParameters(f"batch({op!r}, ...) needs the shape of one sample of each input, such as (8, 8)")
    parts = (batches.part(batches.N, *shape, values=values) for shape in shapes)
    return batches.batched(op, reference, *parts, **options)
