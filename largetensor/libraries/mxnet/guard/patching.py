"""Running a hook before a Python function, however its callers came by it.

Replacing a module's attribute would miss `from mxnet.np import split`, and every table of functions that MXNet keeps.
So the function object stays, and its code is exchanged for a stand-in. That has the function's own parameters, since
passing on `*args` and `**kwargs` would alone add a tenth to a small call.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable
from contextlib import ExitStack
from functools import cache
from types import CodeType, FunctionType
from typing import Any

#: Gets a call's arguments, with defaults filled in and by position where they can be. If it raises, no call is made.
Hook = Callable[..., object]

#: A function's globals and closure cannot be changed, so the stand-in finds its helpers in the place of a constant.
_HELPERS = "helpers"
_STAND_IN = f"""
def enclosing({{free}}):
    def stand_in({{parameters}}):
        {{declaration}}
        _original, _hook, _is_harmless, _describe, _plain = {_HELPERS!r}
        {{check}}
        return _original({{arguments}})
    return stand_in
"""
_ALWAYS = "_hook({arguments})"
_BY_KEY = "if not _is_harmless(_key := ({key})): _hook(_key, {arguments})"


@cache
def _stand_in(code: CodeType, check: str) -> CodeType:
    names = iter(code.co_varnames)
    positional = [next(names) for _ in range(code.co_argcount)]
    keywords = [next(names) for _ in range(code.co_kwonlyargcount)]
    rest = [f"*{next(names)}"] if code.co_flags & inspect.CO_VARARGS else []
    named = [f"**{next(names)}"] if code.co_flags & inspect.CO_VARKEYWORDS else []
    arguments = ", ".join([*positional, *rest, *(f"{name}={name}" for name in keywords), *named])
    key = [f"{name} if {name}.__class__ in _plain else _describe({name})," for name in (*positional, *keywords)]
    key += [f"_describe({name}) if {name} else None," for name in (each.lstrip("*") for each in (*rest, *named))]
    # A function only takes code that has as many free variables as its closure.
    free = ", ".join(f"_free{number}" for number in range(len(code.co_freevars)))
    source = _STAND_IN.format(
        free=free,
        parameters=", ".join([*positional, *(rest or ["*"] * bool(keywords)), *keywords, *named]),
        declaration=f"nonlocal {free}" if free else "",
        check=check.format(key=" ".join(key), arguments=arguments),
        arguments=arguments,
    )
    namespace: dict[str, Any] = {}
    exec(compile(source, "<largetensor.guard>", "exec"), namespace)
    return namespace["enclosing"](*code.co_freevars).__code__.replace(co_name=code.co_name)


def _copy(function: FunctionType) -> FunctionType:
    copy = FunctionType(
        function.__code__, function.__globals__, function.__name__, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__, copy.__qualname__ = function.__kwdefaults__, function.__qualname__
    return copy


class Patches(ExitStack):
    """Closing it takes every hook off again."""

    def before(self, function: FunctionType, hook: Hook) -> None:
        self._exchange(function, _ALWAYS, (hook, None, None, None))

    def before_unless(
        self,
        function: FunctionType,
        hook: Hook,
        is_harmless: Callable[[Hashable], bool],
        describe: Callable[[Any], Hashable],
        plain: frozenset[type],
    ) -> None:
        """The hook gets a key before the arguments: what `describe` makes of each, or a `plain` one as it is."""
        self._exchange(function, _BY_KEY, (hook, is_harmless, describe, plain))

    def _exchange(self, function: FunctionType, check: str, helpers: tuple[Any, ...]) -> None:
        code, helpers = _stand_in(function.__code__, check), (_copy(function), *helpers)
        self.callback(setattr, function, "__code__", function.__code__)
        function.__code__ = code.replace(
            co_consts=tuple(helpers if each == _HELPERS else each for each in code.co_consts)
        )
