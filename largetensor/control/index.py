"""The catalogue as plain data, for questions that should be answered at once: the catalogue takes seconds to load.

`python -m largetensor.control.indexing` makes it. It is passed over once a file that it was made from has changed.
"""

from __future__ import annotations

import gzip
import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from largetensor.model import libraries
from largetensor.model.libraries import Library
from largetensor.model.results import Direction

_PACKAGE = Path(__file__).resolve().parent.parent
_FILE = "index.json.gz"
#: What has a say in it, beside the notebook's inline checks.
_SOURCES = ("cases/*.py", "catalog/*.py", "oracle/*.py", "rules/*.py", "model/scale.py")
_OF_THE_LIBRARY = ("*.py", "kernels.json", "catalog/**/*.py", "rules/*.py")


class Entry(NamedTuple):
    id: str
    op: str
    family: str
    direction: Direction
    #: None where the case has shapes of its own.
    layout: str | None
    dtype: str
    mode: str
    native: bool
    #: For each rule that it meets, a size from which on it does.
    rules: dict[str, int]
    #: The fingerprint of its check.
    check: str = ""
    #: The elements in its layout, and its inputs and code. The stored ones are at the default size.
    extent: int = 0
    call: str = ""


@dataclass(frozen=True)
class Index:
    entries: dict[str, Entry]
    #: The kernel behind each name that users may write.
    kernels: dict[str, str]
    #: For a kernel that has no case under a name of its own, the cases of other operators that reach it.
    reached_by: dict[str, list[str]]


def _digest(library: Library) -> str:
    digest, places = hashlib.sha256(), {_PACKAGE: _SOURCES, library.folder: _OF_THE_LIBRARY}
    for folder, patterns in places.items():
        for path in sorted(path for pattern in patterns for path in folder.glob(pattern)):
            digest.update(path.read_bytes())
    cells = ("".join(cell["source"]) for cell in json.loads(library.notebook.read_bytes())["cells"])
    digest.update("".join(cell for cell in cells if "@run.check(" in cell).encode())
    return digest.hexdigest()


def write(index: Index) -> None:
    content = vars(index) | {"entries": list(index.entries.values())}
    library = libraries.current()
    (library.folder / _FILE).write_bytes(gzip.compress(f"{_digest(library)}\n{json.dumps(content)}".encode(), mtime=0))


def stored() -> Index | None:
    """None if it is out of date."""
    return _stored(libraries.current())


@cache
def _stored(library: Library) -> Index | None:
    with gzip.open(library.folder / _FILE) as file:
        if file.readline().decode().strip() != _digest(library):
            return None
        content = json.loads(file.read())
    return Index(**content | {"entries": {row[0]: Entry._make(row) for row in content["entries"]}})
