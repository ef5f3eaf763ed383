"""Checks on slices, at real size."""

import pytest
from conftest import planted_case, run_case

from largetensor.control.jobs import Effort
from largetensor.model.sizes import DEFAULT_SIZE


def on_slices(worker, case):
    return run_case(worker, case, DEFAULT_SIZE, effort=Effort.SLICES)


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
        "np.split/tall",
        "nd.repeat/count/vector",
        planted_case(f"planted.put({{call}}, {2**32}, 0.25)"),
        planted_case(f"planted.put({{call}}, {2**30}, 0.25)"),
        planted_case(f"{{call}}; planted.put(x, {2**32}, 9)"),
    ],
)
def test_a_fault_gives_no_verdict_and_does_not_reach_the_next_case(worker, case):
    result = on_slices(worker, case)
    assert (result.status, result.sliced.ending, result.pending) == ("not_run", "inconclusive", True)
    assert run_case(worker, "nd.degrees/vector").grade == "checked in full"
