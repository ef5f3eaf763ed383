"""A seeded sample of the mutation run."""

import random

from largetensor.catalog import catalogue, selection
from mutation import running
from mutation.fates import Fate
from mutation.reasons import unexplained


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
