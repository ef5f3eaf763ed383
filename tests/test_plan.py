"""Selection, order and known failures."""

import pytest

from largetensor import cli, selection
from largetensor.catalog import FAMILIES, catalogue
from largetensor.known import KnownFailures
from largetensor.parameters import Parameters
from largetensor.results import Failure, Result
from largetensor.yaml_files import BadParameters, validated

ENTRY = {"case": "nd.sin/vector", "dtype": "float32", "mxnet": "2.0.0b1", "kinds": ["crash"], "from_size": "2^31+65536"}


def listed(capsys, *arguments):
    assert cli.main(["--list", *arguments]) == 0
    return capsys.readouterr().out.splitlines()


def test_only_takes_families_operators_ids_and_wildcards_from_the_whole_catalogue(capsys):
    assert listed(capsys, "--only", "nd.arcsin") == ["nd.arcsin/vector", "nd.arcsin/vector/backward"]
    assert listed(capsys, "--only", "np.split/long-first/backward") == ["np.split/long-first/backward"]
    assert listed(capsys, "--only", "nd.radi*/vector") == ["nd.radians/vector"]
    assert "nd.floor/inline-just-below" in listed(capsys, "--only", "rounding")


def test_case_ids_are_unique():
    assert len({case.id for case in catalogue()}) == len(catalogue())


def test_the_default_profile_has_an_inline_check_and_a_catalogue_case_of_every_family(capsys):
    cases = [selection.find(case_id) for case_id in listed(capsys)]
    for is_inline in (True, False):
        assert {case.family for case in cases if ("/inline-" in case.id) == is_inline} == set(FAMILIES)


def test_the_first_round_has_every_operator_once_and_no_case_is_lost():
    rounds = selection.rounds(catalogue())
    assert sorted(case.op for case in rounds[0]) == sorted({case.op for case in catalogue()})
    assert sorted(case.id for cases in rounds for case in cases) == sorted(case.id for case in catalogue())


def marked(version="2.0.0b1", kind="crash", entry=ENTRY, count=None, **changes):
    fields = {"id": "nd.sin/vector", "op": "nd.sin", "family": "trigonometry", "dtype": "float32", "control": "pass"}
    fields |= {"direction": "forward", "elements": 2**32 + 1, "checked": "complete"}
    fields |= {"status": "fail", "failure": Failure(kind=kind, message="", count=count)} if kind else {"status": "pass"}
    return KnownFailures(failures=[entry]).marked(Result(**fields | changes), version)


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
    known = Parameters().read_known_failures()
    assert known.failures
    for entry in known.failures:
        assert entry.case in selection.everything()
        assert entry.cause is None or entry.cause in known.causes
        assert entry.happens and entry.reproduced
