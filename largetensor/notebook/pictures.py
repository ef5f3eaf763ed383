"""The pictures with which the notebook explains itself, most of them arrays at toy size, as strips of cells."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from largetensor.model import libraries
from largetensor.model.sizes import LIMITS, near_power
from largetensor.notebook.showing import piece, show, warn
from largetensor.oracle.expectations import ORDINARY
from largetensor.report import fragments

#: In a toy array, what stands for the poison, and for an element that nothing looks at.
POISON, UNSEEN = -1, -2
_TRY_LARGER = "At this size it is right. Try a size past 2^32."


def _cell(value: int, right: int | None, is_marked: bool) -> tuple[str, str]:
    if value == UNSEEN:
        return "", "unknown"
    text = "☠" if value == POISON else str(value)
    if right is not None:
        return text, "full" if value == right else "broken"
    return text, "spot" if is_marked else ""


def strips(
    rows: Mapping[str, ArrayLike],
    caption: str,
    limit: int | None = None,
    right: ArrayLike | None = None,
    marked: ArrayLike = (),
) -> None:
    """The last row is judged against `right`, if that is given. In the others, the positions `marked` stand out."""
    *_, last = rows
    cells = {
        label: [
            _cell(
                value, np.asarray(right)[at] if label == last and right is not None else None, at in np.asarray(marked)
            )
            for at, value in enumerate(np.asarray(values).tolist())
        ]
        for label, values in rows.items()
    }
    show(fragments.part("strips", cells, limit, caption))


def provenance(got: Any, start: int, near: ArrayLike, far: ArrayLike) -> None:
    """Whether an answer came from `start`, where `far` lies, or from that position cut to 32 bits, where `near` does.

    Text in place of the answer says why there is none.
    """
    if isinstance(got, str):
        return warn(f"This build does not get that far: {got}")
    is_past = start >= LIMITS[1]
    if np.array_equal(got, far):
        caption = "This build gets it right." if is_past else _TRY_LARGER
    elif np.array_equal(got, near):
        caption = "They come from the start of the tensor: the position lost all but its lowest 32 bits."
    else:
        caption = "They come from somewhere else."
    rows = {f"What lies at {start % LIMITS[1]:,}": near} if is_past else {}
    rows |= {f"What lies at {near_power(start)}, and was asked for": far, f"What {libraries.current().title} gave": got}
    strips(rows, caption, right=far)


def drift(answers: Mapping[int, tuple[float, float]] | str) -> None:
    """For each length, what the library gave and what is right. Text in place of them says why there are none."""
    if isinstance(answers, str):
        return warn(f"This build does not get that far: {answers}")
    rows = [(length, got, right, abs(got - right) / abs(right)) for length, (got, right) in answers.items()]
    wrong = [length for length, *_, error in rows if not error <= ORDINARY]
    if wrong:
        caption = (
            f"At {wrong[0]:,} elements the answer is more than 1% off, and {libraries.current().title} says nothing."
        )
    else:
        caption = "This build gets it right." if max(answers) > LIMITS[1] else _TRY_LARGER
    show(piece("drift", rows, wrong, caption), caption)
