"""The order in which cases run."""

from largetensor.catalog import catalogue
from largetensor.control import schedule


def test_the_first_round_has_every_operator_once_and_no_case_is_lost():
    rounds = schedule.rounds(catalogue())
    assert sorted(case.op for case in rounds[0]) == sorted({case.op for case in catalogue()})
    assert sorted(case.id for cases in rounds for case in cases) == sorted(case.id for case in catalogue())
