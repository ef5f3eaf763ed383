"""A case at one size and dtype: its inputs, the code to run, and what must come out."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from operator import add
from typing import Any

import numpy as np

from largetensor.cases.layouts import SizedLayout
from largetensor.cases.records import Case
from largetensor.cases.tensors import ONE_SIGN, SIGNED, ZEROS, Tensor, fitting_float16
from largetensor.model import libraries
from largetensor.model.scale import Scale
from largetensor.oracle.algebra import reshape
from largetensor.oracle.dtypes import stored_as
from largetensor.oracle.expectations import Equals, Expectation, Formula
from largetensor.oracle.folded import Folded, Shape
from largetensor.oracle.samples import Period, PerSample
from largetensor.oracle.scan import POISON

#: The names of inputs, and the head gradients from which their gradients are wanted.
Gradient = tuple[list[str], list[np.ndarray]]
#: Gives the library's own answers, from an operator's name, the code, small inputs, and those that are written to.
Asker = Callable[[str, str, dict[str, np.ndarray], list[str], Gradient | None], list[np.ndarray]]


class _Name(str):
    """Stands in code as a variable, not as a string."""

    __repr__ = str.__str__


def signature_of(reference: Callable) -> inspect.Signature:
    """A reference is given the keywords that it names. One that is written in C names none."""
    is_in_c = isinstance(reference, np.ufunc) or inspect.isbuiltin(inspect.unwrap(reference))
    return inspect.Signature() if is_in_c else inspect.signature(reference)


def _listed(value: Any) -> list:
    return list(value) if isinstance(value, list | tuple) else [value]


def _expectation(value: Folded | Expectation) -> Expectation:
    return Equals(value.untracked()) if isinstance(value, Folded) else value


def _stored(answer: Folded | Expectation, dtype: np.dtype) -> Folded | Expectation:
    store = partial(stored_as, dtype=dtype, cuts_bfloat16=libraries.current().cuts_bfloat16)
    if isinstance(answer, Equals):
        return Equals(Folded(store(answer.values.core), answer.values.folds), answer.shape)
    if isinstance(answer, Formula):
        return replace(answer, function=lambda positions: store(answer.function(positions)))
    return Folded(store(answer.core), answer.folds) if isinstance(answer, Folded) else answer


class Problem:
    """Only a case that `asks_the_library` needs a `library`, and only for what must come out."""

    def __init__(self, case: Case, scale: Scale, dtype: str, seed: int, library: Asker | None = None) -> None:
        self.case, self.scale, self.dtype, self.seed, self._library = case, scale, dtype, seed, library
        self._layout = SizedLayout(case.layout, scale, dtype, seed)
        self._arguments = case.record.arguments(self._layout)
        self.inputs = self._arguments.tensors
        self._variables = [name for name, tensor in self.inputs.items() if not tensor.constant]

    def _code(self, resized: dict[int, int]) -> str:
        """`resized` gives other numbers for keywords that are lengths."""
        positional, keywords = self._arguments.substituted({name: _Name(name) for name in self.inputs})
        keywords = {
            name: resized.get(value, value) if type(value) is int else value for name, value in keywords.items()
        }
        spelt = {name: repr(value) for name, value in (keywords | self.case.record.options).items()}
        if isinstance(dtype := (keywords | self.case.record.options).get("dtype"), str):
            spelt["dtype"] = libraries.current().dtype_in_code.format(dtype)
        listed = ", ".join([*map(repr, positional), *(f"{name}={text}" for name, text in spelt.items())])
        return self.case.record.template.format(call=f"{self.case.op}({listed})", **spelt)

    @cached_property
    def code(self) -> str:
        """What is run, what the report shows and what a reproduction holds: all one text."""
        return self._code({})

    @cached_property
    def _folded(self) -> dict[str, Folded]:
        folded = {name: tensor.folded() for name, tensor in self.inputs.items()}
        if self.case.wrt:
            folded[self.case.wrt].tracked = True
        return folded

    def _evaluate(self, function: Callable, *leading: Any, arrays: dict[str, Any] | None = None) -> Any:
        positional, keywords = self._arguments.substituted(arrays or self._folded)
        named = signature_of(function).parameters
        wanted = {name: value for name, value in (keywords | self.case.record.options).items() if name in named}
        with np.errstate(all="ignore"):
            return function(*leading, *positional, **wanted)

    def _in_one_period(self, heads: Sequence[Folded] = ()) -> tuple[Period, dict[str, np.ndarray]]:
        assert isinstance(self.case.record.reference, PerSample)
        period = self.case.record.reference.period(dict([*self._folded.items(), *enumerate(heads)]))
        return period, {name: period.cut(folded, name) for name, folded in self._folded.items()}

    def _asked(self, heads: Sequence[Folded] = ()) -> tuple[Period, list[np.ndarray]]:
        """The library's answers for one period, or with `heads`, its gradients."""
        assert self._library
        period, arrays = self._in_one_period(heads)
        arrays = {name: array.astype(self.inputs[name].dtype) for name, array in arrays.items()}
        cut = [period.cut(head, at) for at, head in enumerate(heads)]
        if heads and self.case.is_ordinary:
            # The gradient of what all samples share is linear in the head, so a sample can count for all like it.
            counts = (period.extended(each, at).weights() for at, each in enumerate(cut))
            cut = [each * count for each, count in zip(cut, counts, strict=True)]
        gradient = (self._variables, cut) if heads else None
        written = [name for name, tensor in self.inputs.items() if tensor.written]
        code = self._code({period.fold.length: period.fold.count})
        return period, self._library(self.case.op, code, arrays, written, gradient)

    @cached_property
    def _asked_forward(self) -> tuple[Period, list[np.ndarray]]:
        return self._asked()

    @cached_property
    def _answers(self) -> list:
        reference = self.case.record.reference
        if not isinstance(reference, PerSample):
            return _listed(self._evaluate(reference))
        if reference.function:
            period, arrays = self._in_one_period()
            answers = _listed(self._evaluate(reference.function, arrays=arrays))
        else:
            period, answers = self._asked_forward
        return [period.extended(answer, number) for number, answer in enumerate(answers)]

    @cached_property
    def forward(self) -> list[Expectation]:
        """One for each array that the call returns, then one for each other input that it writes to."""
        answers = self._answers
        if self.case.record.is_retyped:
            answers = [_stored(answer, dtype) for answer, dtype in zip(answers, self.dtypes, strict=True)]
        return [_expectation(answer) for answer in answers]

    @cached_property
    def heads(self) -> list[Tensor]:
        """The head gradients of a backward case, one for each output."""
        head = self._ordinary_head if self.case.is_ordinary else self._head
        return [head(output.shape or (1,), self.case.wrt) for output in self.forward if self.case.wrt]

    def _ordinary_head(self, shape: Shape, name: str) -> Tensor:
        head, data = self._layout.tensor(ONE_SIGN, shape), self.inputs[self._variables[0]]
        if head.size == data.size and len(head.pattern) == len(data.pattern):
            # As a loss's does, it goes with the data. Else the gradient of a normalization's scale would be near 0.
            head = replace(head, pattern=(head.pattern + data.pattern.astype(head.dtype)) / 2)
        is_summed = head.size > self.inputs[name].size
        return head.times(fitting_float16(self.terms)) if is_summed and head.dtype == np.float16 else head

    def _head(self, shape: Shape, name: str) -> Tensor:
        size, dtype, wrt = math.prod(shape), self.case.record.options.get("dtype"), self.inputs[name]
        # One period cannot give a shared input's gradient unless the head is 0 in all that repeats.
        is_shared = self.case.asks_the_library and self._in_one_period()[0].is_shared(wrt.shape, name)
        if size <= 4 * math.isqrt(size) * wrt.size and not is_shared:
            # A normalization's gradient sums head times input along the axis, so that sum needs a needle in both.
            # A higher one would lay bare how the input's mean was rounded.
            shared = self._layout.farthest(wrt.needles) if size == wrt.size else {}
            needles = {spot: height / 256 for spot, height in shared.items()}
            return replace(self._layout.tensor(SIGNED, shape, dtype), needles=needles)
        # Each element of the gradient sums so many terms that float32 would stall. Needles alone add up exactly.
        spots = [spot - back for spot in self._layout.anchors(size) for back in range(4) if spot >= back]
        needles = {spot: 1.0 + rank for rank, spot in enumerate(spots)}
        return replace(self._layout.tensor(ZEROS, shape, dtype), needles=needles)

    @cached_property
    def expected(self) -> list[Expectation]:
        """What is checked: the outputs, or the gradient."""
        if not self.case.wrt:
            return self.forward
        wrt = self._folded[self.case.wrt]
        heads = [reshape(head.folded(), out.shape) for head, out in zip(self.heads, self.forward, strict=True)]
        if self.case.asks_the_library:
            period, gradients = self._asked(heads)
            return [Equals(period.extended(gradients[self._variables.index(self.case.wrt)], self.case.wrt))]
        if self.case.record.gradient:
            return [_expectation(self._evaluate(self.case.record.gradient, *heads))]
        with np.errstate(all="ignore"):
            shares = [answer.gradient(wrt, head) for answer, head in zip(self._answers, heads, strict=True)]
        dtype = self.inputs[self.case.wrt].dtype  # a sum of whole numbers wraps round
        return [_expectation(_stored(reduce(add, shares), dtype) if dtype.kind == "i" else reduce(add, shares))]

    @property
    def largest(self) -> Shape:
        """The shape of the largest tensor in the call."""
        return max([*(x.shape for x in self.inputs.values()), *(out.shape for out in self.forward)], key=math.prod)

    @property
    def terms(self) -> int:
        """How many an ordinary case's longest sum has. Its record leaves that axis in its layout."""
        return self._layout.length

    def describe(self) -> str:
        inputs = [f"# {name}: {tensor.dtype} {tensor.shape}" for name, tensor in self.inputs.items()]
        others = " and ".join(name for name in self.case.record.together if name != self.case.wrt)
        company = f", in one pass with that of {others}" if others else ""
        gradient = [f"# then the gradient of {self.case.wrt}{company}"] if self.case.wrt else []
        return "\n".join([*inputs, self.code, *gradient])

    @cached_property
    def poison(self) -> int:
        """A byte that no output should hold."""
        narrow = [each for each, dtype in zip(self.expected, self.dtypes, strict=False) if dtype.itemsize == 1]
        taken = {
            int(value) % 256 for each in narrow if isinstance(each, Equals) for value in np.unique(each.values.core)
        }
        return next((byte for byte in (*range(POISON, 0, -1), *range(POISON, 256)) if byte not in taken), POISON)

    @cached_property
    def dtypes(self) -> list[np.dtype]:
        """The dtype that each of `forward` must have. Unless the record says, it is the call's, or the data's."""
        record = self.case.record
        if record.is_retyped and self.case.asks_the_library:
            return [answer.dtype for answer in self._asked_forward[1]]
        data = [self.inputs[name].dtype for name in self._variables]
        own = data[0] if data else self.dtype
        usual = (self._arguments.keywords | record.options).get("dtype") or own
        written = [tensor.dtype for name, tensor in self.inputs.items() if tensor.written and name != "out"]
        stated = [own if dtype is None else dtype for dtype in record.returns]
        returned = [*stated, *[usual] * len(self._answers)][: len(self._answers) - len(written)]
        return [np.dtype(dtype) for dtype in (*returned, *written)]
