"""The values of one output around the first wrong index and around each limit."""

from __future__ import annotations

import numpy as np

from largetensor.model.peek import Element, Peek
from largetensor.oracle.expectations import mismatches
from largetensor.oracle.scan import is_poison
from largetensor.worker.requests import WorkerReport
from largetensor.worker.strided import in_memory_order
from largetensor.worker.trial import Trial

_REACH = 3


def peek_into(trial: Trial, outcome: WorkerReport) -> Peek:
    failure, elements = outcome.failure, []
    if outcome.out_of_memory or (failure and failure.index is None):
        return Peek(outcome.call, failure)
    for number, (output, expected) in enumerate(zip(trial.outputs, trial.problem.expected, strict=True), 1):
        (flat, expected), scope = in_memory_order(output, expected), trial.scope(output)
        places = {0: "start", flat.size: "end"} | {limit: f"2^{limit.bit_length() - 1}" for limit in scope.limits}
        if failure and failure.index is not None and failure.elements == flat.size:
            places[failure.index] = "first wrong"
        # Where two places are close, an element is shown once, and with the first wrong one if it is near that.
        in_turn = sorted(places.items(), key=lambda each: (each[1] == "first wrong", -each[0]))
        nearby = {index: place for middle, place in in_turn for index in range(middle - _REACH, middle + _REACH)}
        for index, place in sorted(nearby.items()):
            if any(start <= index < stop for start, stop in scope.spans):
                actual, right = flat[index : index + 1], expected.at(np.array([index]))
                wrong = right is not None and len(mismatches(actual, right, scope.tolerance)) > 0
                shown = "never written" if is_poison(actual, scope.poison)[0] else float(actual[0])
                elements.append(Element(number, place, index, shown, right if right is None else right[0], wrong))
    return Peek(outcome.call, failure, tuple(elements))
