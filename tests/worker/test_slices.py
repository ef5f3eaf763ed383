"""Checks on slices, at real size."""

import pytest
from conftest import planted_case, run_case
from samples import header

from largetensor.control.history import History
from largetensor.control.jobs import Effort
from largetensor.control.planning import Planner
from largetensor.model import reasons
from largetensor.model.sizes import DEFAULT_SIZE, GIB


class AnyFailure:
    """As a known failure, it saves the second looks."""

    def covers(self, result):
        return True


def on_slices(worker, case, **options):
    return run_case(worker, case, DEFAULT_SIZE, effort=Effort.SLICES, **options)


@pytest.mark.parametrize(
    "case", ["nd.exp/vector", "nd.exp/vector/backward", "nd.exp/vector/float64", "nd.flip/long-last", "nd.sum/square"]
)
def test_a_sound_kernel_is_spot_checked_in_little_memory(worker, case):
    result = on_slices(worker, case)
    assert (result.grade, result.evidence.checked) == ("spot-checked", "slices")
    assert result.evidence.elements > 2**32 and result.evidence.peak_gib < 1


@pytest.mark.parametrize(
    "case",
    [
        "NDArray.__getitem__/far/vector",
        "nd.take/long-last",
        "nd.repeat/count/vector",
        planted_case(f"planted.put({{call}}, {2**32}, 0.25)"),
        planted_case(f"planted.segfault({{call}}, {2**32})"),
    ],
)
def test_a_fault_on_slices_is_confirmed_at_once_and_does_not_reach_the_next_case(worker, case):
    result = on_slices(worker, case, history=History(passed_on_slices=True), known=[AnyFailure()])
    assert (result.sliced.ending, result.sliced.symptom, result.grade) == ("inconclusive", True, "broken")
    assert run_case(worker, "nd.degrees/vector").grade == "checked in full"


def test_slices_that_have_passed_before_get_more_memory_before_they_are_a_symptom(worker):
    case = planted_case(f"planted.hoard({{call}}, {2**32}, 1.6)")
    result = on_slices(worker, case, history=History(passed_on_slices=True))
    assert (result.grade, result.evidence.checked) == ("spot-checked", "slices")
    assert result.evidence.peak_gib > 1.5


def test_a_kernel_that_slices_cannot_judge_is_unknown_and_no_suspect(worker):
    result = on_slices(worker, "nd.argmin/vector")
    assert (result.grade, result.suspect, result.pending) == ("unknown", False, True)


def test_a_wrong_first_element_that_slices_do_not_give_under_the_limits_is_a_symptom(worker):
    case = planted_case(f"planted.put({{call}}, 0, 9) if x.size > {2**32} else {{call}}")
    result = on_slices(worker, case, known=[AnyFailure()])
    assert (result.sliced.failure.index, result.sliced.symptom, result.grade) == (0, True, "broken")
    assert result.has_sound_slices


def test_a_wrong_first_element_that_slices_give_under_the_limits_too_is_their_own_doing(worker):
    result = on_slices(worker, "nd.prod/vector")
    assert (result.sliced.failure.index, result.suspect, result.grade) == (0, False, "unknown")
    assert (result.attempts[-1].role, result.attempts[-1].failure.kind) == ("slices_under_limit", "wrong_value")


@pytest.fixture
def first_verdict(worker, monkeypatch):
    """Of a call that is expected to take two minutes, which is too long for an ordinary check at either size."""
    monkeypatch.setattr(Planner, "_seconds_at", lambda planner, growth, control: growth / 32)
    return lambda case, **options: run_case(
        worker, case, DEFAULT_SIZE, effort=Effort.FIRST_VERDICT, patience=50, **options
    )


def test_patient_slices_judge_a_call_with_a_serial_part_and_a_later_sweep_does_not_expect_to(worker, first_verdict):
    case = planted_case("planted.dawdle({call}, 1.5)")
    result = first_verdict(case)
    assert (result.grade, result.evidence.checked, result.evidence.reduced) == ("spot-checked", "slices", False)
    assert not result.as_evidence("night", header().started).has_passed_on_slices
    assert on_slices(worker, case).grade == "unknown"


@pytest.mark.parametrize("fault", ["put({call}, 2**32, 0.25)", "segfault({call}, 2**32)", "hang({call}, 2**32)"])
def test_a_fault_on_patient_slices_is_a_symptom(first_verdict, fault):
    result = first_verdict(planted_case(f"planted.dawdle(planted.{fault}, 0.5)"), known=[AnyFailure()])
    assert any(attempt.patient and attempt.symptom for attempt in result.attempts)
    assert result.suspect or result.grade == "broken"


@pytest.mark.parametrize("case", ["nd.prod/vector", planted_case("planted.dawdle({call}, 100)")])
def test_patient_slices_that_cannot_judge_a_kernel_or_save_no_time_do_not_run_at_full_size(first_verdict, case):
    result = first_verdict(case)
    assert (result.grade, result.suspect) == ("unknown", False)
    assert [attempt.role for attempt in result.attempts if attempt.patient] == ["control"]


def test_patient_slices_that_will_need_more_memory_go_to_a_larger_worker(first_verdict):
    case = planted_case("planted.hoard({call}, 2**25, 0.25)")  # 16 GiB, were it to grow with the size
    assert first_verdict(case, elsewhere=21 * GIB).obstacle == reasons.SMALL_WORKER
    assert first_verdict(case).obstacle.kind == "time"
