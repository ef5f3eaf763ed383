"""The Matplotlib figures. Importing Matplotlib takes half a second, so only a function that draws imports this."""

from __future__ import annotations

import io
import itertools
import math
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime

import matplotlib
import numpy as np
from IPython import get_ipython
from IPython.display import Image, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from largetensor.model.evidence import Grade
from largetensor.model.results import Result
from largetensor.report import wording

#: By their names in style.css. A page swaps each for its variable, so a chart follows dark mode.
COLOURS = {
    "ink": "#1c2128",
    "quiet": "#59616d",
    "rule": "#d9dde3",
    "full": "#1b7f3b",
    "spot": "#3f86c7",
    "broken": "#c62828",
    "warm": "#e8a33d",
    "violet": "#8250df",
}
#: In points. A phone shows one as a pixel; a wider page enlarges the shapes and not the text.
_WIDTH, _TEXT = 324, 12
#: So many letters of a name fit across.
_LETTERS = 42
#: With more steps than this, each stands for the highest of several.
_STEPS = 240
_STYLE = {
    "font.size": _TEXT,
    "text.color": COLOURS["ink"],
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "largetensor",
    "savefig.bbox": None,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "axes.edgecolor": COLOURS["quiet"],
    "axes.labelcolor": COLOURS["quiet"],
    "axes.labelsize": _TEXT,
    "axes.linewidth": 0.5,
    "axes.axisbelow": True,
    "axes.titlesize": _TEXT,
    "grid.color": COLOURS["rule"],
    "grid.linewidth": 0.5,
    "legend.fontsize": _TEXT,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.15,
    "lines.linewidth": 1,
    **{f"axes.spines.{side}": False for side in ("left", "right", "top")},
    **{f"{axis}tick.color": COLOURS["quiet"] for axis in "xy"},
    **{f"{axis}tick.labelsize": _TEXT for axis in "xy"},
    "xtick.major.size": 2,
    "ytick.major.size": 0,
}


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has fonts of its own
        yield


class Chart(Figure):
    """A figure that Jupyter shows though pyplot knows nothing of it."""

    #: The cell that has shown it already.
    _shown_by: int | None = None

    def mark_as_shown(self) -> None:
        """If it is now left as the cell's last value, unchanged, it does not appear a second time."""
        self.stale, self._shown_by = False, shell.execution_count if (shell := get_ipython()) else None

    def _ipython_display_(self) -> None:
        if self.stale or self._shown_by != get_ipython().execution_count:
            self.savefig(picture := io.BytesIO(), format="png", dpi=130, bbox_inches="tight")
            display(Image(picture.getvalue()))


def as_svg(figure: Figure) -> str:
    with _styled():
        figure.savefig(text := io.StringIO(), format="svg", transparent=True, metadata={"Date": None})
    return text.getvalue()


def _axes(above: int, height: int, below: int, left: int = 54) -> tuple[Chart, Axes]:
    """The margins are given, since to have Matplotlib find them would draw everything twice."""
    whole = above + height + below
    figure = Chart(figsize=(_WIDTH / 72, whole / 72))
    axes = figure.add_axes((left / _WIDTH, below / whole, (_WIDTH - left - 4) / _WIDTH, height / whole))
    axes.grid(axis="y")
    return figure, axes


def _fitted(name: str, letters: int = _LETTERS) -> str:
    return name if len(name) <= letters else f"{name[: letters // 2]}…{name[1 - letters // 2 :]}"


def _steps(case: Result, count: int) -> list[float]:
    """Its memory in so many steps. The trace is sampled, and may have missed the peak."""
    seen = case.evidence
    if count == 1:
        return [seen.peak_gib]
    trace = np.minimum(seen.trace, seen.peak_gib)
    trace[trace.argmax()] = seen.peak_gib
    return np.repeat(trace, count).reshape(count, -1).max(axis=1).tolist()


@_styled()
def memory(cases: Sequence[Result]) -> Chart:
    """The worker's real memory, case after case. Each case is equally wide, and must have a trace."""
    count = max(1, min(12, _STEPS // len(cases)))
    resident = np.ravel([_steps(case, count) for case in cases])
    outputs = np.minimum(resident, np.repeat([case.evidence.output_gib or 0 for case in cases], count))
    starts = np.linspace(0, len(resident), min(_STEPS, len(resident)) + 1).astype(int)
    edges, top_case = starts / count, max(cases, key=lambda case: case.evidence.peak_gib)
    figure, axes = _axes(above=36, height=84, below=36)
    for values, colour, label in ((resident, "warm", "workspace"), (outputs, "spot", "outputs")):
        heights = np.maximum.reduceat(values, starts[:-1])
        turns = np.flatnonzero(np.diff(heights, prepend=-1))
        axes.fill_between(
            [*edges[turns], edges[-1]], [*heights[turns], 0], step="post", color=COLOURS[colour], lw=0, label=label
        )
    peak, budget = top_case.evidence.peak_gib, top_case.budget_gib or math.inf
    top = 1.08 * max(0.01, budget if budget < 1.4 * peak else 0, peak)
    first = [case.id for case in cases].index(top_case.id) * count
    step = np.searchsorted(starts, first + resident[first : first + count].argmax(), "right") - 1
    axes.plot(edges[step : step + 2].mean(), peak, "o", ms=3.5, color=COLOURS["ink"], clip_on=False, gid="peak")
    if budget < top:
        axes.axhline(budget, color=COLOURS["ink"], linestyle="--", linewidth=0.6)
    if failed := [at + 0.5 for at, case in enumerate(cases) if case.failure]:
        places = np.unique(np.round(np.array(failed) / len(cases), 2)) * len(cases)
        marks = {"marker": "|", "ms": 5, "mew": 1.5, "color": COLOURS["broken"], "clip_on": False}
        axes.plot(places, np.full(len(places), -0.06 * top), linestyle="", label="failed", **marks)  # type: ignore[arg-type]
    axes.set(xlim=(0, len(cases)), ylim=(0, top), xticks=[])
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:g} GiB")
    axes.set_xlabel(f"{len(cases):,} cases, one after another →" if cases[1:] else "time →", loc="right", labelpad=8)
    figure.text(0, 1, f"● {_fitted(top_case.id)}", va="top", gid="largest")
    figure.text(0, 1 - 15 / 156, wording.memory_used(top_case), va="top", color=COLOURS["quiet"], gid="used")
    figure.legend(loc="lower right", ncols=3, handlelength=0.7)
    return figure


@_styled()
def errors(curves: Mapping[str, Sequence[tuple[int, float]]], allowed: float, failed: Collection[str]) -> Chart:
    """How far each case's answer is off, as a share of the right one, against the number of terms in its sum."""
    figure, axes = _axes(above=6, height=110, below=38 + 14 * len(curves), left=62)
    least = 1e-6  # an exact answer has no place on a logarithmic axis
    looks = itertools.cycle([("broken", "o"), ("warm", "s"), ("violet", "^")])
    for name, points in curves.items():
        colour, marker = next(looks) if name in failed else ("spot", "D")
        terms, off_by = np.transpose(sorted(points))
        label = name if len(name) <= _LETTERS - 4 else name.partition("/")[0]
        style = {"marker": marker, "ms": 2.5, "color": COLOURS[colour], "clip_on": False}
        axes.plot(terms, np.clip(off_by, least, 1), label=_fitted(label, _LETTERS - 4), **style)  # type: ignore[arg-type]
    axes.axhline(allowed, color=COLOURS["ink"], linestyle="--", linewidth=0.6)
    axes.set(xscale="log", yscale="log", ylim=(least, 1))
    axes.set_yticks([least, 1e-4, 0.01, 1], ["≈ 0", "0.01%", "1%", "100%"])
    low, high = np.log2(axes.get_xlim())
    stride = 8 if high - low > 22 else 4 if high - low > 7 else 1
    powers = [power for power in range(0, 40, stride) if low <= power <= high - (high - low) / 25]
    axes.set_xticks([2.0**power for power in powers], [f"2^{power}" for power in powers])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_locator(NullLocator())
    axes.set_xlabel("terms in the sum →", loc="right", labelpad=1)
    axes.set_ylabel("off by", labelpad=1)
    figure.legend(loc="lower left", handlelength=1.4)
    return figure


@_styled()
def coverage(dates: Sequence[datetime], counts: Mapping[Grade, Sequence[int]]) -> Chart:
    """The cases of each grade after each run. Each run is equally wide."""
    figure, axes = _axes(above=6, height=90, below=54)
    colours = [COLOURS[wording.STYLES[grade]] for grade in counts]
    heights = [[*each, each[-1]] for each in counts.values()]
    axes.stackplot(range(len(dates) + 1), heights, step="post", colors=colours, labels=list(map(str, counts)), lw=0)
    axes.set(xlim=(0, len(dates)), ylim=(0, max(4, axes.get_ylim()[1])))
    axes.set_xticks([0, len(dates)], [f"{date:%Y-%m-%d}" for date in (dates[0], dates[-1])])
    for label, side in zip(axes.get_xticklabels(), ("left", "right"), strict=True):
        label.set_horizontalalignment(side)  # type: ignore[arg-type]
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    figure.legend(loc="lower left", ncols=2, handlelength=0.7)
    return figure
