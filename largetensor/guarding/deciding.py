"""The guards that are open. The innermost decides what becomes of a call."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from largetensor import rules
from largetensor.guarding import places
from largetensor.guarding.faults import KnownFault, KnownFaultWarning
from largetensor.guarding.findings import Finding
from largetensor.guarding.words import explained, other_version


@dataclass(eq=False)
class _Guard:
    only_warns: bool
    allowed: frozenset[str]
    thread: threading.Thread = field(default_factory=threading.current_thread)
    #: The threads that were running before it began. It is no business of theirs.
    older: frozenset[threading.Thread] = field(default_factory=lambda: frozenset(threading.enumerate()))
    warned: set[tuple[str, int, str]] = field(default_factory=set)

    def act_on(self, findings: Sequence[Finding]) -> None:
        findings = [finding for finding in findings if finding.rule.name not in self.allowed]
        if findings and not self.only_warns:
            raise KnownFault(_message(findings), tuple(dict.fromkeys(finding.rule.name for finding in findings)))
        frame = places.users_frame()
        file, line = frame.f_code.co_filename, frame.f_lineno
        for finding in findings:
            if (file, line, finding.rule.name) not in self.warned:
                module = frame.f_globals.get("__name__", file)
                warnings.warn_explicit(_message([finding]), KnownFaultWarning, file, line, module)
                self.warned.add((file, line, finding.rule.name))


def _message(findings: Sequence[Finding]) -> str:
    first = {finding.rule.name: finding for finding in reversed(findings)}  # a graph may meet one rule in many nodes
    parts = [f"{each.shown}\n{explained(each.rule)}" for each in reversed(first.values())]
    library = rules.library_of(findings[0].rule)
    return "\n".join(filter(None, [*parts, other_version(library, library.part("guard.hooks").version())]))


#: From the outermost to the innermost.
_open: list[_Guard] = []
#: They hear of every finding, whatever the guards make of it.
_listeners: list[Callable[[Sequence[Finding]], None]] = []


def report(findings: Sequence[Finding]) -> None:
    for listener in _listeners:
        listener(findings)
    thread, guards = threading.current_thread(), list(_open)
    deciding = [each for each in guards if each.thread is thread] or [e for e in guards if thread not in e.older]
    if deciding:
        deciding[-1].act_on(findings)


def listen(listener: Callable[[Sequence[Finding]], None]) -> None:
    """From now on, and in every thread."""
    _listeners.append(listener)


@contextmanager
def guarded(only_warns: bool, allowed: frozenset[str]) -> Iterator[None]:
    _open.append(own := _Guard(only_warns, allowed))
    try:
        yield
    finally:
        _open.remove(own)
