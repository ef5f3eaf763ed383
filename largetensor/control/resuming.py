"""What a later sitting of a run takes over from an earlier one."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from largetensor.archive.run_folder import RunFolder
from largetensor.model.errors import BadParameters
from largetensor.model.parameters import IDENTITY, Parameters
from largetensor.model.results import MODEL_FAMILY, Result
from largetensor.model.runs import Results
from largetensor.model.sizes import GIB


def inherited(folder: RunFolder, stored: Results) -> dict[str, Any]:
    """A run's own parameters. Its time limit was for that sitting alone."""
    kept = {key: stored.run.parameters.get(key) for key in (*IDENTITY, "only", "memory", "timeout", "slices")}
    return kept | (folder.local() or {})


def local(parameters: Parameters) -> dict[str, Any]:
    """The parameters that are paths, in a form that holds from any working folder."""
    known, checks = parameters.known_failures, parameters.checks
    return {
        "known_failures": known and str(Path(known).expanduser().resolve()),
        "checks": [str(Path(name).expanduser().resolve()) for name in checks],
    }


def with_its_files(parameters: Parameters, folder: RunFolder) -> Parameters:
    kept = {key: value for key, value in (folder.local() or {}).items() if not getattr(parameters, key, True)}
    return parameters.model_copy(update=kept)


def check_resumable(stored: Results, parameters: Parameters) -> None:
    if MODEL_FAMILY in (stored.run.parameters.get("only") or []) and stored.run.model:
        raise BadParameters(f"{stored.run.id} checked a model: give --model again")
    for key in IDENTITY:
        was, now = stored.run.parameters.get(key), getattr(parameters, key)
        if was != now:
            raise BadParameters(f"cannot resume {stored.run.id}: its {key} is {was}, not {now}")


def is_settled(case: Result, budget: int, only_slices: bool) -> bool:
    """Whether running it again, in `budget` bytes, would show no more."""
    if only_slices:
        return case.has_verdict or bool(case.sliced)
    now_fits = not case.has_verdict and (case.budget_gib or 0) < (case.plan_gib or 0) <= budget / GIB
    return case.is_exhausted and not now_fits
