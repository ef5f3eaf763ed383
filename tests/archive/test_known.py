"""The known-failure file."""

import pytest
from samples import failed, passed, unrun

from largetensor.archive.known import KnownFailures
from largetensor.catalog import selection
from largetensor.model.errors import BadParameters, validated
from largetensor.model.parameters import Parameters

ENTRY = {"case": "nd.sin/vector", "dtype": "float32", "mxnet": "2.0.0b1", "kinds": ["crash"], "from_size": "2^31+65536"}


def marked(version="2.0.0b1", kind="crash", entry=ENTRY, count=None, **changes):
    result = (
        failed(ENTRY["case"], kind=kind, failure={"count": count}, **changes)
        if kind
        else passed(ENTRY["case"], **changes)
    )
    return KnownFailures(failures=[entry]).marked(result, version)


def test_a_listed_case_is_broken_until_a_run_shows_otherwise():
    known = KnownFailures(failures=[ENTRY])
    assert known.marked(unrun(ENTRY["case"]), "2.0.0b1").grade == "broken"
    assert known.marked(unrun(ENTRY["case"]), "2.0.1").grade == "unknown"
    assert marked(kind=None, checked="windows").grade == "broken"
    assert marked(kind=None, dtype="int8", reduced=True).grade == "broken"
    assert marked(kind=None).grade == "checked in full"


def test_a_known_failure_covers_only_what_it_names():
    assert marked().known
    for other in ({"kind": "error"}, {"version": "2.0.1"}, {"dtype": "int8"}, {"elements": 2**31}):
        assert marked(**other).is_new_failure


def test_a_pass_is_a_fix_unless_it_is_small_or_on_windows():
    assert marked(kind=None).fixed
    assert not marked(kind=None, elements=2**31).fixed
    assert not marked(kind=None, checked="windows").fixed


def test_a_fault_by_chance_is_not_fixed_by_a_pass_and_does_not_cover_a_wrong_tail():
    rare = ENTRY | {"kinds": ["wrong_value"], "by_chance": True}
    assert marked(kind="wrong_value", entry=rare, count=3).known
    assert marked(kind="wrong_value", entry=rare, count=2**16).is_new_failure
    assert not marked(kind=None, entry=rare).fixed


def test_a_known_failure_cannot_have_a_wildcard():
    with pytest.raises(BadParameters, match="wildcard"):
        validated(KnownFailures, {"failures": [ENTRY | {"case": "nd.sin/*"}]})


def test_every_shipped_known_failure_names_a_case_and_a_cause_and_says_how_it_was_confirmed():
    known = KnownFailures.of(Parameters())
    assert known.failures
    for entry in known.failures:
        assert entry.case in selection.everything()
        assert entry.cause is None or entry.cause in known.causes
        assert entry.happens and entry.reproduced
