"""A seeded sample of the mutation run."""

import random

import pytest

from largetensor.catalog import catalogue, selection
from mutation import running
from mutation.fates import Fate
from mutation.reasons import SATURATES, unexplained


@pytest.mark.slow
def test_a_sample_of_the_catalogue_has_no_unexplained_survivor():
    planted, _ = running.run(random.Random(0).sample(catalogue(), 250), seed=0)
    assert len({each.kind for each in planted if each.fate is Fate.REJECTED}) >= 12
    assert unexplained(planted) == []


def test_a_wrapped_read_of_a_samplers_parameters_or_of_a_mask_is_rejected():
    patterns = ["nd.random.*/tensor-parameters/vector", "nd.masked_log_softmax/square"]
    planted, _ = running.run(cases := selection.select(patterns), seed=0)
    caught = {
        (each.case, each.target) for each in planted if "a read wraps" in each.kind and each.fate is Fate.REJECTED
    }
    assert {case_id for case_id, _ in caught} == {case.id for case in cases}
    assert ("nd.masked_log_softmax/square", "y") in caught


def test_a_sum_that_stops_growing_is_rejected_also_where_another_sum_is_divided_by_it():
    patterns = ["nd.mean/ordinary/vector", "np.cumsum/ordinary/vector", "np.average/ordinary-weights/vector"]
    planted, _ = running.run(selection.select([*patterns, "nd.LayerNorm/ordinary/long-last"]), seed=0)
    fates = {each.case: each.fate for each in planted if each.kind == SATURATES}
    assert len(fates) >= 4 and set(fates.values()) == {Fate.REJECTED}
