"""Sums of ordinary values, and the other inputs that are chosen as users choose them."""

import numpy as np
import pytest
from conftest import planted_case, run_case

from largetensor.cases.problem import Problem
from largetensor.catalog import catalogue, selection
from largetensor.control.jobs import Job
from largetensor.control.planning import Planner
from largetensor.model.attempts import Kind
from largetensor.model.scale import CONTROL, TINY, Scale
from largetensor.model.sizes import DEFAULT_SIZE


def problem(case_id, size=DEFAULT_SIZE):
    case = selection.find(case_id)
    return Problem(case, Scale.of(size), case.dtypes[0], 0)


def test_a_sum_that_stops_growing_is_imprecise(worker):
    failure = run_case(worker, "np.cumsum/ordinary/vector/float16", TINY).failure
    assert (failure.kind, failure.actual, failure.expected) == (Kind.IMPRECISE, 2048, pytest.approx(4160, rel=1e-3))
    assert failure.message == "imprecise: 2,048, not 4,160: 51% off, over 8,320 terms"


@pytest.mark.parametrize(("factor", "kind"), [(0.995, None), (0.985, Kind.WRONG_VALUE), (1.015, Kind.WRONG_VALUE)])
def test_over_one_percent_fails_and_a_short_sum_cannot_blame_rounding(worker, factor, kind):
    failure = run_case(worker, planted_case(f"{{call}} * {factor}", "nd.mean/ordinary/vector"), TINY).failure
    assert (failure and failure.kind) == kind


def test_no_ordinary_input_has_a_needle_or_both_signs():
    for case in catalogue():
        for name, tensor in case.record.specimen(case.layout).tensors.items() if case.is_ordinary else ():
            assert not tensor.needles and not tensor.pattern.min() < 0 < tensor.pattern.max(), (case.id, name)


def test_the_last_position_is_one_that_float32_does_not_hold():
    (expected,) = problem("nd.argmax/last/vector").expected
    position = int(expected.values.core.item())
    assert position == DEFAULT_SIZE - 1 != int(np.float32(position))


def test_every_operator_with_several_gradients_has_them_wanted_at_once():
    several = {case.op for case in catalogue() if case.wrt and "/backward-" in case.id and not case.record.together}
    alone = {case.op for case in catalogue() if case.id.endswith("/backward") and not case.record.together}
    assert several & alone <= {case.op for case in catalogue() if len(case.record.together) > 1}
    assert "in one pass with that of y" in problem("np.polyval/together/vector/backward").describe()


def test_one_matrix_passes_the_limit_and_its_answers_are_numpys():
    assert problem("nd.linalg.potrf/one-matrix/square", 2**31 + 2**16).inputs["x"].shape == (46431, 46431)
    references = {"np.linalg.cholesky": np.linalg.cholesky, "np.linalg.inv": np.linalg.inv}
    for op, reference in references.items():
        small = problem(f"{op}/one-matrix/square", TINY)
        x = small.inputs["x"]
        matrix = np.resize(x.pattern, x.size).astype(float)
        matrix[list(x.needles)] = list(x.needles.values())
        right = reference(matrix.reshape(x.shape)).ravel()
        np.testing.assert_allclose(small.expected[0].at(np.arange(x.size)), right, atol=1e-12)


def test_the_time_of_a_factorization_is_estimated_from_the_cube_of_its_side(worker):
    planner = Planner(Job(selection.find("nd.linalg.potrf/one-matrix/square"), Scale.of(DEFAULT_SIZE), 0), worker)
    seconds = planner.control("float32")[1].op_seconds
    assert planner.estimate() == pytest.approx(seconds * (DEFAULT_SIZE / CONTROL) ** 1.5, rel=0.05)
