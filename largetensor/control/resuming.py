"""What a later sitting of a run takes over from an earlier one."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from largetensor.archive.folders import Archive
from largetensor.archive.run_folder import RunFolder
from largetensor.model.errors import BadParameters, validated
from largetensor.model.parameters import IDENTITY, Parameters
from largetensor.model.results import MODEL_FAMILY, Result
from largetensor.model.runs import Results
from largetensor.model.sizes import GIB


def begin(archive: Archive, parameters: Parameters, planned: list[str]) -> RunFolder:
    """A new run, with all that a later sitting needs already in its folder: it may be killed at any moment."""
    return archive.create(parameters.stored(), planned, local(parameters))


def inherited(stored: Results) -> dict[str, Any]:
    """A run's own parameters. Its time limit and its pruning were for that sitting alone."""
    keys = Parameters.model_fields.keys() - {"time_limit", "keep"}
    return {key: value for key, value in stored.run.parameters.items() if key in keys}


def local(parameters: Parameters) -> dict[str, Any]:
    """The parameters that are paths, in a form that holds from any working folder."""
    known, checks = parameters.known_failures, parameters.checks
    return {
        "known_failures": known and str(Path(known).expanduser().resolve()),
        "checks": [str(Path(name).expanduser().resolve()) for name in checks],
    }


def _check_that_no_file_is_forgotten(stored: Results, parameters: Parameters) -> None:
    """Without its files, a run would lose its own checks, and their failures with them."""
    run = stored.run
    if not (run.build or run.halted or stored.cases):
        raise BadParameters(f"{run.id} was ended before it had noted which files it was given: start a new run")
    flags = [
        f"--{key.replace('_', '-')} {name}"
        for key, names in run.files.items()
        for name in names
        if not getattr(parameters, key, True)
    ]
    if flags:
        raise BadParameters(f"{run.id} has lost its local.json, which says where its files are: give {' '.join(flags)}")


def with_its_files(parameters: Parameters, folder: RunFolder) -> Parameters:
    """The run's known-failure file and files of checks stand in for any that are not given."""
    if (kept := folder.local()) is None:
        _check_that_no_file_is_forgotten(folder.read(), parameters)
        return parameters
    missing = {key: value for key, value in kept.items() if not getattr(parameters, key, True)}
    return validated(Parameters, parameters.model_dump() | missing, f"{folder.path / 'local.json'}: ")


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
    had, has = case.budget_gib or 0, budget / GIB
    # A call can run out of memory that its plan did not foresee, so the plan alone does not tell.
    may_fit_now = had < (case.plan_gib or 0) <= has or (had + 1 <= has and not case.is_refused)
    return case.is_exhausted and (case.has_verdict or not may_fit_now)
