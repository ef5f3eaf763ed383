"""The sizes and dtypes in which a case can be checked, from the most thorough to the least."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from largetensor.cases.records import Case
from largetensor.control.jobs import Job
from largetensor.model.scale import Scale
from largetensor.model.sizes import LIMITS, MAX_SIZE

#: The sizes through which a sum of ordinary values is grown. The controls cover those below.
_GROWTH = [2**power for power in (22, 23, 24, 25, 26, 27, 28, 30)]
#: Either of two rows is then longer than 2^24.
_PAST_FLOAT32 = 2**26


@dataclass(frozen=True)
class Way:
    scale: Scale
    dtype: str
    #: Only windows of a large output get real memory.
    windows: bool = False


def is_ordinary(job: Job) -> bool:
    return isinstance(job.case, Case) and job.case.is_ordinary and not job.case.scale


def may_slice(job: Job) -> bool:
    """A sum of ordinary values needs all its terms."""
    return isinstance(job.case, Case) and not (is_ordinary(job) or job.case.record.needs_a_whole_run)


def is_reduced(job: Job, way: Way) -> bool:
    return way.scale.size < job.scale.size or way.dtype != job.case.dtypes[0]


def growing(job: Job) -> list[Way]:
    """A sum that stops growing does so far below 2^31 elements, where finding it takes seconds."""
    is_by_position = isinstance(job.case, Case) and job.case.record.has_float_positions
    sizes = _GROWTH if is_ordinary(job) else [_PAST_FLOAT32] * is_by_position
    return [Way(job.scale.resized(size), job.case.dtypes[0]) for size in sizes if 2 * size <= job.scale.size]


def in_order(job: Job) -> Iterator[Way]:
    """Whether or not they fit."""
    case, scale, (dtype, *smaller) = job.case, job.scale, job.case.dtypes
    is_real = scale.size > LIMITS[0]
    if is_real and 2 * scale.size <= MAX_SIZE and (case.layout or "").startswith("long-") and not is_ordinary(job):
        yield Way(scale.resized(2 * scale.size), dtype)  # the long axis alone has the full size
    yield Way(scale, dtype)
    may_use_windows = isinstance(case, Case) and not case.record.needs_a_whole_run
    if may_use_windows:
        yield Way(scale, dtype, windows=True)
    yield from (Way(scale, other) for other in smaller)
    half = scale.resized(scale.limits[0] + (scale.limits[0] >> 15))
    if half.size < scale.size and (half.size > LIMITS[0] or not is_real) and not case.scale:
        yield from (Way(half, each) for each in case.dtypes)
        if may_use_windows:
            yield Way(half, dtype, windows=True)
