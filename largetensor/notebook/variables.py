"""A run's parameters, as the variables of a notebook hold them."""

from __future__ import annotations

import ast
import copy
from numbers import Number
from pathlib import Path
from typing import Any

from largetensor.model.parameters import Parameters


def _injected_names(namespace: dict[str, Any]) -> set[str]:
    """papermill only warns of a parameter that it does not know, so its cell is read here."""
    cells = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters\n")]
    names = {node.id for cell in cells for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name)}
    return names - {"PAPERMILL_INPUT_PATH", "PAPERMILL_OUTPUT_PATH"}


def _could_be_a_parameter(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(each, str | Path) for each in value)
    return value is None or isinstance(value, str | Number | Path)


def reused(namespace: dict[str, Any], earlier: dict[str, Any]) -> list[str]:
    """The names that have since been given to something else, as in `out = nd.degrees(x)`."""
    return [name for name in earlier if name in namespace and not _could_be_a_parameter(namespace[name])]


def read(namespace: dict[str, Any], earlier: dict[str, Any]) -> dict[str, Any]:
    """For a name that has been reused, its earlier value stands."""
    now = {
        name: namespace[name] for name in (*Parameters.model_fields, *_injected_names(namespace)) if name in namespace
    }
    return copy.deepcopy(now | {name: earlier[name] for name in reused(namespace, earlier)})


def changed(namespace: dict[str, Any], earlier: dict[str, Any]) -> list[str]:
    now = read(namespace, earlier)
    return sorted(name for name, value in earlier.items() if repr(now.get(name, value)) != repr(value))
