"""How users and cases spell MXNet's operators. This loads nothing slow."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from largetensor.rules.calls import Input

#: How a name may begin, and what the catalogue writes for that. They are applied in turn.
BEGINNINGS = [
    (r"(mx|mxnet)\.", ""),
    (r"(nd\.|ndarray\.)?NDArray\.", "NDArray."),
    (r"(ndarray|symbol|sym)\.", "nd."),
    (r"numpy\.", "np."),
    (r"numpy_extension\.", "npx."),
    (r"(nn|rnn|loss)\.", r"gluon.\1."),
    (r"optimizer\.", ""),
]
#: A method that has no cases of its own is the function of its name.
METHODS = [(r"NDArray\.", "nd."), (r"np\.ndarray\.", "np.")]
_OPTIMIZER = r"_?(preloaded_)?(multi_)?(mp_)?{}(_mom)?_update(_phase\d)?"
IN_PUBLIC = re.compile(r"(nd|np|npx|gluon|NDArray)\.(?!_internal|sparse)")
#: Before the name of an array's method, and of a block, which passes a case's inputs on to its operator.
ARRAY, BLOCK = "NDArray.", "gluon."
#: Methods that change their own array.
IN_PLACE = ("attach_grad",)
#: The spellings that the findings name beside an operator's own.
WELL_KNOWN = ("np.", "npx.", "gluon.")
_MODULES = {"ndarray.": "nd.", "numpy.": "np.", "numpy_extension.": "npx.", "nd.NDArray": "NDArray"}


def usual(spelling: str) -> str:
    """As the rules write it."""
    name = spelling.removeprefix("mxnet.").removeprefix("mx.")
    for long, short in _MODULES.items():
        name = short + name.removeprefix(long) if name.startswith(long) else name
    return name


def loosely(name: str) -> str:
    """A pattern for the last parts of the names that a user may mean by one word."""
    return f"(?i:{re.escape(name)}|{_OPTIMIZER.format(re.escape(name))})"


def of_a_node(op: str) -> tuple[str, ...]:
    """A packed function's registered name may be that of the Python function that calls it."""
    short = op.removeprefix("_npi_")
    return op, f"np.{short}", f"np.random.{short}", f"np.linalg.{short}", op.replace("_npx_", "npx.")


def returned_by(method: str, array: Input, positional: Sequence[Any], keywords: Mapping[str, Any]) -> Input | None:
    """For the methods by which a case prepares its inputs."""
    if method == "tostype":
        return replace(array, storage=keywords.get("stype") or positional[0])
    return replace(array, wants_gradient=True) if method == "attach_grad" else None
