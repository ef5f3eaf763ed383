"""From a user's question to the cases that answer it. The catalogue is loaded only for what the index cannot say."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from largetensor.archive.known import KnownFailures
from largetensor.archive.map import Sheet
from largetensor.control import index, trusting
from largetensor.control.asking import Names, Subject
from largetensor.control.index import Entry
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE, LIMITS, limit_passed
from largetensor.model.trust import CaseTrust
from largetensor.rules import Input

if TYPE_CHECKING:
    from largetensor.cases.inline import AnyCase


class Answering:
    def __init__(self, checks: Sequence[str], known: KnownFailures) -> None:
        self._checks, self._known = checks, known
        self._stored = None if checks else index.stored()

    @cached_property
    def _cases(self) -> dict[str, AnyCase]:
        from largetensor.catalog import selection

        return selection.available(self._checks)

    @cached_property
    def names(self) -> Names:
        if self._stored:
            return Names(self._stored)
        from largetensor.control import indexing

        return Names(indexing.outlined(self._cases))

    def entries(self, subject: Subject, size: int) -> list[Entry]:
        """A case's shapes are stored for one size. They matter where it is asked for, or a file lists it."""
        has_listed = any(entry.layout and entry.id in self._known.by_case for entry in subject.entries)
        if self._stored and size == DEFAULT_SIZE:
            return subject.entries
        if self._stored and not (subject.is_one_case or has_listed):
            return [entry._replace(extent=size, call="") for entry in subject.entries]
        from largetensor.control import indexing

        return indexing.entries_at((self._cases[entry.id] for entry in subject.entries), Scale.of(size))

    def trust(self, entries: Sequence[Entry], sheet: Sheet) -> list[CaseTrust]:
        return trusting.of_entries(entries, sheet, self._known)

    def lacking(self, subject: Subject, tensor: Input, sheets: Sequence[Sheet]) -> str:
        """What no case has been seen to get right, of a call on this tensor. Empty if one is like it in every way."""
        entries = {entry.id: entry for entry in self.entries(subject, DEFAULT_SIZE)}
        passes = [
            (entries[case.id], case.evidence)
            for sheet in sheets
            for case in self.trust(self.entries(subject, sheet.size), sheet)
            if case.evidence and case.evidence.has_passed and not case.fault
        ]
        limit, axis = limit_passed(tensor.size), limit_passed(tensor.longest)
        for direction in ("forward", "backward")[: 1 + tensor.wants_gradient]:
            lack = f"no {'gradient' if direction == 'backward' else 'case'} has passed past {limit} elements"
            alike = [(e, seen) for e, seen in passes if e.direction == direction and _reaches(seen.elements, limit)]
            if not alike:
                return lack
            if not (alike := [(entry, seen) for entry, seen in alike if seen.dtype == tensor.dtype]):
                return f"{lack} in {tensor.dtype}"
            if axis and not any(_reaches(_longest_axis(e, seen.extent or seen.elements), axis) for e, seen in alike):
                return f"{lack} in {tensor.dtype} with one axis past {axis}"
        return ""


def _reaches(count: int, limit: str) -> bool:
    return count > LIMITS[limit == "2^32"]


def _longest_axis(entry: Entry, extent: int) -> int:
    """Of a case that ran with so many elements in its layout. An inline check does not show its shapes."""
    shapes = re.findall(r"\((\d+,[\d, ]*)\)", entry.call)
    longest = max((int(length) for shape in shapes for length in re.findall(r"\d+", shape)), default=0)
    return longest * extent // entry.extent
