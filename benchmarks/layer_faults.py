"""Faults for networks.py to plant. A worker runs this text, and then a call of one of its functions.

Each shows only past 2^31 elements or bytes, so short copies and controls stay right.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mxnet
import numpy as np

from largetensor.libraries.mxnet.adapter import view

Array = Any
_FAR, _FAR_IN_BYTES = 2**31, 2**29


def _wrap(owner: Any, name: str, wrapper: Callable) -> None:
    real = getattr(owner, name)
    setattr(owner, name, lambda *inputs, **options: wrapper(real, *inputs, **options))


def _spoil(array: Array) -> Array:
    if array.size > _FAR + 12345:
        view(array).reshape(-1)[_FAR + 12345] += 1
    return array


def _after_backward(op: str, number: int, fault: Callable[[Array], object]) -> None:
    """`fault` gets the gradient of one of the operator's inputs."""
    last: list[Array] = []

    def forward(real: Callable, *inputs: Array, **options: Any) -> Array:
        last[:] = inputs
        return real(*inputs, **options)

    def backward(real: Callable, *arguments: Any, **options: Any) -> None:
        real(*arguments, **options)
        fault(last[number].grad)

    _wrap(mxnet.nd, op, forward)
    _wrap(mxnet.autograd, "backward", backward)


def one_output_element(op: str) -> None:
    _wrap(mxnet.nd, op, lambda real, *inputs, **options: _spoil(real(*inputs, **options)))


def one_gradient_element(op: str) -> None:
    _after_backward(op, 0, _spoil)


def row_offset_wraps(op: str) -> None:
    def forward(real: Callable, ids: Array, table: Array, **options: Any) -> Array:
        return real(ids % (_FAR // table.shape[1]), table, **options)

    _wrap(mxnet.nd, op, forward)


def far_rows_get_no_gradient(op: str) -> None:
    def fault(gradient: Array) -> None:
        is_near = np.asarray(view(gradient.indices) * gradient.shape[1] < _FAR, np.float32)
        gradient[:] = mxnet.nd.sparse.row_sparse_array(
            (view(gradient.data) * is_near[:, None], view(gradient.indices)), gradient.shape
        )

    _after_backward(op, 1, fault)


def last_sample_gives_no_gradient(_: str) -> None:
    """One sample in 700 is too little for a sum of ordinary values to show."""

    def without_it(real: Callable, *arguments: Any, **options: Any) -> Any:
        (head,) = arguments[-1]
        if head.size > _FAR_IN_BYTES:
            view(head)[-1] = 0
        return real(*arguments, **options)

    _wrap(mxnet.autograd, "backward", without_it)
