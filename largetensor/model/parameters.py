"""A run's parameters: the keys of a params file, of the notebook's `parameters` cell, and of the flags."""

from __future__ import annotations

import os
import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from largetensor.model import libraries
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE, GIB, MAX_SIZE, parse_bytes, parse_count

_LEAST_MEMORY = GIB // 2
#: Results made under different values of these cannot stand in one run.
IDENTITY = ("library", "size", "large_x", "small_y", "seed", "inputs")


def _patterns(value: Any) -> Any:
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError("give a family, an operator or a case id, or a list of them")
    if any(not item.replace(",", "").strip() for item in items):
        raise ValueError('a pattern is empty: give "*" for everything')
    patterns = [part.strip() for item in items for part in item.split(",") if part.strip()]
    return [] if patterns == ["*"] else patterns


def _enough(nbytes: int) -> int:
    if nbytes < _LEAST_MEMORY:
        raise ValueError(f"{nbytes:,} bytes is less than the 512MiB that a worker needs to start (give a unit: 16GiB)")
    return nbytes


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"{value} is not a number")
    return value


def _clock(value: Any) -> Any:
    if not (isinstance(value, str) and ":" in value):
        return value
    if not (time := re.fullmatch(r"\s*(\d+):([0-5]\d):([0-5]\d)\s*", value)):
        raise ValueError(f"{value!r} could be hours or minutes: write seconds, or all three parts as in 6:00:00")
    return int(time[1]) * 3600 + int(time[2]) * 60 + int(time[3])


def _usable_name(name: str) -> str:
    if not name or any(unicodedata.category(each) in ("Cc", "Cs") for each in name):
        raise ValueError(f"{name!r} is not a usable name")
    os.fsencode(name)  # or its error says that the locale has no such letter
    return name


def library_named(word: str) -> str:
    """By the name under which it is imported, or by its title."""
    names = {each.lower(): library.name for library in libraries.every() for each in (library.name, library.title)}
    if not (name := names.get(word.strip().lower())):
        raise ValueError(f"{word!r} is not one of {', '.join(libraries.NAMES)}")
    return name


def shown_path(name: str) -> str:
    path = Path(name).expanduser().resolve()
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else path.name


Name = Annotated[str, BeforeValidator(lambda v: str(v) if isinstance(v, Path) else v), AfterValidator(_usable_name)]
Count = Annotated[int, BeforeValidator(parse_count)]
Number = BeforeValidator(_not_a_flag)
Seconds = Annotated[float, Number, BeforeValidator(_clock), Field(gt=0, allow_inf_nan=False)]


class Parameters(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    library: Annotated[str, AfterValidator(library_named)] = libraries.DEFAULT
    size: Count = DEFAULT_SIZE
    large_x: Count | None = None
    small_y: Count = 50
    only: Annotated[list[str], BeforeValidator(_patterns)] = []
    memory: Annotated[int, BeforeValidator(parse_bytes), AfterValidator(_enough)] | None = None
    seed: Annotated[int, Number, Field(ge=0, lt=2**31)] = 0
    timeout: Seconds | None = None
    time_limit: Seconds | None = None
    inputs: Literal["aliased", "dense"] = "aliased"
    #: With "auto", a run under a time limit first gives slices to the cases that have no evidence.
    slices: Literal["auto", "only", "never"] = "auto"
    #: Left out, it is the library's own archive.
    out: Name | None = None
    keep: Annotated[int, Number, Field(ge=1)] | None = None
    known_failures: Name | None = None
    #: A case that is broken turns the run red, even if its failure is known.
    strict: bool = False
    checks: Annotated[list[Name], BeforeValidator(lambda v: list(v) if isinstance(v, list | tuple) else [v])] = []
    scheduler: Name | None = None
    #: The folder in `out` of a run to go on with.
    resume: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if value is not None or key not in cls.model_fields}

    @model_validator(mode="after")
    def _tall_is_usable(self) -> Parameters:
        rows, columns = self.scale.large_x, self.small_y
        if min(rows, columns) < 2:
            raise ValueError(f"large_x and small_y must each be 2 or more, not {rows:,} and {columns:,}")
        if self.large_x and rows * columns > MAX_SIZE:
            raise ValueError(f"large_x times small_y is past the limit of 2^36 ({MAX_SIZE:,}) elements")
        return self

    @property
    def scale(self) -> Scale:
        return Scale.of(self.size, self.large_x, self.small_y)

    @property
    def folder(self) -> Path:
        return Path(self.out or libraries.named(self.library).archive).expanduser()

    def stored(self) -> dict[str, Any]:
        """What results.json keeps: no path or address, as reports are passed around."""
        return self.model_dump(exclude={"out", "known_failures", "checks", "scheduler", "resume"})

    def files(self) -> dict[str, list[str]]:
        """For a command that runs a case again. A file outside the working folder goes by its name alone."""
        given = {"known_failures": filter(None, [self.known_failures]), "checks": self.checks}
        return {key: names for key, paths in given.items() if (names := [shown_path(path) for path in paths])}
