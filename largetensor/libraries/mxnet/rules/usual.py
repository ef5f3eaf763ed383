"""Errors, questions and ways round that many of the rules share."""

from largetensor.rules.calls import Call
from largetensor.rules.rule import WayRound

#: What MXNet says of a length that has wrapped round, and of a view of a tensor that is made from one.
NEGATIVE_LENGTH, OTHER_SIZE = "dim_size >= -1", "new and old shape do not match total elements"
ONEDNN_OFF = WayRound("Turn oneDNN off: set `MXNET_ONEDNN_ENABLED=0` before MXNet starts.", onednn_off=True)
#: Why a call that goes to oneDNN's reorder may still be right.
BY_KERNEL = "Which of oneDNN's kernels copies it depends on the shape and on the processor."
_IN_PARTS = """\
out = {empty}
step = len(x) // 16 + 1
for start in range(0, len(x), step):
    part = slice(start, min(start + step, len(x)))
    out[part] = {call}"""


def is_for_onednn(c: Call) -> bool:
    return c.onednn and c.x.dtype in ("float32", "bfloat16") and c.x.storage == "default"


def is_along_the_last(c: Call) -> bool:
    return c.axis % c.x.ndim == c.x.ndim - 1


def in_parts(
    example: str, call: str, empty: str = "nd.empty(x.shape)", words: str = "Work on parts of the first axis."
) -> WayRound:
    """`call` gives the answer for `x[part]`, and `empty` makes room for all of it."""
    return WayRound(words, _IN_PARTS.format(empty=empty, call=call), example)
