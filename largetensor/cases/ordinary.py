"""The kind of record that adds up values as users have them: one sign, no needles, and no care for rounding."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from largetensor.cases.kinds import Builder, computes
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import ONE_SIGN, Between, Ordinary, Values, fitting_float16
from largetensor.oracle.expectations import ORDINARY


def _ordinary_values(asked: Values) -> Values:
    return ONE_SIGN if isinstance(asked, Between) and not isinstance(asked, Ordinary) else asked


def ordinary(record: Record, *layouts: str) -> Record:
    """The same call with values between 0 and 1, forward only. It must sum along the axis of each of the `layouts`.

    A record that sums along another axis says so with `SizedLayout.shaped`, or with `summing`.
    """

    def arguments(s: SizedLayout) -> Arguments:
        return record.arguments(s.with_values(_ordinary_values))

    plain = replace(record, arguments=arguments, tolerance=ORDINARY, is_ordinary=True, dtypes=record.dtypes[:1])
    return plain.named(f"ordinary-{record.mode}".strip("-")).forward_only().on(*layouts or record.listed_layouts)


def adds_up(op: str, reference: Callable, arguments: Builder, *layouts: str, **options: Any) -> Record:
    return ordinary(computes(op, reference, arguments, **options), *layouts)


def summing(record: Record, terms: Callable[[Arguments], int]) -> Record:
    """For a record whose longest sum is not along the layout's axis. `terms` counts them from the arguments."""

    def arguments(s: SizedLayout) -> Arguments:
        given = record.arguments(s)
        s.shaped((terms(given),))
        return given

    return replace(record, arguments=arguments)


def in_float16(record: Record, growth: float = 0) -> Record:
    """In its first layout. Where the answer grows as the number of terms to the power `growth`, the data shrinks.

    So does a head gradient that is summed, as that of a mean loss would. oneDNN has no float16, so one path is all.
    """

    def arguments(s: SizedLayout) -> Arguments:
        given = record.arguments(s)
        name, data = next(iter(given.tensors.items()))
        positional, keywords = given.substituted(given.tensors | {name: data.times(fitting_float16(s.length**growth))})
        return Arguments(*positional, **keywords)

    narrow = replace(record, dtypes=("float16",), is_retyped=True, has_onednn_path=False).on(record.layouts[0])
    return replace(narrow, arguments=arguments) if growth else narrow


def in_both_floats(record: Record, growth: float = 0) -> list[Record]:
    return [record, in_float16(record, growth)]
