"""Inline checks: functions of plain asserts that stand in the notebook and run in the worker."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import nbformat


@dataclass(frozen=True)
class InlineCheck:
    id: str
    op: str
    family: str
    claim: str = ""
    direction: str = "forward"
    function: Callable[[int], None] | None = None
    #: The function's source by line number. cloudpickle does not send it, and a failed assert should show it.
    lines: tuple[tuple[int, str], ...] = ()
    layout = None
    native = False
    dtypes = ("",)


def inline_id(op: str, name: str) -> str:
    return f"{op}/inline-{name.replace('_', '-')}"


def declared_in(notebook: Path, family_of: Callable[[str], str]) -> list[InlineCheck]:
    """The checks that a notebook's `@run.check(op, claim)` decorators will add, found without running it."""
    checks = []
    for cell in nbformat.reads(notebook.read_text("utf-8"), nbformat.NO_CONVERT).cells:
        for node in ast.parse(cell.source).body if cell.cell_type == "code" else []:
            for decorator in node.decorator_list if isinstance(node, ast.FunctionDef) else []:
                if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == "run.check":
                    op, claim = map(ast.literal_eval, decorator.args)
                    checks.append(InlineCheck(inline_id(op, node.name), op, family_of(op), claim))  # type: ignore[attr-defined]
    return checks
