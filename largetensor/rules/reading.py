"""The calls in a case's code, as an attempt stores it. The code is read, and never run.

# x: float32 (2, 4160)
out = np.rot90(x)
# then the gradient of x
"""

from __future__ import annotations

import ast
import re
from functools import lru_cache
from typing import Any

from largetensor.model import libraries
from largetensor.rules.book import call_of, may_meet, operator_of
from largetensor.rules.calls import Call, Input
from largetensor.rules.rule import Rule


def _inputs(text: str) -> dict[str, Input]:
    lines = re.findall(r"^# then the gradient of (.+)$", text, re.MULTILINE)
    wanted = re.findall(r"\w+", " ".join(lines).replace("in one pass with that of", ""))
    return {
        name: Input(tuple(map(int, re.findall(r"\d+", shape))), dtype, wants_gradient=name in wanted)
        for name, dtype, shape in re.findall(r"^# (\w+): (\w+) \(([\d, ]*)\)$", text, re.MULTILINE)
    }


class _Reader(ast.NodeVisitor):
    """A visit gives an expression's value: a literal, an input, or None for what only the library could work out."""

    def __init__(self, inputs: dict[str, Input], onednn: bool) -> None:
        self._names: dict[str, Any] = dict(inputs)
        self._onednn = onednn
        self.calls: list[Call] = []

    def visit_Constant(self, node: ast.Constant) -> Any:
        return node.value

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        value = self.visit(node.operand)
        return -value if isinstance(node.op, ast.USub) and isinstance(value, int | float) else None

    def visit_Name(self, node: ast.Name) -> Any:
        return Ellipsis if node.id == "Ellipsis" else self._names.get(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        """A constant of the library's, such as a dtype, goes by its name."""
        return node.attr if ast.unparse(node.value) == libraries.current().name else self.generic_visit(node)

    def visit_Tuple(self, node: ast.Tuple) -> Any:
        return tuple(map(self.visit, node.elts))

    def visit_List(self, node: ast.List) -> Any:
        return list(map(self.visit, node.elts))

    def visit_Assign(self, node: ast.Assign) -> None:
        self._names[ast.unparse(node.targets[0])] = self.visit(node.value)

    def visit_Call(self, node: ast.Call) -> Any:
        name, positional = ast.unparse(node.func), list(map(self.visit, node.args))
        keywords = {each.arg: self.visit(each.value) for each in node.keywords if each.arg}
        if name == "slice":
            return slice(*positional)
        own, returned = libraries.current().part("names"), None
        if isinstance(node.func, ast.Attribute) and isinstance(owner := self.visit(node.func.value), Input):
            returned = own.returned_by(node.func.attr, owner, positional, keywords)
            name, positional = own.ARRAY + node.func.attr, [owner, *positional]
            if node.func.attr in own.IN_PLACE:
                self._names[ast.unparse(node.func.value)] = returned
        if call := call_of(name, positional, keywords, onednn=self._onednn):
            self.calls.append(call)
        return returned


def calls_in(text: str, op: str, onednn: bool) -> list[Call]:
    """Those that some rule is about. If `op` is a block, it passes the inputs on to its operator."""
    inputs = _inputs(text)
    if op.startswith(libraries.current().part("names").BLOCK) and (operator := operator_of(op)):
        call = call_of(operator, list(inputs.values()), onednn=onednn)
        return [call] if call else []
    reader = _Reader(inputs, onednn)
    try:
        reader.visit(ast.parse(text))
    except SyntaxError:  # an inline check stores its claim
        return []
    return reader.calls


@lru_cache(maxsize=4096)
def met_in(text: str, op: str, onednn: bool) -> tuple[Rule, ...]:
    return tuple(dict.fromkeys(rule for call in calls_in(text, op, onednn) for rule in may_meet(call)))
