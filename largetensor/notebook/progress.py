"""Progress as whole lines, which read the same in a terminal, a log file and a notebook."""

from __future__ import annotations

import time
from collections.abc import Iterable

from largetensor.model.attempts import Checked
from largetensor.model.results import Result
from largetensor.model.sizes import LIMITS
from largetensor.report import wording

_EVERY_SECONDS = 30
#: Among so few cases, a known failure is told of too.
_FEW = 100


def suspects(results: Iterable[Result]) -> str:
    """A line for each, where a verdict names only the first few. The new ones come last, nearest to the verdict."""
    found = sorted((result for result in results if result.suspect), key=lambda result: result.is_new_suspect)
    return "\n".join(map(wording.progress_line, found))


class Progress:
    """Tells of each case that took long or brought news, and every so often of how many are done.

    Without a title it says nothing.
    """

    def __init__(self, title: str | None, total: int) -> None:
        self._title, self._total, self._done = title, total, 0
        self._started = self._said = time.monotonic()

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._title and self._total > 1:
            self._count()

    def _count(self) -> None:
        self._said = time.monotonic()
        print(
            f"{self._title}: {self._done:,} of {self._total:,} cases in {wording.duration(self._said - self._started)}",
            flush=True,
        )

    def add(self, result: Result) -> None:
        if self._title is None:
            return
        self._done += 1
        seen = result.evidence
        is_large = seen.elements > LIMITS[0] and seen.checked is not Checked.SLICES
        is_told = is_large and (result.has_verdict or not (result.pending or result.is_refused))
        is_news = result.is_new_failure or result.fixed or result.suspect
        if is_news or is_told or (result.failure and self._total <= _FEW):
            print(wording.progress_line(result), flush=True)
        if time.monotonic() - self._said > _EVERY_SECONDS:
            self._count()
