"""The checker and the worker, against faults planted in real MXNet calls."""

import subprocess
import sys
from dataclasses import replace

import psutil
import pytest
from conftest import MEDIUM, ROOT, planted_case, run_case

from largetensor.catalog import selection
from largetensor.control.jobs import Job
from largetensor.control.planning import Planner
from largetensor.control.process import Worker
from largetensor.model.scale import Scale
from largetensor.model.sizes import GIB

LOW, HIGH = 2**23, 2**24


def test_a_sound_operator_passes_with_every_element_checked(worker):
    result = run_case(worker, "nd.degrees/vector")
    assert (result.status, result.control, result.evidence.checked, result.evidence.share) == (
        "pass",
        "pass",
        "complete",
        1,
    )
    assert result.evidence.elements == MEDIUM


@pytest.mark.parametrize(
    "case",
    [
        *(f"nd.{op}/long-last/backward" for op in ("L2Normalization", "InstanceNorm", "BatchNorm/training")),
        "nd._internal._multi_lamb_update/vector",
        "nd._internal._multi_mp_lans_update/vector",
    ],
)
def test_rounding_in_a_long_sum_is_no_fault(worker, case):
    assert run_case(worker, case, 2**26).status == "pass"


def test_only_a_forward_output_that_is_not_worked_in_goes_to_scratch(worker):
    cases = [selection.find(f"nd.Pooling/{kind}/long-first/backward") for kind in ("max", "avg")]
    planners = [Planner(Job(case, Scale.of(MEDIUM), 0), worker, []) for case in cases]
    assert [next(iter(planner.plans())).setup.scratch for planner in planners] == [False, True]


@pytest.mark.parametrize("limit", [LOW, HIGH])
def test_an_index_that_wraps(worker, limit):
    result = run_case(worker, planted_case(f"planted.wrap({{call}}, {limit})"))
    failure = result.failure
    assert (result.control, failure.kind, failure.index) == ("pass", "wrong_value", limit)
    assert failure.count == min(limit, MEDIUM - limit)
    assert "the index wraps" in failure.cause
    assert failure.recurred


@pytest.mark.parametrize(("value", "stored"), [("0.25", 0.25), ("float('nan')", "nan")])
def test_one_wrong_element(worker, value, stored):
    failure = run_case(worker, planted_case(f"planted.put({{call}}, 12_345_678, {value})")).failure
    assert (failure.kind, failure.index, failure.count, failure.actual) == ("wrong_value", 12_345_678, 1, stored)


def test_a_tail_never_written_even_after_the_right_answer_was_in_that_memory(worker):
    assert run_case(worker, "nd.degrees/vector").status == "pass"
    failure = run_case(worker, planted_case(f"planted.without_tail(nd, x, {HIGH})")).failure
    assert (failure.index, failure.count) == (HIGH, MEDIUM - HIGH)
    assert "never written" in failure.cause


def test_a_wrong_shape(worker):
    result = run_case(worker, planted_case(f"{{call}}[:{HIGH}] if x.size > {HIGH} else {{call}}"))
    assert (result.control, result.failure.kind) == ("pass", "wrong_shape")


def test_a_gradient_that_is_never_written(worker):
    case = planted_case(
        f"nd.degrees(x if x.size < {HIGH} else x.detach() + 0 * nd.BlockGrad(x))", "nd.degrees/vector/backward"
    )
    assert run_case(worker, case).failure.index == 0


def test_an_operator_that_writes_to_its_input(worker):
    result = run_case(worker, planted_case(f"{{call}}; planted.put(x, {HIGH}, 9)"))
    assert "wrote to one of its inputs" in result.failure.message
    assert run_case(worker, "nd.degrees/vector").status == "pass"


@pytest.mark.parametrize(("fault", "kind"), [("segfault", "crash"), ("hang", "timeout")])
def test_a_crash_or_a_hang_costs_one_case(worker, fault, kind):
    result = run_case(worker, planted_case(f"planted.{fault}({{call}}, {HIGH})"), timeout=3)
    assert (result.control, result.failure.kind) == ("pass", kind)
    assert run_case(worker, "nd.degrees/vector").status == "pass"


def test_a_runaway_allocation_is_not_run_and_says_what_it_needs(worker):
    result = run_case(worker, planted_case(f"planted.hold({{call}}, {LOW}, {8 * GIB})"))
    assert (result.status, result.evidence.checked, result.control) == ("not_run", None, None)
    assert "needs at least 4.0 GiB" in result.reason
    assert run_case(worker, "nd.degrees/vector").status == "pass"


def test_a_planted_buffer_that_cannot_be_got_back_is_lost_and_no_error():
    code = """if True:
        import psutil, resource
        from largetensor.worker import mxnet_adapter, pool
        backings = list(pool.plant([(2**30, [(0, 4096)])], 251))
        mxnet_adapter.empty_pool()
        resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 2**28, -1))
        assert pool.reclaim(backings) == backings
    """
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def test_an_error_from_onednn_is_a_lack_of_memory_only_if_memory_was_refused(worker):
    assert run_case(worker, "nd.RNN/rnn_tanh/vector", size=2**28 + 2**16).reason.startswith("needs at least 4.0 GiB")
    fault = run_case(worker, planted_case(f"planted.refuse({{call}}, {LOW}, 'could not create a primitive')"))
    assert fault.failure.kind == "error"


def test_a_case_too_large_at_full_size_falls_back_and_says_so(worker):
    result = run_case(worker, planted_case(f"planted.hold({{call}}, {HIGH}, {8 * GIB})"))
    assert (result.status, result.evidence.reduced) == ("pass", True)
    assert LOW < result.evidence.elements < HIGH


def test_a_temporary_shows_in_its_own_peak_and_not_in_the_next(worker):
    greedy = run_case(worker, planted_case(f"planted.hold({{call}}, {HIGH}, {GIB})"))
    modest = run_case(worker, "nd.degrees/vector")
    assert 0.95 < greedy.evidence.peak_gib - modest.evidence.peak_gib < 1.2


def test_a_fault_at_any_size_fails_the_control(worker):
    result = run_case(worker, planted_case("planted.put({call}, 5, 0.25)"))
    assert (result.status, result.control) == ("fail", "fail")


def test_a_failure_that_does_not_recur_is_still_a_failure(worker, tmp_path):
    result = run_case(worker, planted_case(f"planted.put_once({{call}}, {HIGH}, {str(tmp_path / 'seen')!r})"))
    assert (result.status, result.failure.recurred) == ("fail", False)


def test_each_onednn_mode_keeps_a_process_of_its_own(tmp_path):
    worker, seen = Worker(GIB, {"PYTHONPATH": str(ROOT / "tests")}), tmp_path / "seen"
    note = f"print(os.getpid(), os.getenv('MXNET_ONEDNN_ENABLED'), file=open({str(seen)!r}, 'a'))"
    case = planted_case(f"nd.degrees(x)\nimport os\n{note}")
    try:
        for native in (False, True, False, True):
            assert run_case(worker, replace(case, native=native), 8320).status == "pass"
    finally:
        worker.stop()
    processes = dict(line.split() for line in seen.read_text().splitlines())
    assert list(processes.values()) == ["None", "0"]
    assert not any(psutil.pid_exists(int(pid)) for pid in processes)


def test_dense_inputs_give_the_same_verdicts(worker):
    assert run_case(worker, "nd.sum/long-first/backward", dense=True).status == "pass"
    assert run_case(worker, planted_case(f"planted.wrap({{call}}, {HIGH})"), dense=True).failure.index == HIGH


@pytest.fixture(scope="module")
def small(worker):
    """Its budget is less than one output of TestWindows."""
    tight = Worker(GIB * 7 // 8, worker._overrides)
    yield tight
    tight.stop()


class TestWindows:
    SIZE = 2**28 + 2**16

    @pytest.mark.parametrize("case", ["nd.degrees/vector", "NDArray.__iadd__/vector", "nd.square/vector/backward"])
    def test_an_output_that_does_not_fit_runs_at_full_size(self, small, case):
        result = run_case(small, case, self.SIZE)
        assert (result.status, result.evidence.checked, result.evidence.dtype) == ("pass", "windows", "float32")
        assert result.evidence.elements == self.SIZE
        assert 0 < result.evidence.share < 0.05
        assert result.evidence.peak_gib < 0.875

    def test_a_wrap_is_found(self, small):
        failure = run_case(small, planted_case(f"planted.wrap({{call}}, {2**28})"), self.SIZE).failure
        assert failure.index == 2**28

    def test_they_are_not_used_where_everything_fits(self, small):
        assert run_case(small, "nd.sum/square", self.SIZE).evidence.checked == "complete"

    def test_a_kernel_that_reads_its_output_back_is_not_windowed(self, small):
        result = run_case(small, planted_case("planted.through_own_output(nd, x)"), self.SIZE)
        assert result.status == "not_run"


def test_a_real_operator_past_2_to_the_32():
    real = Worker(6 * GIB)
    try:
        sound = run_case(real, "nd.cast/int8/vector", 2**32 + 2**16)
        broken = run_case(real, "NDArray.__getitem__/far/vector", 2**32 + 2**16)
    finally:
        real.stop()
    assert (sound.status, sound.evidence.checked, sound.evidence.elements) == ("pass", "complete", 2**32 + 2**16)
    assert (broken.control, broken.failure.kind) == ("pass", "wrong_value")


def test_damage_from_an_overflow_does_not_reach_the_next_case(worker):
    trampling = planted_case(f"planted.trample(nd, {{call}}, {2**31})", "nd.size_array/square")
    assert run_case(worker, trampling, 2**31 + 2**16).failure.kind == "wrong_value"
    assert run_case(worker, "nd.degrees/vector").status == "pass"
