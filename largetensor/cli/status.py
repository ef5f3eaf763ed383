"""`--status`: what is known of operators. Nothing is run."""

from __future__ import annotations

import gc
import signal
from argparse import Namespace
from functools import cached_property

from largetensor.archive.known import KnownFailures
from largetensor.archive.map import Sheet
from largetensor.cli import given
from largetensor.cli.nothing import NothingToDo
from largetensor.control import trusting
from largetensor.control.answering import Answering
from largetensor.control.asking import Subject
from largetensor.model import libraries
from largetensor.model.errors import validated
from largetensor.model.parameters import Parameters
from largetensor.model.sizes import LIMITS, near_power
from largetensor.report.answers import Answer, wrapped


def _parameters(arguments: Namespace) -> Parameters:
    if arguments.resume is None and not arguments.failed:
        return given.parameters(arguments)
    from largetensor.cli import earlier  # it loads the catalogue

    return earlier.parameters(arguments)[0]


class _Answers:
    def __init__(self, parameters: Parameters, sheet: Sheet, source: str) -> None:
        self._known, self._sheet, self._source = KnownFailures.of(parameters), sheet, source
        self.answering = Answering(parameters.checks, self._known)

    @cached_property
    def _reference(self) -> Sheet | None:
        is_own = self._source.startswith(trusting.REFERENCE)
        return None if is_own else trusting.reference_sheet(self._sheet.version)

    def to(self, subject: Subject, *, in_full: bool) -> Answer:
        sheet, answering = self._sheet, self.answering
        entries = answering.entries(subject, sheet.size)
        cases, elsewhere = answering.trust(entries, sheet), []
        if in_full and not any(case.evidence for case in cases) and (reference := self._reference):
            elsewhere = answering.trust(answering.entries(subject, reference.size), reference)
        met = dict.fromkeys(rule for entry in entries for rule in trusting.rules_met(entry, sheet.size))
        ops = {entry.op for entry in entries}
        return Answer(
            name=subject.name,
            cases=cases,
            size=sheet.size,
            rules=list(met) if subject.rules is None else subject.rules,
            processors=[
                each for each in self._known.processors if each.is_for(sheet.version) and ops & {*each.operators}
            ],
            spellings=subject.spellings,
            call=entries[0].call if subject.is_one_case else "",
            elsewhere=elsewhere if any(case.evidence for case in elsewhere) else [],
        )


def _caveats(sheet: Sheet) -> str:
    small = "This size is too small to verify anything about large tensors." * (sheet.size <= LIMITS[0])
    library = libraries.current()
    other = f"The rules are those of {library.title} {library.version}, and this build's faults may be others."
    return f"{small} {other * (sheet.version != library.version)}".strip()


def act(arguments: Namespace) -> int:
    gc.disable()  # the index and the map are many objects, and no garbage
    try:
        return _print(arguments)
    finally:
        gc.enable()


def _print(arguments: Namespace) -> int:
    parameters = _parameters(arguments)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # for `| head`
    patterns = validated(Parameters, {"only": arguments.only or arguments.status}).only
    sheet, source = trusting.sheet_for(parameters, size_given=arguments.size is not None)
    if not sheet:
        raise NothingToDo(f"There is no evidence at {near_power(parameters.size)} elements in {source}.")
    answers = _Answers(parameters, sheet, source)
    asked = (subject for pattern in patterns or ["*"] for subject in answers.answering.names.subjects(pattern))
    subjects = list({(subject.name, *(entry.id for entry in subject.entries)): subject for subject in asked}.values())
    title = libraries.current().title
    print(f"{title} {sheet.version} at {near_power(sheet.size)} elements, from {source}:")
    if patterns:
        print("\n\n".join(answers.to(subject, in_full=True).in_full() for subject in subjects))
    else:
        found = ((subject, answers.to(subject, in_full=False)) for subject in subjects)
        lines = [answer.in_a_line(op) for subject, answer in found for op in {entry.op for entry in subject.entries}]
        print("\n".join(sorted(lines, key=str.lower)))
    if caveats := _caveats(sheet):
        print(f"\n{wrapped(caveats, 0)}")
    return 0
