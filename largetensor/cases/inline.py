"""Inline checks: functions of plain asserts that stand in the notebook and run in the worker."""

from __future__ import annotations

import ast
import inspect
import json
import linecache
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from largetensor.cases.records import Case, require_a_name
from largetensor.cases.scripts import Script
from largetensor.model.errors import BadParameters
from largetensor.model.results import OWN_FAMILY, Direction


@dataclass(frozen=True)
class InlineCheck:
    name: str
    op: str
    family: str
    claim: str
    direction: Direction = "forward"
    native: bool = False
    #: The code that defines it. cloudpickle does not send that, and a failed assert should show its line.
    source: str = ""
    function: Callable[[int], None] | None = None
    scripts: tuple[Script, ...] = ()
    #: A pass counts only if an assert ran. A small control is let off.
    must_assert: bool = True
    layout = rank = scale = None
    dtypes = ("",)

    @property
    def is_complete(self) -> bool:
        """Not so a check of the notebook's whose cell has not run."""
        return self.function is not None

    @property
    def id(self) -> str:
        return f"{self.op}/inline-{self.name.replace('_', '-')}"


AnyCase = Case | InlineCheck
#: What `check` has declared since a file of checks was last loaded.
DECLARED: list[InlineCheck] = []


def _require_a_plain_function(function: object) -> None:
    if not inspect.isfunction(function):
        raise BadParameters(f"a check is a function of `size`, not a {type(function).__name__}")
    if function.__code__.co_flags & (inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise BadParameters(f"{function.__name__} has `yield` or `async` in it, so its asserts would never run")


def inline_check(
    function: Callable[[int], None], op: str, family: str, claim: str, direction: Direction, onednn: bool
) -> InlineCheck:
    require_a_name(op)
    _require_a_plain_function(function)
    if direction not in ("forward", "backward"):
        raise BadParameters(f'a direction is "forward" or "backward", not {direction!r}')
    source = "".join(linecache.getlines(function.__code__.co_filename))
    return InlineCheck(function.__name__, op, family, str(claim), direction, not onednn, source, function)


def check(op: str, claim: str, *, direction: Direction = "forward", onednn: bool = True) -> Callable:
    """In a file of checks, decorate a function of `size` that makes plain asserts. It runs as a case."""

    def declare(function: Callable[[int], None]) -> Callable[[int], None]:
        DECLARED.append(inline_check(function, op, OWN_FAMILY, claim, direction, onednn))
        return function

    return declare


def _check_call(node: ast.stmt) -> ast.Call | None:
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
    return next((d for d in decorators if isinstance(d, ast.Call) and ast.unparse(d.func) == "run.check"), None)


def declared_in(notebook: Path, family_of: Callable[[str], str]) -> list[InlineCheck]:
    """The checks that a notebook's `@run.check(op, claim)` decorators will add, found without running it."""
    checks = []
    for cell in json.loads(notebook.read_bytes())["cells"]:
        text = "".join(cell["source"])
        nodes = ast.parse(text).body if cell["cell_type"] == "code" and "@run.check(" in text else []
        for node in nodes:
            if isinstance(node, ast.FunctionDef) and (call := _check_call(node)):
                op, claim = map(ast.literal_eval, call.args)
                options = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
                needed = [other for other in nodes if other is node or not _check_call(other)]
                source = "\n\n\n".join(ast.get_source_segment(text, each) or "" for each in needed)
                direction, native = options.get("direction", "forward"), not options.get("onednn", True)
                checks.append(InlineCheck(node.name, op, family_of(op), claim, direction, native, source))
    return checks
