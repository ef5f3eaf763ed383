"""Which of MXNet's Python functions are watched, and how their arguments become a call that the rules can read."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np

from largetensor import rules
from largetensor.libraries.mxnet import LIBRARY
from largetensor.libraries.mxnet.guard import keys, library
from largetensor.libraries.mxnet.guard.library import Array
from largetensor.rules import Input

#: `mx.np` and `mx.npx` hand their calls on to these modules, which MXNet's other functions and users call directly.
_INNER = {"np": "nd.numpy", "npx": "nd.numpy_extension"}
#: Functions that are generated from MXNet's registry. A rule reads their options as it reads a node's, by name.
_REGISTERED = ("_", "npi.", "nd._internal.")
_CONTAINERS = (list, tuple, set, dict)


@cache
def _parameters(function: FunctionType) -> list[str]:
    """Those that can be given by position and by name."""
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]


def _holds_an_array(value: Any) -> bool:
    return any(isinstance(each, Input) for each in (value if isinstance(value, list | tuple) else [value]))


@dataclass(frozen=True)
class Watched:
    spelling: str
    #: The function that users call, and the one with the hook: the same, or the one that it hands on to.
    public: FunctionType
    function: FunctionType

    def without_defaults(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The same call with the defaults left out, for the rules to fill in their own."""
        code, defaults = self.function.__code__, self.function.__defaults__ or ()
        if len(args) > code.co_argcount:
            return list(args), dict(kwargs)
        is_default = [False] * (code.co_argcount - len(defaults))
        is_default += map(operator.is_, args[len(is_default) :], defaults)
        first = [*is_default, True].index(True)
        later = {code.co_varnames[at]: args[at] for at in range(first, len(args)) if not is_default[at]}
        return list(args[:first]), later | dict(kwargs)

    def _read_by_position(self) -> int | None:
        """How many arguments the rule's signature takes in the order of the function with the hook. None is all."""
        own = _parameters(self.function)
        if own and (own != _parameters(self.public) or self.spelling.startswith(_REGISTERED)):
            return 0
        listed = getattr(rules.spellings(LIBRARY)[self.spelling].spellings[self.spelling], "positional", ["*"])
        return None if any(name.startswith("*") for name in listed) else len(listed)

    def as_spelt(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """As the rule takes them. The leading arrays go by position, since it may have other names for them."""
        public, positional = _parameters(self.public), list(args[: self._read_by_position()])
        named = dict(list(zip(_parameters(self.function), args, strict=False))[len(positional) :]) | dict(kwargs)
        named.pop("out", None)
        for name in public[len(positional) : self._read_by_position() or None]:
            if not _holds_an_array(named.get(name)):
                break
            positional.append(named.pop(name))
        return positional, named


def _only_forwards(spelling: str, function: FunctionType) -> bool:
    """A method such as `NDArray.sum`, which hands its arguments to a function that is watched too."""
    owner, _, name = spelling.rpartition(".")
    module, names = {"NDArray": ("nd", ("op", name)), "np.ndarray": ("np", (name,))}.get(owner, ("", None))
    return function.__code__.co_names == names and f"{module}.{name}" in rules.spellings(LIBRARY)


def _innermost(spelling: str, public: FunctionType) -> FunctionType:
    module, _, path = spelling.partition(".")
    inner = library.function(f"{_INNER[module]}.{path}") if module in _INNER else None
    names = inspect.unwrap(public).__code__.co_names
    hands_on = any(name.startswith("_mx_nd_np") for name in names) and path.rpartition(".")[2] in names
    return inner if inner and hands_on and set(_parameters(inner)) == set(_parameters(public)) else public


def _function(spelling: str) -> FunctionType | None:
    if spelling.startswith("_npi_"):
        return library.function(spelling.replace("_npi_", "npi."))
    return library.function(f"nd._internal.{spelling}" if spelling.startswith("_") else spelling)


@cache
def watched() -> list[Watched]:
    """Each function once, under its first spelling."""
    found: dict[FunctionType, Watched] = {}
    for spelling in rules.spellings(LIBRARY):
        if (public := _function(spelling)) and not _only_forwards(spelling, public):
            function = _innermost(spelling, public)
            found.setdefault(function, Watched(spelling, public, function))
    return list(found.values())


def arrays_in(values: Iterable[Any]) -> list[Any]:
    found = []
    for value in values:
        if isinstance(value, Array):
            found.append(value)
        elif isinstance(value, _CONTAINERS):
            found += arrays_in(value.values() if isinstance(value, dict) else value)
    return found


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """In the order of `arrays_in`."""
    if isinstance(value, dict):
        return {name: _mapped(item, change) for name, item in value.items()}
    if isinstance(value, _CONTAINERS):
        items = [_mapped(item, change) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    return change(value)


@dataclass(frozen=True)
class _Described:
    """One of MXNet's arrays, whose gradient may be wanted in one call and not in the next."""

    input: Input


def _plain(value: Any) -> Any:
    if isinstance(value, Array):
        return _Described(library.as_input(value))
    if isinstance(value, np.ndarray):
        return library.as_input(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic | float | int)):
        return library.dtype_name(value)
    if isinstance(value, slice):
        return slice(*map(_plain, keys.bounds(value)))
    return value


def described(arguments: Any) -> Any:
    """Without the arrays themselves, which must not be kept alive."""
    return _mapped(arguments, _plain)


def as_rules_take(arguments: Any, wanted: Iterable[bool]) -> Any:
    """Of what `described` has given, and for each array whether its gradient is wanted."""
    flags = iter(wanted)
    return _mapped(
        arguments,
        lambda value: replace(value.input, wants_gradient=next(flags)) if isinstance(value, _Described) else value,
    )
