"""A PyTorch model has no graph to read, so it is checked by the guard. This says so to whoever brings one."""

from __future__ import annotations

from typing import Any, NoReturn

from largetensor.model.errors import BadParameters


def is_a_model(what: Any) -> bool:
    return hasattr(what, "state_dict")


def verify(*_: Any) -> NoReturn:
    raise BadParameters(
        "a PyTorch model is checked by the guard: run it under `with largetensor.guard():`, "
        "or run its script with `largetensor-report --guard SCRIPT`"
    )


command = verify
