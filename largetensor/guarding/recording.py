"""The guard inside a script that `--guard` runs. It takes notes, and lets every call run."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from largetensor import rules
from largetensor.guarding import deciding, notes, places
from largetensor.guarding.findings import Finding
from largetensor.model import libraries
from largetensor.rules import Input


def _place() -> tuple[str, int]:
    frame = places.users_frame()
    file = frame.f_code.co_filename
    return os.path.abspath(file) if os.path.exists(file) else file, frame.f_lineno


class _Recorder:
    def __init__(self, library: str, path: str) -> None:
        self._library, self._path = library, path
        self._told: set[tuple] = set()

    def _is_new(self, *key: object) -> bool:
        count = len(self._told)
        self._told.add(key)
        return len(self._told) > count

    def note_findings(self, findings: Sequence[Finding]) -> None:
        file, line = _place()
        for finding in (each for each in findings if rules.library_of(each.rule).name == self._library):
            if self._is_new(file, line, finding.rule.name, finding.call.op):
                notes.write(self._path, notes.Met(file, line, finding.shown, finding.call.op, finding.rule.name))
                # A script may run for hours, and the list comes only at its end.
                print(f'largetensor: {file}:{line} meets the rule "{finding.rule.name}"', file=sys.__stderr__)

    def note_large(self, op: str, tensor: Input) -> None:
        if self._is_new(*(place := _place()), op, tensor):
            large = notes.Large(*place, self._library, op, tensor.dtype, tensor.shape, tensor.wants_gradient)
            notes.write(self._path, large)


_for_life = ExitStack()


def start(library: str, path: str) -> None:
    recorder, hooks = _Recorder(library, path), libraries.named(library).part("guard.hooks")
    deciding.listen(recorder.note_findings)
    _for_life.enter_context(hooks.watching(deciding.report, recorder.note_large))
    notes.write(path, notes.Started(library, hooks.version()))
