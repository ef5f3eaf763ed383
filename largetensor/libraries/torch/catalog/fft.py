"""Fourier transforms: of a long batch of short signals, and of one long signal. A complex number is read as a pair."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import fft

from largetensor.cases.batches import N, batched, part
from largetensor.cases.kinds import args, computes, moves
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import ZEROS
from largetensor.libraries.torch.catalog.kinds import and_not_contiguous
from largetensor.oracle.expectations import ELEMENTWISE, Formula

_ONE_AXIS = ("fft", "rfft", "ifft", "irfft", "hfft", "ihfft")


def as_pairs(transform: Callable) -> Callable:
    def reference(x: np.ndarray) -> np.ndarray:
        answer = transform(x)
        return np.stack([answer.real, answer.imag], -1) if np.iscomplexobj(answer) else answer

    return reference


def of_a_batch(name: str, *sample: int, **options: Any) -> Record:
    transform = name.replace("fftn", "fft2")
    reference = as_pairs(lambda x: getattr(fft, transform)(x))
    return batched(f"torch.fft.{name}", reference, part(N, *sample), **options).otherwise_in("float64")


def last_alone(s: SizedLayout) -> Arguments:
    return args(replace(s.tensor(ZEROS), needles={s.size - 1: 1}))


def of_one_signal(name: str, count: Callable[[int], int]) -> Record:
    """Only its last element is set, so the answer goes once round the unit circle."""

    def reference(x: np.ndarray) -> Formula:
        return Formula((count(x.size), 2), lambda i: np.cos(2 * np.pi * (i // 2 / x.size - i % 2 / 4)), typical=1)

    record = computes(f"torch.fft.{name}", reference, last_alone).within(ELEMENTWISE)
    return record.named("signal").on("vector").forward_only()


OPERATORS = and_not_contiguous([
    *(of_a_batch(name, 16) for name in _ONE_AXIS),
    *(of_a_batch(f"{name}2", 4, 8) for name in _ONE_AXIS),
    *(of_a_batch(f"{name}n", 4, 8, dim=(1, 2)) for name in _ONE_AXIS),
    of_one_signal("fft", lambda size: size),
    of_one_signal("rfft", lambda size: size // 2 + 1),
    moves("torch.fft.fftshift", lambda x, dim: np.roll(x, x.shape[dim] // 2, dim), lambda s: args(s.x, s.axis))
        .on("vector", "square"),
    moves("torch.fft.ifftshift", lambda x, dim: np.roll(x, -(-x.shape[dim] // 2), dim), lambda s: args(s.x, s.axis))
        .on("vector", "square"),
])  # fmt: skip
