"""Reading a case that the first release stored. It has the fields that attempts give, and no attempts."""

from __future__ import annotations

from typing import Any

from largetensor.model.attempts import Attempt, Ending, Role
from largetensor.model.reasons import Obstacle


def _attempts(case: dict[str, Any]) -> list[dict[str, Any]]:
    def bare(role: Role, ending: Ending, **fields: Any) -> dict[str, Any]:
        return {"role": role, "ending": ending, "dtype": case["dtype"], **fields}

    if case["status"] == "not_run":
        needed = case.get("plan_gib")
        return [bare(Role.CHECK, Ending.TOO_LARGE, plan_gib=needed)] if needed else []
    measured = {name: case[name] for name in Attempt.model_fields if name in case}
    if case.get("control") == "fail":
        return [bare(Role.CONTROL, Ending.FAILED) | measured]
    attempts = [bare(Role.CONTROL, Ending.PASSED)]
    if case.get("hurried"):
        attempts.append(bare(Role.CHECK, Ending.TOO_SLOW))
    attempts.append(bare(Role.CHECK, {"pass": Ending.PASSED, "fail": Ending.FAILED}[case["status"]]) | measured)
    for role, field in {Role.REPEAT: "recurred", Role.UNDER_LIMIT: "under_limit"}.items():
        failed = (case.get("failure") or {}).get(field)
        if failed is not None:
            attempts.append(bare(role, Ending.FAILED if failed else Ending.PASSED))
    return attempts


def with_attempts(case: dict[str, Any]) -> dict[str, Any]:
    """The case with the attempts from which each of its stored fields follows again."""
    try:
        added = {"asked": {"dtype": case["dtype"], "elements": case["elements"]}, "attempts": _attempts(case)}
    except (KeyError, TypeError, AttributeError):
        raise ValueError("a case lacks its status, dtype or size") from None
    if case["status"] == "not_run":
        kind = Obstacle.TIME if case.get("pending") else Obstacle.MEMORY
        added["obstacle"] = {"kind": kind, "text": case.get("reason") or ""}
    if case.get("known") or case.get("fixed"):
        added["listing"] = "known" if case.get("known") else "fixed"
    return case | added
