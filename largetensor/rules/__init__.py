"""The known faults of MXNet as conditions on a call. It imports neither MXNet nor NumPy, and nothing else of ours."""

from largetensor.rules.book import (
    call_of,
    call_of_node,
    every_rule,
    for_operator,
    met_by,
    named,
    operator_of,
    ranked,
    spellings,
)
from largetensor.rules.calls import Call, Input
from largetensor.rules.rule import MXNET, Rule, WayRound

__all__ = [
    "MXNET",
    "Call",
    "Input",
    "Rule",
    "WayRound",
    "call_of",
    "call_of_node",
    "every_rule",
    "for_operator",
    "met_by",
    "named",
    "operator_of",
    "ranked",
    "spellings",
]
