"""What a later sitting of a run may take over from an earlier one."""

from __future__ import annotations

from largetensor.model.errors import BadParameters
from largetensor.model.parameters import IDENTITY, Parameters
from largetensor.model.results import Result
from largetensor.model.runs import Results
from largetensor.model.sizes import GIB


def check_resumable(stored: Results, parameters: Parameters) -> None:
    for key in IDENTITY:
        was, now = stored.run.parameters.get(key), getattr(parameters, key)
        if was != now:
            raise BadParameters(f"cannot resume {stored.run.id}: its {key} is {was}, not {now}")


def is_settled(case: Result, budget: int) -> bool:
    """Whether running it again, in `budget` bytes, would show no more."""
    now_fits = not case.has_verdict and (case.budget_gib or 0) < (case.plan_gib or 0) <= budget / GIB
    return not (case.pending or case.hurried or now_fits)
