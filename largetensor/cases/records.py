"""A record says what to check about an operator; it stands for one case per layout, direction and path."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache, cached_property
from typing import Any

from largetensor.cases.layouts import ANY_RANK, SizedLayout
from largetensor.cases.scripts import Script
from largetensor.cases.tensors import Tensor
from largetensor.model import libraries
from largetensor.model.errors import BadParameters
from largetensor.model.results import Direction
from largetensor.model.scale import TINY, Scale
from largetensor.oracle.expectations import ACCUMULATED, EXACT
from largetensor.oracle.samples import PerSample


def require_a_name(op: object) -> None:
    if not isinstance(op, str):
        module, _, name = libraries.current().example.partition(".")
        example = f"{module}.{getattr(op, '__name__', name)}"
        raise BadParameters(f'give the operator by its name, in quotes, as in "{example}"')


class Arguments:
    """A call's arguments. Positional tensors, also those in a list, are named x, y, z, w; others by their keyword."""

    def __init__(self, *positional: Any, **keywords: Any) -> None:
        self.positional, self.keywords = positional, keywords
        flat = [item for value in positional for item in (value if isinstance(value, list) else [value])]
        unnamed = [item for item in flat if isinstance(item, Tensor)]
        self.tensors = dict(zip(self.names(len(unnamed)), unnamed, strict=True))
        self.tensors |= {name: value for name, value in keywords.items() if isinstance(value, Tensor)}

    @staticmethod
    def names(count: int) -> list[str]:
        return ["x", "y", "z", "w", *(f"x{number}" for number in range(4, count))][:count]

    def substituted(self, stand_ins: dict[str, Any]) -> tuple[list, dict[str, Any]]:
        """The positional and keyword arguments, with each tensor replaced by the stand-in of its name."""
        by_tensor = {tensor: stand_ins[name] for name, tensor in self.tensors.items()}

        def swap(value: Any) -> Any:
            if isinstance(value, list):
                return [swap(item) for item in value]
            return by_tensor[value] if isinstance(value, Tensor) else value

        return swap(list(self.positional)), {name: swap(value) for name, value in self.keywords.items()}


class Nature(Enum):
    """It decides how a record is carried over to other dtypes and ranks."""

    ELEMENTWISE = auto()
    MOVE = auto()
    DRAW = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Record:
    op: str
    #: Gets the positional arguments, and the keywords that it names, with folded arrays for tensors. It returns
    #: a folded array or an Expectation, or a list of them.
    reference: Callable | PerSample
    arguments: Callable[[SizedLayout], Arguments]
    #: With ANY_RANK at the end, if its arguments and its reference hold for a layout of any rank.
    layouts: Sequence[str]
    #: Keywords that are the same at every size.
    options: dict[str, Any] = field(default_factory=dict)
    tolerance: float = EXACT
    #: Inputs whose gradient is a sum, though the operator is elementwise.
    summed: tuple[str, ...] = ()
    #: The dtype to try first, and the smaller one to fall back to.
    dtypes: tuple[str, ...] = ("float32",)
    #: The dtypes of the first outputs, where they are not the usual one. None stands for the data's.
    returns: tuple[str | None, ...] = ()
    mode: str = ""
    differentiable: bool = True
    #: Takes the place of the reference's own gradient. It gets the head gradient, then what the reference gets.
    gradient: Callable | None = None
    has_onednn_path: bool = False
    #: The forward pass works in its output. In scratch its threads would collide, too seldom for a control to show it.
    needs_real_output: bool = False
    #: Slices and windows could only go wrong: it counts every element, or checks all that it has written.
    needs_a_whole_run: bool = False
    #: It keeps a position in a float32, which fails from 2^24 on. So it is tried there too, as that always fits.
    has_float_positions: bool = False
    #: The code that leaves the result in `out`. It may use `{call}` and the keywords.
    template: str = "out = {call}"
    nature: Nature = Nature.OTHER
    #: The other dtypes in which its arguments and its reference make sense, if not in all.
    other_dtypes: tuple[str, ...] | None = None
    #: A step of its formula cancels or is floored, so in a narrow float only the library can say what comes out.
    rounding_decides: bool = False
    #: It adds up values as users have them, and is judged by how far it is from the float64 answer.
    is_ordinary: bool = False
    #: Inputs whose gradients are asked for in one pass, as in training. Each is a case, and the forward pass is not.
    together: tuple[str, ...] = ()
    #: Its time grows as this power of the number of elements.
    work_power: float = 1
    #: The call writes its inputs to a file.
    uses_disk: bool = False
    #: The record from which it was generated, if it was, and whether it differs from that in its dtype.
    origin: Record | None = None
    is_retyped: bool = False
    #: A model's layer runs at its own size, whatever the run's. It has one other, which all its controls share.
    scale: Scale | None = None
    extents: tuple[int, int] = (0, 0)

    def named(self, mode: str) -> Record:
        return replace(self, mode=mode)

    def unnamed(self) -> Record:
        """Its ids leave out the mode that its options would give it."""
        return self.named("")

    def spelt(self, op: str) -> Record:
        """The same check of another operator that takes the same arguments."""
        return replace(self, op=op, has_onednn_path=False)

    def on(self, *layouts: str) -> Record:
        """In these layouts and no other."""
        return replace(self, layouts=layouts)

    def in_any_rank(self) -> Record:
        """Also in the layouts of a higher rank, which `variants` chooses."""
        return self.on(*self.listed_layouts, ANY_RANK)

    @property
    def listed_layouts(self) -> list[str]:
        return [layout for layout in self.layouts if layout != ANY_RANK]

    def typed(self, *dtypes: str) -> Record:
        return replace(self, dtypes=dtypes)

    def otherwise_in(self, *dtypes: str) -> Record:
        return replace(self, other_dtypes=dtypes)

    def in_one_dtype(self) -> Record:
        """No case in another dtype is generated from it."""
        return self.otherwise_in()

    def returning(self, *dtypes: str | None) -> Record:
        return replace(self, returns=dtypes)

    def within(self, tolerance: float) -> Record:
        return replace(self, tolerance=tolerance)

    def tolerance_of(self, wrt: str | None) -> float:
        """That of an input's gradient, or of the forward pass."""
        return max(self.tolerance, ACCUMULATED) if wrt in self.summed else self.tolerance

    def forward_only(self) -> Record:
        return replace(self, differentiable=False)

    def with_gradient(self, gradient: Callable) -> Record:
        return replace(self, gradient=gradient, differentiable=True)

    def gradients_of(self, *names: str) -> Record:
        return replace(self, together=names, differentiable=True)

    def both_paths(self) -> Record:
        """oneDNN takes this call over, so the library's own kernel is tried too, with oneDNN off."""
        return replace(self, has_onednn_path=True)

    def with_real_output(self) -> Record:
        return replace(self, needs_real_output=True)

    def with_no_short_cut(self) -> Record:
        return replace(self, needs_a_whole_run=True)

    def with_float_positions(self) -> Record:
        return replace(self, has_float_positions=True)

    def written_as(self, template: str) -> Record:
        return replace(self, template=template)

    @cached_property
    def specimen(self) -> Callable[[str], Arguments]:
        """Gives the arguments in a layout at the smallest size."""
        return cache(lambda layout: self.arguments(SizedLayout(layout, Scale.of(TINY), self.dtypes[0], 0)))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "specimen"} | {"origin": None}

    def cases(self, family: str) -> Iterator[Case]:
        paths = (False, True) if self.has_onednn_path else (False,)
        dtype = self.dtypes[0] if self.is_retyped else ""
        for place, layout in enumerate(self.listed_layouts):
            for turn, (wrt, direction) in enumerate(self._directions(layout).items()):
                for native in paths:
                    parts = (self.op, self.mode, layout, "native" if native else "", direction, dtype)
                    depth = place + 2 * turn + (3 if native else 0)
                    yield Case("/".join(filter(None, parts)), family, self, layout, wrt, native, depth)

    def _directions(self, layout: str) -> dict[str | None, str]:
        """The end of a case's id, by the input whose gradient it checks. None is the forward pass."""
        directions: dict[str | None, str] = {None: ""}
        if self.differentiable:
            tensors = self.specimen(layout).tensors
            variables = [name for name, tensor in tensors.items() if not tensor.constant]
            for name in variables:
                directions[name] = "backward" if name == variables[0] else f"backward-{name}"
        return {name: directions[name] for name in self.together} or directions


@dataclass(frozen=True)
class Case:
    id: str
    family: str
    record: Record
    layout: str
    #: The input whose gradient is checked, or None for the forward pass.
    wrt: str | None
    #: Whether oneDNN is off.
    native: bool
    #: Lower comes first among the cases of one operator.
    depth: int
    scripts: tuple[Script, ...] = ()
    is_complete = True

    @property
    def scale(self) -> Scale | None:
        return self.record.scale

    @property
    def op(self) -> str:
        return self.record.op

    @property
    def dtypes(self) -> tuple[str, ...]:
        return self.record.dtypes

    @property
    def tolerance(self) -> float:
        return self.record.tolerance_of(self.wrt)

    @property
    def is_ordinary(self) -> bool:
        """Whether it adds up values as users have them. Such a case holds at any size, and needs all of its output."""
        return self.record.is_ordinary

    @property
    def direction(self) -> Direction:
        return "backward" if self.wrt else "forward"

    @property
    def rank(self) -> int:
        """That of its largest input, or without one, of its layout."""
        tensors = self.record.specimen(self.layout).tensors.values()
        largest = max(tensors, key=lambda tensor: tensor.size, default=None)
        return len(largest.shape if largest else SizedLayout(self.layout, Scale.of(TINY), "", 0).shape)

    @property
    def asks_the_library(self) -> bool:
        """Whether the expected values are the library's own for one period of a batch, and not a formula's."""
        reference = self.record.reference
        return isinstance(reference, PerSample) and bool(self.wrt or not reference.function)
