"""Each case must accept the right answer, and reject one shifted by a limit, an unwritten tail, and all zeros."""

import math
import re

import numpy as np
import pytest

from largetensor.cases.problem import Problem
from largetensor.catalog import FAMILIES, catalogue
from largetensor.model.scale import TINY, Scale
from largetensor.oracle.chance import Drawn, Dropped
from largetensor.oracle.expectations import Scope
from largetensor.oracle.folded import Folded
from largetensor.oracle.orders import Selects, Shuffled
from largetensor.oracle.scan import poison_of
from largetensor.worker.mxnet_adapter import small_answers

SCALE = Scale.of(TINY)
#: Answers that are the same at a position and one limit further on, whatever the inputs. A wrap cannot harm them.
SAME_AT_EVERY_POSITION = re.compile(
    r"""(nd|np)\.(zeros|ones|empty|full)(_like)?/.*
      | nd\.(_internal\._zeros_without_dtype|_internal\._set_value|reset_arrays)/.*
      | (nd\.(shape|size)_array|np\.diag_indices_from)/.*
      | nd\.(BlockGrad|make_loss|MakeLoss|random_pdf_uniform)/vector/backward
      | np\.copysign/(.*/backward-y|reflected/vector/backward)
      | npx\.index_update/long-last-across/backward
      | np\.ndarray\.__setitem__/mask-scalar/long-last-across
      | (nd|np)\.(sum|nansum|mean|average)/(long-first|row|column|vector|all/long-last)/backward
      | nd\.Pooling/(avg|sum)-global/row/backward
      | (nd|np)\.(tile/count|repeat/count|broadcast_\w+)/(long-first|row|column|vector)
    """,
    re.VERBOSE,
)
#: Answers that come from the first half of the layout, which passes the lower limit only.
FIRST_HALF = re.compile(
    r"""(nd|np)\.(concat|concatenate|(v|h|column_)?stack|_internal\._rnn_param_concat)/[\w-]+/backward
      | nd\.slice_like/long-last-across
    """,
    re.VERBOSE,
)


def right_answer(expected, dtype):
    random, size = np.random.default_rng(0), math.prod(expected.shape)
    if isinstance(expected, Drawn):
        answer = expected.distribution.rvs(size, random_state=random)
    elif isinstance(expected, Dropped):
        answer = expected.kept.dense().ravel() * random.integers(2, size=size)
    elif isinstance(expected, Shuffled):
        answer = random.permutation(expected.source.dense())
    elif isinstance(expected, Selects):
        wanted, source = expected.wanted.dense(), expected.source.dense()
        rising = wanted.take(0, expected.axis).sum() <= wanted.take(-1, expected.axis).sum()
        order = np.argsort(source if rising else -source, expected.axis)
        return order.take(range(wanted.shape[expected.axis]), expected.axis).ravel()
    else:
        answer = expected.at(np.arange(size))
    return np.ravel(answer).astype(dtype if np.dtype(dtype).kind == "f" else "float64")


def wrapped(values, limit):
    flat = values.ravel()
    return np.resize(flat[:limit], flat.size).reshape(values.shape)


class WrappedHead:
    def __init__(self, head, limit):
        self.folded = lambda: Folded.of(wrapped(head.folded().dense(), limit))


def answers_from_wrapped_inputs(case, limit):
    """What an operator gives that reads element i % limit of each input in place of element i."""
    problem = Problem(case, SCALE, case.dtypes[0], 0, small_answers)
    for name, tensor in problem.inputs.items():
        if tensor.size > limit:
            problem._folded[name] = Folded.of(wrapped(tensor.folded().dense(), limit))
            problem._folded[name].tracked = name == case.wrt
        elif case.record.dtypes == ("int64",):  # the positions are the data
            problem._folded[name] = tensor.folded() % limit
    problem.heads = [WrappedHead(head, limit) if head.size > limit else head for head in problem.heads]
    return [right_answer(expected, problem.dtype) for expected in problem.expected]


def weaknesses(case):
    problem = Problem(case, SCALE, case.dtypes[0], 0, small_answers)
    right = [right_answer(expected, problem.dtype) for expected in problem.expected]

    def rejects(answers):
        scopes = (Scope([(0, answer.size)], SCALE.limits, case.record.tolerance) for answer in right)
        return any(
            answer.size != math.prod(expected.shape) or expected.check(answer, scope)
            for expected, answer, scope in zip(problem.expected, answers, scopes, strict=True)
        )

    if rejects(right):
        yield "rejects the right answer"
    for number, answer in enumerate(right):
        unwritten = np.append(answer[:-1], poison_of(answer.dtype))
        for fault, wrong in {"an unwritten tail": unwritten, "zeros": np.full_like(answer, not answer.any())}.items():
            if not rejects([*right[:number], wrong, *right[number + 1 :]]):
                yield f"accepts {fault}"
    limits = SCALE.limits[
        : 0 if SAME_AT_EVERY_POSITION.fullmatch(case.id) else 1 if FIRST_HALF.fullmatch(case.id) else 2
    ]
    for limit in limits:
        is_caught = (
            rejects([wrapped(answer, limit) for answer in right])
            or (case.record.dtypes == ("int64",) and rejects([answer % limit for answer in right]))
            or rejects(answers_from_wrapped_inputs(case, limit))
        )
        if not is_caught:
            yield f"accepts a wrap at {limit}"


@pytest.mark.parametrize("family", FAMILIES)
def test_every_case_can_fail(family):
    # With oneDNN off, a case has the same inputs and the same expectation.
    cases = [case for case in catalogue() if case.family == family and not case.native]
    assert cases
    assert not {case.id: found for case in cases if (found := list(weaknesses(case)))}
