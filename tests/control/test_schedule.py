"""The order in which cases run, and the workers among which they are shared."""

from hypothesis import example, given
from hypothesis import strategies as st
from samples import SIZE, attempt, failed, header, passed, result, suspect

from largetensor.catalog import catalogue, selection
from largetensor.control import schedule
from largetensor.control.local import even_shares_of, shares_of
from largetensor.control.schedule import Standing
from largetensor.model.sizes import DEFAULT_SIZE, GIB


def test_every_operator_gets_a_case_before_any_gets_a_second():
    order, operators = schedule.breadth_first(catalogue()), {case.op for case in catalogue()}
    assert {case.op for case in order[: len(operators)]} == operators
    assert sorted(case.id for case in order) == sorted(case.id for case in catalogue())


def test_sums_that_have_only_grown_go_to_the_full_size_cheapest_first():
    def grown(seconds):
        attempts = [attempt(role="growing", elements=SIZE // part, op_seconds=seconds / part) for part in (64, 16)]
        evidence = result("a", *attempts, obstacle={"kind": "not_sliced", "text": ""}).as_evidence(
            "night", header().started
        )
        assert evidence.estimate == seconds
        return Standing(evidence, is_past_slices=True)

    standings = {"nd.sum/ordinary/vector": grown(80), "np.sum/ordinary/vector": grown(1)}
    cases = [*map(selection.find, standings)]
    stages = schedule.stages(cases, lambda: cases, lambda case: standings[case.id], may_slice=True)
    assert next(stage.cases for stage in stages if stage.cases) == cases[::-1]


def test_failures_operators_without_a_verdict_and_suspects_come_early_and_last_the_weakest_and_oldest():
    def seen(result, day):
        evidence = result.as_evidence("night", header(day=day).started)
        return Standing(evidence, evidence, is_past_slices=True)

    standings = {
        "nd.sin/vector": seen(passed("a"), 2),
        "nd.cos/vector": seen(passed("a"), 1),
        "nd.cos/vector/float64": seen(passed("a", checked="slices"), 3),
        "nd.sin/vector/float64": Standing(is_past_slices=True),
        "nd.tan/vector": seen(passed("a", checked="slices"), 3),
        "nd.sin/vector/float16": seen(suspect("a"), 3),
        "nd.erf/vector": Standing(is_past_slices=True),
        "nd.exp/vector": Standing(),
        "nd.log/vector": seen(failed("a"), 3),
    }
    left, order = [*map(selection.find, standings)], []
    for stage in schedule.stages(list(left), lambda: left, lambda case: standings[case.id], may_slice=True):
        order += [case.id for case in stage.cases]
        left[:] = [case for case in left if case not in stage.cases]
    assert order == list(standings)[::-1]


@given(st.integers(GIB, 512 * GIB), st.integers(1, 128))
def test_the_workers_together_stay_within_the_cores_and_the_budget(budget, cores):
    shares = shares_of(budget, cores, DEFAULT_SIZE)
    assert 1 <= len(shares) <= cores and sum(shares) <= budget


@given(st.integers(GIB, 64 * GIB), st.integers(1, 16), st.sampled_from([2**30, DEFAULT_SIZE]))
@example(9 * GIB, 2, DEFAULT_SIZE)
def test_even_shares_are_for_the_same_workers_and_within_the_budget(budget, cores, size):
    even = even_shares_of(budget, cores, size)
    assert not even or (len(even) == len(shares_of(budget, cores, size)) and sum(even) <= budget)


def test_a_large_host_uses_every_core_and_a_sweep_uses_two():
    assert len(shares_of(64 * GIB, 16, DEFAULT_SIZE)) == 16
    assert len(shares_of(4 * GIB, 2, DEFAULT_SIZE)) == 2
