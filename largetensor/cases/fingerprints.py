"""A short digest of what a case checks, so that a result of an earlier check is never taken for one of today's.

It follows what the record does, not how its line is written, and is the same on every machine and Python version.
"""

from __future__ import annotations

import ast
import dataclasses
import dis
import hashlib
import linecache
import sys
from collections import defaultdict
from functools import cache, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from largetensor.cases.authors import is_installed, is_the_users
from largetensor.cases.inline import AnyCase, InlineCheck
from largetensor.cases.records import Arguments, Record
from largetensor.cases.variants import RULES
from largetensor.model import libraries
from largetensor.oracle.folded import Folded

#: Raise this when a change to the worker or the oracle alters what a verdict means. All evidence then starts afresh.
CHECKER = 1
_CACHED: Any = type(cache(print))
#: By the names that NumPy 1 has for them.
_RENAMED = {id(np.max): "amax", id(np.min): "amin"}
_OUR_REFERENCES = ("largetensor.libraries", "largetensor.cases.kinds", "largetensor.oracle.formulas")


@cache
def _definitions(source: str) -> dict[int, list[ast.FunctionDef | ast.Lambda]]:
    """By the line on which each begins."""
    found = defaultdict(list)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            found[min(each.lineno for each in (node, *getattr(node, "decorator_list", [])))].append(node)
    return found


def _dumped(node: ast.AST) -> str:
    """As Python 3.11 writes it."""
    options: dict[str, Any] = {"show_empty": True} if sys.version_info >= (3, 13) else {}
    return ast.dump(node, **options).replace(", type_params=[]", "")


def _inner(code: CodeType) -> list[CodeType]:
    return [code, *(each for constant in code.co_consts if isinstance(constant, CodeType) for each in _inner(constant))]


@cache
def _code(code: CodeType, file: str) -> tuple[str, list[str]]:
    """What the code says, without its comments and decorators, and the global names that it reads."""
    steps = [step for each in _inner(code) for step in dis.get_instructions(each)]
    names = sorted({step.argval for step in steps if step.opname == "LOAD_GLOBAL"})
    try:
        nodes = _definitions("".join(linecache.getlines(file)))[code.co_firstlineno]
    except SyntaxError:  # a cell with a magic
        nodes = []
    bodies = [
        part for node in nodes for part in (node.args, *(node.body if isinstance(node.body, list) else [node.body]))
    ]
    unread = [(step.opname, step.argrepr) for step in steps if not isinstance(step.argval, CodeType)]
    return " ".join(map(_dumped, bodies)) or repr(unread), names


def _is_followed(function: FunctionType) -> bool:
    """A library's functions go by their names. So do the oracle's, for which CHECKER stands."""
    if (function.__module__ or "").startswith("largetensor."):
        return function.__module__.startswith(_OUR_REFERENCES)
    if (function.__module__ or "").partition(".")[0] == "numpy" and not libraries.current().pins_numpy:
        return False  # NumPy 1 wraps its functions in code that is in no file, and NumPy 2 does not
    return not is_installed(function.__code__.co_filename)


def _is_the_users(what: type | ModuleType) -> bool:
    module = what.__module__ if isinstance(what, type) else what.__name__
    return is_the_users(module, getattr(sys.modules.get(module), "__file__", None))


def _members(kind: type) -> list[Any]:
    """Without the entries that Python adds to a class for itself."""
    own = {name: each for name, each in vars(kind).items() if not name.startswith(("__", "_abc_")) or callable(each)}
    return [kind.__bases__, own]


def _named_in(module: ModuleType, code: CodeType) -> dict[str, Any]:
    """What the code may read of a module."""
    names = {name for each in _inner(code) for name in each.co_names}
    return {name: value for name, value in vars(module).items() if name in names and not name.startswith("__")}


def _function(function: FunctionType, above: tuple[int, ...]) -> list[Any]:
    text, names = _code(function.__code__, function.__code__.co_filename)
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    # What is only imported is named in the text already.
    own = {
        name: value
        for name, value in used.items()
        if not isinstance(value, ModuleType) and _plain(value, above) != name
    }
    own |= {
        name: _named_in(value, function.__code__)
        for name, value in used.items()
        if isinstance(value, ModuleType) and _is_the_users(value)
    }
    own |= function.__kwdefaults__ or {}
    return [text, own, [cell.cell_contents for cell in function.__closure__ or ()], function.__defaults__]


def _plain(value: Any, above: tuple[int, ...] = ()) -> str:
    """Text that differs if the value does. An object that is not understood keeps its address, so it runs again."""
    if isinstance(value, float | np.floating):
        return f"{value:.12g}"
    if value is None or isinstance(value, int | str):
        return repr(value)
    if id(value) in above:
        return "itself"
    plain = partial(_plain, above=(*above, id(value)))
    if isinstance(value, list | tuple):
        return f"({','.join(map(plain, value))})"
    if isinstance(value, dict):
        return plain(list(value.items()))
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, FunctionType) and _is_followed(value):
        return plain(_function(value, (*above, id(value))))
    if isinstance(value, type) and _is_the_users(value):
        return plain(_members(value))
    if _is_the_users(type(value)) and hasattr(value, "__dict__"):
        return plain([type(value), vars(value)])
    if isinstance(value, property):
        return plain(value.fget)
    if isinstance(value, staticmethod | classmethod | _CACHED):
        return plain(value.__wrapped__)
    if isinstance(value, Arguments):
        return plain([value.positional, value.keywords])
    if isinstance(value, Folded):
        return plain([value.shape, value.core])
    if isinstance(value, partial):
        return plain([value.func, value.args, value.keywords])
    if isinstance(value, MethodType):
        return f"{plain(value.__self__)}.{value.__name__}"
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return plain([getattr(value, field.name) for field in dataclasses.fields(value) if field.compare])
    if type(value).__module__.startswith("scipy.stats"):  # a distribution, frozen or not
        return plain([value.dist.name, value.args, value.kwds] if hasattr(value, "dist") else value.name)
    if isinstance(value, np.integer):
        return str(value)
    return _RENAMED.get(id(value)) or getattr(value, "__name__", None) or repr(value)


def _declared(check: InlineCheck) -> Any:
    """The function of a check that has only been read from the notebook."""
    file, namespace = f"<{check.id}>", dict[str, Any]()
    linecache.cache[file] = (0, None, check.source.splitlines(keepends=True), file)
    exec(compile(check.source, file, "exec", optimize=0), namespace)
    return namespace[check.name]


class Fingerprints:
    """It remembers what cases share, so make another once a function or its globals may have changed."""

    def __init__(self) -> None:
        self._parts: dict[int, tuple[Any, str]] = {}

    def _part(self, value: Any) -> str:
        if id(value) not in self._parts:
            self._parts[id(value)] = value, _plain(value)
        return self._parts[id(value)][1]

    def _of_a_record(self, record: Record, layout: str, wrt: str | None, tolerance: float) -> list[str]:
        if origin := record.origin:
            inherited = self._of_a_record(origin, origin.layouts[0], None, tolerance)
            return [*inherited, repr((RULES, record.dtypes, layout, wrt))]
        shared = (record.reference, record.gradient, record.options, record.specimen(layout))
        settings = (tolerance, record.dtypes, record.returns, record.template, record.needs_real_output)
        return [*map(self._part, shared), repr((settings, layout, wrt))]

    def of(self, case: AnyCase) -> str:
        if isinstance(case, InlineCheck):
            parts = [_plain(case.function or _declared(case))]
        else:
            parts = self._of_a_record(case.record, case.layout, case.wrt, case.tolerance)
            # Each is named only where it is set and has a say, so that other cases keep their evidence.
            parts += ["rounding decides"] * (case.record.rounding_decides and case.record.is_retyped)
            parts += ["never on slices"] * case.record.needs_a_whole_run
            parts += ["with float positions"] * case.record.has_float_positions
            parts += [f"with the gradient of {name}" for name in case.record.together]
        parts += [script.text + script.digest for script in case.scripts]
        return hashlib.sha256(repr((CHECKER, case.op, case.native, parts)).encode()).hexdigest()[:12]
