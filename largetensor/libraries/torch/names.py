"""How users and cases spell PyTorch's operators. This loads nothing slow."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from largetensor.rules.calls import Input

#: How a name may begin, and what the catalogue writes for that. They are applied in turn.
BEGINNINGS = [
    (r"(F|functional)\.", "torch.nn.functional."),
    (r"(nn|linalg|fft|special|Tensor)\.", r"torch.\1."),
]
#: A method that has no cases of its own is the function of its name.
METHODS = [(r"torch\.Tensor\.", "torch.")]
IN_PUBLIC = re.compile(r"torch\.")
#: Before the name of a tensor's method. No case calls a block.
ARRAY, BLOCK = "torch.Tensor.", ()
IN_PLACE = ()
#: The spellings that the findings name beside an operator's own.
WELL_KNOWN = ("torch.",)


def usual(spelling: str) -> str:
    """As the rules write it."""
    for beginning, replacement in BEGINNINGS:
        spelling = re.sub(f"^{beginning}", replacement, spelling)
    return spelling


def loosely(name: str) -> str:
    """A pattern for the last parts of the names that a user may mean by one word: `MaxPool1d` is `max_pool1d`."""
    return f"(?i:{'_?'.join(map(re.escape, name.replace('_', '')))})"


def of_a_node(op: str) -> tuple[str, ...]:
    """The guard sees a method, or one that works in place, where the catalogue has the function."""
    short = op.rpartition(".")[2].strip("_")
    return op, f"torch.{short}", f"torch.nn.functional.{short}"


def returned_by(method: str, array: Input, positional: Sequence[Any], keywords: Mapping[str, Any]) -> Input | None:
    """For the methods by which a case makes a view of an input."""
    if method == "permute":
        is_an_image = array.ndim > 3 and positional[1] == array.ndim - 1
        shape = tuple(array.shape[axis] for axis in positional)
        return replace(array, shape=shape, storage="channels_last" if is_an_image else "strided")
    return replace(array, shape=array.shape[:-1], storage="strided") if method == "select" else None
