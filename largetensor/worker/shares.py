"""Which windows a sliced call is judged on, and which shares of its loops must run to fill them.

All places are fractions: of a buffer, or of a loop. A kernel that goes through its output in order has the same
fraction for both.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from largetensor.cases.problem import Problem
from largetensor.oracle.expectations import Equals, Expectation
from largetensor.oracle.scan import Spans
from largetensor.worker.library import adapter

_TEAM = 4096
#: A sampler's loop goes over this many generators. In a larger team, the shares past them would be empty.
_GENERATORS = 1024
_MOST_LANDMARKS = 12
#: An output of so few elements, such as a filter's gradient, is judged whole: each of them draws on all of the input.
_FEW = 256


@dataclass(frozen=True)
class Shares:
    #: The start and the stop of each window.
    windows: np.ndarray
    is_chosen: np.ndarray

    def spans(self, size: int) -> Spans:
        """The windows of an output of `size` elements."""
        if size <= _FEW:
            return [(0, size)]
        spans: list[tuple[int, int]] = []
        for low, high in self.windows.tolist():
            start, stop = max(0, math.floor(low * size)), min(size, math.ceil(high * size))
            if spans and start <= spans[-1][1]:
                start = spans.pop()[0]
            spans.append((start, stop))
        return spans


def _landmarks(expected: Expectation, grain: float) -> list[float]:
    """Where the answer stops repeating itself, which is where the needles and the far positions show."""
    if not isinstance(expected, Equals):
        return []
    values = expected.values
    starts = [fold.starts[:: -(-len(fold.starts) // 16)] for fold in values.folds]
    places = np.ravel_multi_index(np.ix_(*starts), values.shape).ravel() / math.prod(expected.shape)
    places = places[np.unique(places // grain, return_index=True)[1]]
    return [place for place in places[:: -(-len(places) // _MOST_LANDMARKS)].tolist() if place < 1]


def _places(problem: Problem, grain: float) -> np.ndarray:
    """The ends, each limit of each tensor as an index and as a byte offset, the landmarks, and one drawn place."""
    tensors = {(tensor.size, tensor.dtype.itemsize) for tensor in problem.inputs.values()}
    tensors |= {
        (math.prod(out.shape), dtype.itemsize) for out, dtype in zip(problem.forward, problem.dtypes, strict=True)
    }
    limits = [
        limit / step / size for size, itemsize in tensors for limit in problem.scale.limits for step in (1, itemsize)
    ]
    landmarks = [place for expected in problem.expected for place in _landmarks(expected, grain)]
    # Where one of two parts ends, in each of two rows.
    sizes = [size for size, _ in tensors | {(head.size, 0) for head in problem.heads}]
    landmarks += [0.25, 0.5, 0.75] if any(0.4 < size / max(sizes) < 0.6 for size in sizes) else []
    drawn = np.random.default_rng(problem.seed).random()
    return np.unique([0, 1, drawn, *landmarks, *(place for place in limits if place < 1)])


def _covering(team: int, busy: list[float], places: np.ndarray, in_the_loop: np.ndarray) -> Shares:
    reach, in_the_loop = 1 / (16 * team), np.outer(busy, in_the_loop).ravel()
    is_chosen = np.zeros(team, bool)
    is_chosen[:2] = True  # a loop over two rows has them here
    slack = 3 / (16 * team)  # a share starts and ends with a whole row
    for edge in (in_the_loop - slack, in_the_loop + slack):
        is_chosen[(edge * team).astype(int).clip(0, team - 1)] = True
    return Shares(np.stack([places - reach, places + reach], 1).clip(0, 1), is_chosen)


def choices(problem: Problem) -> Iterator[Shares]:
    """From the cheapest on. Each is a guess at the order in which the kernel goes through its output."""
    team = min(_TEAM, 1 << (problem.scale.sides[0] // 16).bit_length() - 1)
    if any(expected.statistical for expected in problem.expected):
        team = min(team, _GENERATORS)
    places = _places(problem, 1 / (16 * team))
    shapes = {tensor.shape for tensor in problem.inputs.values()} | {out.shape for out in problem.forward}
    busy = sorted({1, *adapter().parts_at_work(shapes, team)})
    yield _covering(team, busy, places, places)
    # Backwards; once for each half of the output; or once for two outputs.
    elsewhere = [places, 1 - places, 2 * places % 1, places / 2, (1 + places) / 2]
    yield _covering(team, busy, places, np.concatenate(elsewhere))
    # The same within each of two rows; or once for each of three channels.
    row, column = np.divmod(2 * places, 1)
    in_rows = [(row + each) / 2 for each in (1 - column, 2 * column % 1, column / 2, (1 + column) / 2)]
    yield _covering(team, busy, places, np.concatenate([places, *in_rows, 3 * places % 1]))
    if len(busy) > 1:  # such a loop may also move the edges of its shares to whole cache lines
        yield _covering(team, busy, places, (places[:, None] + np.arange(-2, 3) / team).ravel())
