"""A run as results.json stores it, and the verdict that follows from its results."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import AwareDatetime, field_validator

from largetensor.model import libraries
from largetensor.model.attempts import ByLibrary, Stored
from largetensor.model.evidence import Evidence, Grade
from largetensor.model.networks import Network, unanswered
from largetensor.model.results import Result
from largetensor.model.sizes import LIMITS

FORMAT = 1
_NAMED = 3


def sizes_of(parameters: Mapping[str, Any]) -> str:
    """Results say something of each other only where this is the same."""
    return " ".join(str(parameters.get(key)) for key in ("size", "large_x", "small_y", "inputs"))


class Registered(Stored):
    """One forward operator of the build's registry."""

    name: str
    namespace: str = ""
    #: A case that reaches its kernel, and whether that case has a verdict past 2^31 elements.
    case: str | None = None
    judged: bool = False
    #: Why no case can reach it.
    reason: str | None = None


class Header(ByLibrary):
    stored_by_library = "build"

    id: str
    started: AwareDatetime
    parameters: dict[str, Any]
    planned: list[str] = []
    #: Its version, its commit and its features.
    build: dict[str, Any] = {}
    #: The fingerprint of the library, and the user's environment variables that are part of it.
    library: str = ""
    switches: dict[str, str] = {}
    machine: dict[str, Any] = {}
    #: Those of earlier sittings, where they were others.
    earlier_machines: list[dict[str, Any]] = []
    finished: AwareDatetime | None = None
    #: Why there is no verdict, if there is none.
    halted: str | None = None
    #: Empty unless the run has every family in it.
    census: list[Registered] = []
    #: The names of the known-failure file and the files of checks, if the run was given any.
    files: dict[str, list[str]] = {}
    #: The code of the user's own checks, by file or by case.
    code: dict[str, str] = {}
    #: The last model that was checked, and those before it.
    model: Network | None = None
    earlier_models: list[Network] = []

    @property
    def models(self) -> list[Network]:
        return [*self.earlier_models, self.model] if self.model else []

    @field_validator("parameters")
    @classmethod
    def _has_size_and_seed(cls, parameters: dict[str, Any]) -> dict[str, Any]:
        if not all(isinstance(parameters.get(key), int) for key in ("size", "seed")):
            raise ValueError("the size or the seed is missing")
        return parameters | {"library": parameters.get("library", libraries.DEFAULT)}

    @property
    def library_name(self) -> str:
        return str(self.parameters["library"])

    @property
    def is_small(self) -> bool:
        return self.parameters["size"] <= LIMITS[0]

    @property
    def sizes(self) -> str:
        return sizes_of(self.parameters)

    @property
    def version(self) -> str:
        return str(self.build.get("version", "unknown"))


def _some(case_ids: tuple[str, ...]) -> str:
    return ", ".join(case_ids[:_NAMED]) + (f" and {len(case_ids) - _NAMED:,} more" if case_ids[_NAMED:] else "")


def _is_an_old_worry(case: Result) -> bool:
    return (case.grade is Grade.BROKEN or case.suspect) and not (case.is_new_failure or case.is_new_suspect)


@dataclass(frozen=True, repr=False)
class Verdict:
    """True when green, so that `assert verdict, verdict` reads and fails well."""

    grades: Mapping[Grade, int]
    new_failures: tuple[str, ...]
    fixed: tuple[str, ...]
    #: Why there is no verdict, if there is none.
    halted: str | None = None
    #: Cases with a symptom that is neither confirmed nor cleared, and those of them that the maps did not have.
    suspects: tuple[str, ...] = ()
    new_suspects: tuple[str, ...] = ()
    #: In a strict run: the cases that are known to be broken, or still suspect.
    broken: tuple[str, ...] = ()

    @classmethod
    def of(cls, results: Iterable[Result], halted: str | None = None, to_go: int = 0, strict: bool = False) -> Verdict:
        """`to_go` counts the planned cases that have no result."""
        cases = list(results)
        counts = Counter(case.grade for case in cases) + Counter({Grade.UNKNOWN: to_go})
        return cls(
            grades={grade: counts[grade] for grade in Grade},
            new_failures=tuple(case.id for case in cases if case.is_new_failure),
            fixed=tuple(case.id for case in cases if case.fixed),
            halted=halted,
            suspects=tuple(case.id for case in cases if case.suspect),
            new_suspects=tuple(case.id for case in cases if case.is_new_suspect),
            broken=tuple(case.id for case in cases if strict and _is_an_old_worry(case)),
        )

    def with_broken_layers(self, names: list[str]) -> Verdict:
        """Layers of a model that are broken without a run, and so have no case."""
        grades = {**self.grades, Grade.BROKEN: self.grades[Grade.BROKEN] + len(names)}
        return replace(self, grades=grades, new_failures=(*names, *self.new_failures))

    @property
    def exit_code(self) -> int:
        if self.halted:
            return 3
        return 1 if self.new_failures or self.fixed or self.new_suspects or self.broken else 0

    @property
    def word(self) -> str:
        return {0: "Green", 1: "Red", 3: "No verdict"}[self.exit_code]

    @property
    def counts(self) -> str:
        return ", ".join(f"{count:,} {grade}" for grade, count in self.grades.items())

    @property
    def why(self) -> str:
        new, fixed = len(self.new_failures), len(self.fixed)
        suspects = len(self.new_suspects)
        reasons = [
            self.halted,
            new and f"{new:,} new failure{'s' * (new > 1)}: {_some(self.new_failures)}",
            suspects and f"{suspects:,} new suspect{'s' * (suspects > 1)}: {_some(self.new_suspects)}",
            self.broken and f"the run is strict, with {len(self.broken):,} broken or suspect: {_some(self.broken)}",
            fixed and f"{fixed:,} known failure{'s now pass' if fixed > 1 else ' now passes'}: {_some(self.fixed)}",
        ]
        return "; ".join(str(reason) for reason in reasons if reason)

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def __repr__(self) -> str:
        older = tuple(case_id for case_id in self.suspects if case_id not in self.new_suspects)
        in_doubt = f". Still suspect: {_some(older)}" if older else ""
        return f"{self.word}{f' ({self.why})' if self.why else ''}: {self.counts}{in_doubt}"


class Results(Stored):
    """The contents of results.json."""

    format: Literal[1] = 1
    run: Header
    cases: list[Result]

    def evidence(self) -> dict[str, Evidence]:
        return {case.id: case.as_evidence(self.run.id, self.run.started) for case in self.cases}

    @property
    def verdict(self) -> Verdict:
        missing = set(self.run.planned) - {case.id for case in self.cases}
        halted = self.run.halted
        if not halted and (missing or not self.run.finished):
            halted = f"the run was cut short, with {len(missing):,} of its cases to go"
        ruled, unknown = unanswered(self.run.models, self.cases)
        if not halted and self.run.model:
            if unknown and not ruled and not any(case.is_new_failure for case in self.cases):
                halted = f"{unknown} of the model's layers could not be checked"
        elif not halted and not any(case.has_verdict or case.is_new_suspect for case in self.cases):
            halted = "no case ran"
        strict = bool(self.run.parameters.get("strict"))
        return Verdict.of(self.cases, halted, len(missing), strict=strict).with_broken_layers(ruled)
