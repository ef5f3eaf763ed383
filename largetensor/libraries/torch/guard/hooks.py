"""What `guarding` asks of this folder. A TorchFunctionMode sees every function and method, in its own thread."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from types import FunctionType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode, resolve_name

from largetensor import rules
from largetensor.guarding.findings import Finding
from largetensor.libraries.torch import LIBRARY
from largetensor.libraries.torch.rules import FEWEST_ELEMENTS
from largetensor.model.sizes import LIMITS
from largetensor.rules import Input

Report = Callable[[Sequence[Finding]], None]
#: Gets an operator's name, and its largest tensor in the dtype of its data.
Listener = Callable[[str, Input], None]
_CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}
_MOST_KEYS = 2**14
#: Older releases lack it, so there the guard does not see the calls that a Python function is made of.
_redispatch = getattr(torch.overrides, "redispatch_function", None)
#: These run no kernel.
_NO_KERNELS = {"__get__", "__set__", "__len__", "size", "dim", "numel", "stride", "data_ptr", "requires_grad_"}
_NO_KERNELS |= {"detach", "empty", "empty_like", "new_empty", "is_contiguous", "is_floating_point"}


def version() -> str:
    return str(torch.__version__).partition("+")[0]


@cache
def _spellings() -> dict[Any, str]:
    """By the function itself, as one may have several names, of which PyTorch gives any."""
    found: dict[Any, str] = {}
    for name in rules.spellings(LIBRARY):
        owner = torch
        for part in name.split(".")[1:]:
            owner = getattr(owner, part, None)
        found.setdefault(owner, name)
    return found


@cache
def _at_any_size() -> set[str]:
    operators = (operator for rule in rules.every_rule(LIBRARY) if rule.at_any_size for operator in rule.operators)
    return {name for operator in operators for name in operator.spellings}


def _tensors_in(values: Sequence[Any]) -> list[torch.Tensor]:
    found = []
    for value in values:
        if isinstance(value, torch.Tensor):
            found.append(value)
        elif type(value) in (list, tuple):
            found += _tensors_in(value)
    return found


def _is_plain(tensor: torch.Tensor) -> bool:
    """The rules are about the CPU's kernels. A tensor on the meta device stands for one there."""
    return (tensor.is_cpu or tensor.is_meta) and tensor.layout == torch.strided and not tensor.is_nested


def _described(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        storage = "default" if value.is_contiguous() else "strided"
        if storage != "default" and (order := _CHANNELS_LAST.get(value.ndim)):
            storage = "channels_last" if value.is_contiguous(memory_format=order) else storage
        wants_gradient = value.requires_grad and torch.is_grad_enabled()
        return Input(tuple(value.shape), _described(value.dtype), storage, wants_gradient)
    if isinstance(value, list | tuple):
        return tuple(map(_described, value))
    return str(value).removeprefix("torch.") if isinstance(value, torch.dtype) else value


def _key(value: Any) -> Any:
    """All that a rule can see of it, in a form that is quick to make and can be hashed."""
    if isinstance(value, torch.Tensor):
        return value.shape, value.stride(), value.dtype, value.requires_grad
    if isinstance(value, list | tuple):
        return tuple(map(_key, value))
    return value if isinstance(value, int | float | str | torch.dtype) else repr(value)


class _Watching(TorchFunctionMode):
    def __init__(self, report: Report, on_large: Listener | None) -> None:
        super().__init__()
        self._report, self._on_large, self._spellings = report, on_large, _spellings()
        #: Calls that meet no rule. Most calls repeat, and the rules are asked only once about each.
        self._harmless: set[tuple] = set()

    def _judge(self, spelling: str, args: Sequence[Any], kwargs: dict[str, Any]) -> None:
        onednn = torch.backends.mkldnn.enabled
        key = (spelling, onednn, torch.is_grad_enabled(), _key(args), *kwargs, _key(tuple(kwargs.values())))
        if key in self._harmless:
            return
        keywords = {"dim" if name == "axis" else name: _described(value) for name, value in kwargs.items()}
        call = rules.call_of(spelling, _described(args), keywords, onednn=onednn)
        if call and (met := rules.met_by(call)):
            return self._report([Finding(call, rule) for rule in met])
        if len(self._harmless) >= _MOST_KEYS:
            self._harmless.clear()
        self._harmless.add(key)

    def _note_if_large(self, function: Any, inputs: list[torch.Tensor], outputs: Any) -> None:
        tensors = [each for each in (*inputs, *_tensors_in([outputs])) if _is_plain(each)]
        largest = max(tensors, key=torch.Tensor.numel, default=None)
        if self._on_large and largest is not None and largest.numel() > LIMITS[0]:
            name = _spellings().get(function) or resolve_name(function) or getattr(function, "__name__", "a function")
            data = next((each for each in tensors if each.is_floating_point()), largest)
            wants_gradient = any(_described(each).wants_gradient for each in inputs if _is_plain(each))
            self._on_large(name, Input(tuple(largest.shape), _described(data.dtype), wants_gradient=wants_gradient))

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, spelling = kwargs or {}, self._spellings.get(function)
        is_composed = not spelling and type(function) is FunctionType
        if not (spelling or is_composed or self._on_large):  # most calls end here
            return function(*args, **kwargs)
        inputs = _tensors_in([*args, *kwargs.values()])
        is_large = max(map(torch.Tensor.numel, inputs), default=0) >= FEWEST_ELEMENTS
        if spelling and (is_large or spelling in _at_any_size()) and all(map(_is_plain, inputs)):
            self._judge(spelling, args, kwargs)
        if is_composed and is_large and _redispatch and function.__name__ not in _NO_KERNELS:
            with self:  # it is made of other calls, and the mode is off while it handles one
                return _redispatch(function, types, args, kwargs)
        if not self._on_large or getattr(function, "__name__", "") in _NO_KERNELS:
            return function(*args, **kwargs)
        self._note_if_large(function, inputs, None)  # now, as the call may crash
        self._note_if_large(function, inputs, outputs := function(*args, **kwargs))
        return outputs


_here = threading.local()


@contextmanager
def _in_new_threads(report: Report, on_large: Listener | None) -> Iterator[None]:
    """A profile function is the one thing that Python runs first in every thread."""
    before = threading.getprofile()

    def begin(*event: Any) -> None:
        sys.setprofile(before)
        _here.is_watched = True
        _Watching(report, on_large).__enter__()

    threading.setprofile(begin)
    try:
        yield
    finally:
        if threading.getprofile() is begin:
            threading.setprofile(before)


@contextmanager
def watching(report: Report, on_large: Listener | None = None) -> Iterator[None]:
    with ExitStack() as stack:
        if not getattr(_here, "is_watched", False):
            _here.is_watched = True
            stack.callback(setattr, _here, "is_watched", False)
            stack.enter_context(_Watching(report, on_large))
            stack.enter_context(_in_new_threads(report, on_large))
        yield
