"""The rules agree with every verdict of the reference run."""

import json

import pytest
from conftest import ROOT

from largetensor import rules
from largetensor.archive.known import KnownFailures
from largetensor.archive.predictions import Predictions
from largetensor.cases import calls
from largetensor.catalog import selection
from largetensor.model.results import Result
from largetensor.model.runs import Header
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE
from largetensor.rules import reading, seen

LARGE = Scale.of(DEFAULT_SIZE)


@pytest.fixture(scope="module")
def reference():
    return json.loads((ROOT / "reports/reference/results.json").read_bytes())


def test_each_broken_case_meets_the_rule_of_its_cause(reference):
    known, run, cases = KnownFailures.shipped(), Header(**reference["run"]), selection.everything()
    broken = [Result(**case) for case in reference["cases"] if case["status"] == "fail" and case["id"] in cases]
    assert len(broken) > 300
    unexplained = []
    for result in broken:
        result = result.but(predicted=[rule.name for rule in calls.predicted(cases[result.id], LARGE)])
        explaining = [rule.name for rule in Predictions().explaining(result)]
        is_for_a_rule = rules.named(result.cause) and result.id not in known.by_case
        if not known.covering(result, run) or (is_for_a_rule and result.cause not in explaining):
            unexplained.append(result.id)
    assert unexplained == []


def test_no_case_that_passed_in_full_meets_a_rule(reference):
    """Unless the rule says that it errs on the safe side, or is of values that a check of the gradient does not see."""
    passed = [case for case in reference["cases"] if case["status"] == "pass" and case["checked"] == "complete"]
    assert len(passed) > 300
    met = [
        (case["id"], rule.name)
        for case in passed
        for rule in reading.met_in(case["call"], case["op"], "native" not in case["id"].split("/"))
        if rule.shows_in(case["direction"]) and not rule.safe_side
    ]
    assert met == []


def test_every_cause_that_a_release_has_named_has_a_rule():
    names = (ROOT / "tests/rules/released_causes.txt").read_text().split()
    assert len(names) == 116
    assert [name for name in names if not rules.named(name)] == ["openblas-buffer"]
    assert "openblas-buffer" in KnownFailures.shipped().causes


def test_each_case_that_has_been_seen_to_fail_meets_a_rule():
    cases = selection.everything()
    sizes = [LARGE, LARGE.resized(2**31 + 2**16), LARGE.resized(2 * LARGE.size)]
    assert [
        case_id
        for case_id, sightings in seen.read().items()
        if case_id in cases and not any(calls.may_meet(cases[case_id], size, sightings[0].dtype) for size in sizes)
    ] == []
