"""Known faults as conditions on a call. It imports no library and no NumPy, and of ours only `model/libraries.py`."""

from largetensor.rules.book import (
    call_of,
    call_of_node,
    every_rule,
    for_operator,
    library_of,
    met_by,
    named,
    operator_of,
    ranked,
    spellings,
)
from largetensor.rules.calls import Call, Input
from largetensor.rules.rule import Rule, WayRound

__all__ = [
    "Call",
    "Input",
    "Rule",
    "WayRound",
    "call_of",
    "call_of_node",
    "every_rule",
    "for_operator",
    "library_of",
    "met_by",
    "named",
    "operator_of",
    "ranked",
    "spellings",
]
