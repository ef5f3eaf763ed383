"""Selecting cases."""

from largetensor import cli
from largetensor.catalog import FAMILIES, catalogue, selection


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
