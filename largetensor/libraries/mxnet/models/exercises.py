"""What a layer of a model is put through: one forward pass, the backward passes after it, and what must come out."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from largetensor.cases.records import Arguments
from largetensor.cases.repeating import Repeating
from largetensor.libraries.mxnet.models.nodes import Sized
from largetensor.model.scale import Scale
from largetensor.oracle.expectations import ACCUMULATED, ORDINARY, Equals, Expectation
from largetensor.oracle.folded import Folded

#: From so many terms on, a sum is held to 1%, and is called imprecise if it is further off.
LONG_SUM = 2**14


def anchors(size: int) -> list[int]:
    """Flat positions just past each limit, as an index and as a float32's byte offset, and at the end."""
    limits = (limit // step + 9 for limit in Scale.of(size).limits for step in (1, 4))
    return sorted({position for position in (*limits, size - 1) if position < size})


def head_of(drawn: Repeating, dtype: str, terms: int) -> Repeating:
    """A head gradient of one sign, as a sum of it must not cancel. Its values are eighths, which add up exactly."""
    # In float16 the sum must stay finite, as it does where a loss is a mean.
    scale = 2.0 ** -min(11, (terms >> 12).bit_length()) if dtype == "float16" else 1
    return Repeating(drawn.shape, np.asarray(np.ceil(12 * drawn.core) / 8 * scale).astype(dtype))


def code_of(function: str, sized: Sized) -> str:
    """The call of MXNet's generated function, which takes a node's attributes as they are."""
    given = {
        key: value for key, value in sized.attributes.items() if key != "ctx" and (key, value) != ("dtype", "None")
    }
    keywords = [f"{key}={value if value.isdigit() else repr(value)}" for key, value in given.items()]
    return f"out = {function}({', '.join([*Arguments.names(len(sized.inputs)), *keywords])})"


@dataclass(frozen=True)
class Answer:
    """One array that must come out. Its expectation may group the same elements into other axes."""

    expectation: Expectation
    tolerance: float = ACCUMULATED
    #: If each element is a long sum of ordinary values, the number of its terms.
    terms: int | None = None

    @classmethod
    def summed(cls, values: Folded, terms: int) -> Answer:
        expectation = Equals(values.untracked())
        return cls(expectation, ORDINARY, terms) if terms >= LONG_SUM else cls(expectation)


@dataclass(frozen=True)
class Backward:
    #: One for each output.
    heads: list[Repeating]
    #: By the input's number. A sparse gradient has two arrays: its values and its rows.
    gradients: dict[int, list[Answer]]
    #: Tells it from the exercise's first backward pass.
    name: str = ""


@dataclass(frozen=True)
class Exercise:
    #: The function that is called, and its tensors. The `inputs` may group the same elements into other axes.
    function: str
    sized: Sized
    inputs: list[Repeating]
    outputs: list[Answer]
    backward: list[Backward] = field(default_factory=list)
    is_training: bool = True
    #: Tells it from the layer's other exercises.
    mode: str = ""
    #: Whether the answers are MXNet's own for a short copy of the layer, and not a formula's.
    asks_the_library: bool = False
    #: No element depends on more than a small part of the inputs, so a part of the call can be judged by itself.
    is_local: bool = False
    #: For each input, the name of the parameter that it is.
    parameters: tuple[str | None, ...] = ()

    def name_of(self, number: int) -> str:
        """An input as the user knows it."""
        parameter = self.parameters[number] if self.parameters else None
        return parameter or ("its input" if self.parameters.count(None) < 2 else f"input {number + 1}")

    @property
    def code(self) -> str:
        return code_of(self.function, self.sized)

    @property
    def is_random(self) -> bool:
        return any(output.expectation.statistical for output in self.outputs)

    def terms(self, step: int) -> int | None:
        """Of the longest sum of ordinary values in a step. Step 0 is the forward pass."""
        parts = self.backward[step - 1].gradients.values() if step else [self.outputs]
        return max((answer.terms for answers in parts for answer in answers if answer.terms), default=None)

    def describe(self, step: int) -> str:
        names = Arguments.names(len(self.inputs))
        inputs = [f"# {name}: {each.dtype} {each.shape}" for name, each in zip(names, self.sized.inputs, strict=True)]
        wanted = ", ".join(names[number] for number in self.backward[step - 1].gradients) if step else ""
        return "\n".join([*inputs, self.code, *([f"# then the gradient of {wanted}"] if step else [])])
