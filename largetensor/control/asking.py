"""What a user means by a name: every spelling of an operator leads to the same cases and rules."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from largetensor import rules
from largetensor.control.index import Entry, Index
from largetensor.model import libraries
from largetensor.model.errors import BadParameters, suggestion
from largetensor.rules import Rule

_OP = attrgetter("op")


@dataclass(frozen=True)
class Subject:
    """An operator under all its names, or some of its cases."""

    name: str
    entries: list[Entry]
    #: All the operator's rules. None for some cases, which have only those that they meet.
    rules: list[Rule] | None
    #: Its other public names.
    spellings: list[str]

    @property
    def is_one_case(self) -> bool:
        return self.rules is None and len(self.entries) == 1


def _rewritten(name: str, changes: list[tuple[str, str]]) -> str:
    for beginning, usual in changes:
        name = re.sub(f"^{beginning}", usual, name)
    return name


class Names:
    def __init__(self, index: Index) -> None:
        self._index, self._own = index, libraries.current().part("names")
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        self._names: dict[str, list[str]] = defaultdict(list)
        for entry in index.entries.values():
            self._entries[index.kernels[entry.op]].append(entry)
        for name, kernel in index.kernels.items():
            self._names[kernel].append(name)

    def _operator(self, kernel: str) -> Subject:
        names, own = self._names[kernel], self._entries.get(kernel, [])
        public = sorted(filter(self._own.IN_PUBLIC.match, names))
        name = Counter(entry.op for entry in own).most_common(1)[0][0] if own else (*public, kernel)[0]
        entries = own or [self._index.entries[case_id] for case_id in self._index.reached_by.get(kernel, [])]
        its_rules = dict.fromkeys(rule for each in names for rule in rules.for_operator(each))
        return Subject(name, entries, list(its_rules), [each for each in public if each != name])

    def _kernels(self, asked: str) -> list[str]:
        known, name = self._index.kernels, _rewritten(asked, self._own.BEGINNINGS)
        if "." in name:
            return [known[each] for each in (asked, name, _rewritten(name, self._own.METHODS)) if each in known][:1]
        for pattern in (re.escape(name), self._own.loosely(name)):
            matches = re.compile(pattern).fullmatch
            if found := [kernel for each, kernel in known.items() if matches(each.rpartition(".")[2])]:
                return list(dict.fromkeys(found))
        return []

    def of_a_node(self, op: str) -> Subject | None:
        """By the name under which the guard has seen it."""
        known = self._index.kernels
        return next((self._operator(known[name]) for name in self._own.of_a_node(op) if name in known), None)

    def operators_called(self, name: str) -> list[Subject]:
        """A name without its module may stand for several: `norm` is in more than one."""
        return [self._operator(kernel) for kernel in self._kernels(name)]

    def subjects(self, pattern: str) -> list[Subject]:
        """Of a case id, a name, a family, or a pattern with `*` for any text."""
        if entry := self._index.entries.get(pattern):
            return [_some_cases([entry])]
        matches = re.compile(".*".join(map(re.escape, re.split(r"\*+", pattern)))).fullmatch
        entries, kernels = self._index.entries.values(), self._index.kernels
        named = dict.fromkeys((entry.op, entry.family) for entry in entries)
        if whole := dict.fromkeys(kernels[op] for op, family in named if matches(op) or matches(family)):
            return [self._operator(kernel) for kernel in whole]
        if operators := self.operators_called(pattern):
            return operators
        if cases := [entry for entry in entries if matches(entry.id)]:
            return [_some_cases(list(own)) for _, own in groupby(sorted(cases, key=_OP), _OP)]
        raise BadParameters(f"no family, operator or case matches {pattern!r}{self._suggestion(pattern)}")

    def _suggestion(self, pattern: str) -> str:
        if "/" in pattern:
            return suggestion(pattern, self._index.entries)
        families = {entry.family for entry in self._index.entries.values()}
        names = {*filter(self._own.IN_PUBLIC.match, self._index.kernels), *families}
        return suggestion(pattern, names if "." in pattern else {name.rpartition(".")[2] for name in names})


def _some_cases(entries: list[Entry]) -> Subject:
    return Subject(entries[0].id if len(entries) == 1 else entries[0].op, entries, None, [])
