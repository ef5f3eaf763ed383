"""How the cases that meet a rule have failed in reference runs. A rule covers no failure that is worse than that."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from largetensor.model import libraries


@dataclass(frozen=True)
class Sighting:
    dtype: str
    elements: int
    kind: str
    #: The first wrong index and the share of wrong elements, where every element was checked.
    index: int | None = None
    share: float | None = None


#: By the id of the case. It has one for each dtype and size.
Sightings = dict[str, list[Sighting]]


def file() -> Path:
    """`python -m largetensor.report.findings` writes it."""
    return libraries.current().folder / "rules/seen.json"


@cache
def _read(path: Path) -> Sightings:
    return {case: [Sighting(**fields) for fields in own] for case, own in json.loads(path.read_bytes()).items()}


def read() -> Sightings:
    return _read(file())


def write(sightings: Sightings) -> None:
    file().write_text(as_text(sightings))
    _read.cache_clear()


def as_text(sightings: Sightings) -> str:
    def line(case: str) -> str:
        own = [{key: value for key, value in asdict(each).items() if value is not None} for each in sightings[case]]
        return f"{json.dumps(case)}: {json.dumps(own)}"

    return "{\n" + ",\n".join(map(line, sorted(sightings))) + "\n}\n"
