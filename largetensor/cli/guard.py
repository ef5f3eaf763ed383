"""`--guard`: run a user's script, and list its calls that meet a rule, or are large and have no evidence."""

from __future__ import annotations

import signal
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from largetensor import rules
from largetensor.archive.known import KnownFailures
from largetensor.cli import given
from largetensor.control import trusting
from largetensor.control.answering import Answering
from largetensor.guarding import scripts, words
from largetensor.guarding.notes import Large, Met, Started
from largetensor.model import libraries
from largetensor.model.errors import BadParameters
from largetensor.model.parameters import Parameters
from largetensor.model.text import printable
from largetensor.report.answers import wrapped
from largetensor.report.wording import counted


def _place(note: Met | Large) -> str:
    path, here = Path(note.file), Path.cwd()
    return f"{path.relative_to(here) if path.is_relative_to(here) else path}:{note.line}"


def _faults(met: Sequence[Met]) -> list[str]:
    """The calls that meet one rule stand together, above its words."""
    by_rule: dict[str, dict[tuple, Met]] = defaultdict(dict)
    for note in met:
        by_rule[note.rule].setdefault((note.file, note.line, note.op), note)
    parts = []
    for name, own in by_rule.items():
        rule = rules.named(name)
        assert rule
        parts.append("\n".join([*(f"{_place(note)}: {note.shown}" for note in own.values()), words.explained(rule)]))
    return parts


def _without_evidence(
    large: Sequence[Large], versions: set[str], parameters: Parameters, known: KnownFailures
) -> list[str]:
    """By the archive's evidence and the reference run's, as far as they are of the script's version."""
    if not large:
        return []
    sheets = [trusting.sheet_for(parameters, size_given=False)[0], *map(trusting.reference_sheet, versions)]
    own = [sheet for sheet in sheets if sheet and {sheet.version} == versions]
    answering, lines = Answering(parameters.checks, known), dict[tuple, str]()
    for note in large:
        subject = answering.names.of_a_node(note.op)
        tensor = rules.Input(tuple(note.shape), note.dtype, wants_gradient=note.wants_gradient)
        name = subject.name if subject else note.op
        if lack := answering.lacking(subject, tensor, own) if subject else "the catalogue has no such operator":
            call = f"{_place(note)}: {name} with <{note.dtype} {tensor.shape}>"
            lines.setdefault((_place(note), name, lack), f"{call}\n{wrapped(lack, 2)}")
    return list(lines.values())


def _ending(code: int) -> str:
    if code < 0:
        return f"The script was ended by {signal.Signals(-code).name}, so calls after that were not seen."
    return f"The script exited with {code}, so there may be calls that it did not get to." if code else ""


def act(arguments: Namespace) -> int:
    parameters, script = given.parameters(arguments), arguments.guard
    known = KnownFailures.of(parameters)  # bad input is refused before a script that may run for hours
    if not Path(script).exists():
        raise BadParameters(f"there is no script {script}")
    sys.stdout.flush()
    code, notes = scripts.run(script, arguments.script_arguments)
    started = sorted({(note.library, note.version) for note in notes if isinstance(note, Started)})
    met = [note for note in notes if isinstance(note, Met)]
    calls = {(note.file, note.line, note.op) for note in met}
    large = [n for n in notes if isinstance(n, Large) and (n.file, n.line, rules.operator_of(n.op)) not in calls]
    unknown = []
    for name in dict(started):
        # The flags are about one library. Another that the script uses is answered for by its own archive.
        libraries.use(name)
        own = (parameters, known) if name == parameters.library else (Parameters(library=name), KnownFailures.shipped())
        versions = {version for library, version in started if library == name}
        unknown += _without_evidence([note for note in large if note.library == name], versions, *own)
    titles = " or ".join(library.title for library in libraries.every())
    verdict = f"{counted(len(calls), 'call')} met a known fault." if calls else "No call met a known fault."
    if unknown:
        verdict += f" There is no evidence for {counted(len(unknown), 'call')} past a limit."
    summary = [
        verdict if started else f"The script did not import {titles}, so no call was watched.",
        _ending(code),
        *(words.other_version(libraries.named(name), version) for name, version in started),
    ]
    parts = [*_faults(met), *(["Past a limit, with no evidence:", *unknown] if unknown else [])]
    print(printable("\n\n".join(["", *parts, "\n".join(filter(None, summary))])[1:]))
    return 1 if met else 3 if code or not started else 0
