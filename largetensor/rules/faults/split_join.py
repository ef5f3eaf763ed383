"""Splitting and joining."""

from typing import Any

from largetensor.rules.calls import Call, Input
from largetensor.rules.operators import Arguments, Operator
from largetensor.rules.rule import INT, STRAY, Rule, WayRound

SPLIT = Operator("np.split(ary; indices=(), axis=1, sections=0)", "_split_v2", "npi.split", "npi.array_split")


@SPLIT.spelt("np.split", "np.array_split", "nd.split_v2", "NDArray.split_v2")
def _split(ary: Input, indices_or_sections: Any, axis: int = 0, squeeze_axis: bool = False) -> Arguments:
    if isinstance(indices_or_sections, list | tuple):
        return {"ary": ary, "indices": (0, *indices_or_sections), "axis": axis}
    return {"ary": ary, "sections": int(indices_or_sections), "axis": axis}


SPLIT.spelt("np.vsplit")(lambda ary, indices_or_sections: _split(ary, indices_or_sections, 0))
SPLIT.spelt("np.dsplit")(lambda ary, indices_or_sections: _split(ary, indices_or_sections, 2))


def last_start(c: Call) -> int:
    """Where on the axis the last part that is not empty starts."""
    length = c.x.shape[c.axis]
    return length - max(1, length // c.sections) if c.sections else max(at for at in c.indices if at < length)


def splits_by_onednn(c: Call) -> bool:
    return c.onednn and c.x.dtype in ("float32", "bfloat16", "int32", "int8", "uint8")


RULES = [
    Rule("split-offset", [SPLIT], "a part starts 2^31 bytes or more into the input, with oneDNN on",
         lambda c: splits_by_onednn(c) and last_start(c) * c.x.after(c.axis) * c.x.itemsize >= INT,
         kinds=STRAY, source="src/operator/nn/dnnl/dnnl_split.cc:132",
         why="With oneDNN, each part's offset in bytes is an `int`.",
         instead=WayRound("Slice the parts out.", "out = [x[:cut], x[cut:]]")),
]  # fmt: skip
