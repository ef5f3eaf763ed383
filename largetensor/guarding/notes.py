"""What the processes of a script tell `--guard`: lines in a file, written before each call, which may crash them."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

#: The environment variable that names the file.
FILE = "LARGETENSOR_GUARD_NOTES"


@dataclass(frozen=True)
class Started:
    """A process has imported a library."""

    library: str
    version: str


@dataclass(frozen=True)
class Met:
    file: str
    line: int
    #: The call with its shapes.
    shown: str
    op: str
    rule: str


@dataclass(frozen=True)
class Large:
    """An operator has an input or an output past 2^31 elements."""

    file: str
    line: int
    library: str
    #: As the library itself names it.
    op: str
    dtype: str
    shape: Sequence[int]
    wants_gradient: bool


Note = Started | Met | Large
_KINDS = {kind.__name__: kind for kind in (Started, Met, Large)}


def write(path: str, note: Note) -> None:
    """In one write, so that the notes of several processes do not mix."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND)
    except FileNotFoundError:  # this process has outlived the script, and must not fail for that
        return
    try:
        os.write(descriptor, (json.dumps([type(note).__name__, asdict(note)]) + "\n").encode())
    finally:
        os.close(descriptor)


def read(path: Path) -> list[Note]:
    """Each once, in the order in which they first came."""
    lines = map(json.loads, dict.fromkeys(path.read_text().splitlines()))
    return [_KINDS[kind](**fields) for kind, fields in lines]
