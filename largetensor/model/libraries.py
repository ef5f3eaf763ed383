"""The libraries that can be checked. Each is a folder of `largetensor/libraries`, which is reached only from here.

A process works on one library at a time, as a run does. docs/architecture.md says what goes into such a folder.
"""

from __future__ import annotations

import importlib
import importlib.util
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

_HOME = importlib.import_module("largetensor.libraries")
#: Also the library of every file that does not name one.
DEFAULT: str = _HOME.DEFAULT
NAMES = tuple(each.name for each in pkgutil.iter_modules(_HOME.__path__))


@dataclass(frozen=True, eq=False)
class Library:
    """What can be said of a library without loading it."""

    #: As it is imported, and as it is written in a sentence.
    name: str
    title: str
    #: The release that its rules describe, and that release's tag in its source.
    version: str
    tag: str
    #: What a user who lacks it should do.
    how_to_get: str
    #: An operator to name in a hint.
    example: str
    #: The modules of its catalogue, in the order of its notebook's sections.
    families: tuple[str, ...]
    #: Each operator is tried in these too.
    dtypes: tuple[str, ...]
    notebook: Path
    #: The folder with its `quick.yaml` and its `known_failures.yaml`.
    profiles: Path
    #: The folder of its reference run, and the page that is generated from its rules.
    reference: Path
    findings: Path
    #: Where its runs go if the user does not say.
    archive: str
    #: Patterns of the user's environment variables: those that can change which kernel runs, and those that would
    #: take the poisoned memory out of the way.
    switches: str
    bypasses: str
    #: What a worker needs, whatever the user has set, and what a plain script needs to run beside others.
    environment: Mapping[str, str] = field(default_factory=dict)
    plain_environment: Mapping[str, str] = field(default_factory=dict)
    #: How its code spells a dtype, from the name.
    dtype_in_code: str = "{!r}"
    #: It runs with one release of NumPy alone, so a fingerprint need not be the same under another.
    pins_numpy: bool = False
    #: It makes a bfloat16 by cutting a float32 off, not by rounding it.
    cuts_bfloat16: bool = False

    @property
    def folder(self) -> Path:
        return Path(_HOME.__path__[0], self.name)

    @property
    def known_failures(self) -> Path:
        return self.profiles / "known_failures.yaml"

    @property
    def is_installed(self) -> bool:
        return importlib.util.find_spec(self.name) is not None

    def part(self, name: str) -> Any:
        """One of its modules, such as "catalog" or "adapter"."""
        return importlib.import_module(f"{_HOME.__name__}.{self.name}.{name}")


@cache
def named(name: str) -> Library:
    return importlib.import_module(f"{_HOME.__name__}.{name}").LIBRARY


def every() -> list[Library]:
    return [named(name) for name in NAMES]


_in_use = DEFAULT


def current() -> Library:
    return named(_in_use)


def use(name: str) -> Library:
    global _in_use
    _in_use = name
    return current()
