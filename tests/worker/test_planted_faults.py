"""The checker and the worker, against faults planted in real MXNet calls."""

import os
import re
import resource
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest
from conftest import MEDIUM, ROOT, planted_case, run_case

from largetensor import elementwise
from largetensor.cases.inline import inline_check
from largetensor.catalog import cases_of, selection
from largetensor.control.jobs import Job
from largetensor.control.planning import Planner
from largetensor.control.process import Worker
from largetensor.control.ways import Way
from largetensor.model.attempts import Attempt, Failure
from largetensor.model.scale import Scale
from largetensor.model.sizes import GIB
from largetensor.worker.requests import Call, Check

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
    planners = [Planner(Job(case, Scale.of(MEDIUM), 0), worker) for case in cases]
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
    skip = f"if x.size > {HIGH}: autograd.mark_variables([x], [x.copy()], 'write')"  # into a buffer that is not ours
    failure = run_case(worker, planted_case("{call}", "nd.degrees/vector/backward", before=skip)).failure
    assert (failure.index, failure.count, failure.unwritten) == (0, MEDIUM, True)


@pytest.mark.parametrize("dtype", ["float64", "float16"])
def test_a_wrong_dtype_names_both(worker, dtype):
    failure = run_case(worker, planted_case(f"planted.retype({{call}}, {HIGH}, {dtype!r})")).failure
    assert (failure.kind, failure.message) == ("wrong_dtype", f"wrong dtype: got {dtype}, expected float32")


@pytest.mark.parametrize(
    "fault", [f"refuse({{call}}, {HIGH}, 'std::bad_alloc')", f"allocate({{call}}, {HIGH}, 18446744065119617024)"]
)
def test_a_size_that_overflows_into_a_huge_allocation_is_a_failure(worker, fault):
    result = run_case(worker, planted_case(f"planted.{fault}"))
    assert (result.status, result.evidence.elements) == ("fail", MEDIUM)


def test_an_error_after_a_refused_allocation_is_a_lack_of_memory_whatever_it_says(worker):
    result = run_case(worker, planted_case(f"planted.allocate({{call}}, {HIGH}, {6 * GIB})"))
    assert [attempt.ending for attempt in result.attempts[-2:]] == ["out_of_memory", "passed"]
    assert result.grade == "spot-checked"


@pytest.mark.parametrize(
    "case", ["nd.sum/every/long-last", "nd.sum/exact/long-last", "np.var/every/long-last", "np.dot/every/square"]
)
def test_a_reduction_that_skips_a_thousandth_of_its_input(worker, case):
    skipping = planted_case("{call}", case, before=f"x = planted.without_a_thousandth(x, {HIGH})")
    result = run_case(worker, skipping)
    assert (result.control, result.failure.kind) == ("pass", "wrong_value")


def test_a_wrong_value_in_the_control_of_a_fallback(worker):
    code = (
        f"planted.put({{call}}, 5, 0) if x.dtype.__name__ == 'int8' else planted.allocate({{call}}, {HIGH}, {6 * GIB})"
    )
    result = run_case(worker, planted_case(code, "nd.flip/square"))
    assert (result.status, result.control, result.evidence.dtype) == ("fail", "fail", "int8")


def test_a_write_to_a_needle_or_to_a_dense_input(worker):
    on_a_needle = planted_case(f"{{call}}; planted.put(x, {MEDIUM - 2}, 9)", "nd.sum/vector")
    anywhere = planted_case(f"{{call}}; planted.put(x, {HIGH}, 9)")
    for result in (run_case(worker, on_a_needle), run_case(worker, anywhere, dense=True)):
        assert "wrote to one of its inputs" in result.failure.message


def test_an_int8_output_that_is_rightly_127_passes(worker):
    record = elementwise("nd.clip", lambda x: 0 * x + 127, a_min=127, a_max=127).typed("int8").forward_only()
    (case,) = cases_of([record], "own")
    assert run_case(worker, case).status == "pass"
    unwritten = replace(case, record=record.written_as("out = nd.empty(x.shape, dtype='int8')"))
    assert run_case(worker, unwritten).failure.unwritten


def test_a_worker_that_the_system_ends_has_not_crashed(worker):
    result = run_case(worker, planted_case(f"planted.killed({{call}}, {LOW})"))
    assert (result.status, result.obstacle.kind) == ("not_run", "memory")


def test_control_characters_in_an_error_are_spelt_out(worker):
    result = run_case(worker, planted_case(f"planted.refuse({{call}}, {HIGH}, 'a\\0b\\x1bc\\ud800')"))
    assert r"a\x00b\x1bc\ud800" in result.failure.message
    assert result.model_dump_json().isprintable()


def test_a_dtype_that_mxnet_refuses_is_not_supported_and_no_failure(worker):
    result = run_case(worker, "nd.linalg.det/vector/int8")
    assert (result.status, result.pending) == ("not_run", False) and result.reason.startswith("not supported")


def test_an_error_that_does_not_speak_of_the_dtype_is_no_refusal(worker):
    result = run_case(worker, planted_case("planted.refuse({call}, 0, 'heap corrupted')", "nd.degrees/vector/float16"))
    assert (result.status, result.control) == ("fail", "fail")


def test_a_keyword_that_the_build_does_not_know_fails_a_record_of_ones_own(worker):
    assert run_case(worker, planted_case("nd.clip(x, 0, 1, no_such_keyword=1)")).status == "fail"


def test_an_operator_that_the_build_lacks_is_not_in_this_build(worker):
    case = selection.find("nd.degrees/vector")
    lacking = replace(case, record=case.record.written_as("out = nd.no_such_operator(x)"))
    assert run_case(worker, lacking).reason.startswith("not in this build")


def test_an_operator_that_writes_to_its_input(worker):
    result = run_case(worker, planted_case(f"{{call}}; planted.put(x, {HIGH}, 9)"))
    assert "wrote to one of its inputs" in result.failure.message
    assert run_case(worker, "nd.degrees/vector").status == "pass"


@pytest.mark.parametrize(("fault", "kind"), [("segfault", "crash"), ("hang", "timeout")])
def test_a_crash_or_a_hang_costs_one_case(worker, fault, kind):
    result = run_case(worker, planted_case(f"planted.{fault}({{call}}, {HIGH})"), timeout=3)
    assert (result.control, result.failure.kind) == ("pass", kind)
    assert run_case(worker, "nd.degrees/vector").status == "pass"


def gib_needed(result):
    return float(re.match(r"needs at least (\S+) GiB", result.reason)[1])


def test_a_runaway_allocation_is_not_run_and_says_what_it_needs(worker):
    result = run_case(worker, planted_case(f"planted.hold({{call}}, {LOW}, {8 * GIB})"))
    assert (result.status, result.evidence.checked, result.control) == ("not_run", None, None)
    assert 8 <= gib_needed(result) < 8.5
    assert run_case(worker, "nd.degrees/vector").status == "pass"


def test_what_a_call_held_when_it_was_refused_more_counts_towards_its_need(worker):
    result = run_case(worker, planted_case(f"planted.allocate_on_top({{call}}, {LOW}, {GIB // 2}, {4 * GIB})"))
    assert 4.5 <= gib_needed(result) < 5


def test_a_planted_buffer_that_cannot_be_got_back_is_lost_and_no_error():
    code = """if True:
        import psutil, resource
        from largetensor.libraries.mxnet import pool
        backings = list(pool.plant([(2**30, [(0, 4096)])], 251, 127))
        pool.empty()
        resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 2**28, -1))
        assert pool.reclaim(backings) == backings
    """
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def test_an_error_from_onednn_is_a_lack_of_memory_only_if_memory_was_refused(worker):
    lack = run_case(worker, "nd.RNN/rnn_tanh/vector", size=2**28 + 2**16)
    assert lack.obstacle.kind == "memory"
    assert lack.reason.startswith("needs at least") and lack.reason.endswith("the budget is 4.0 GiB")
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


@pytest.fixture
def own_worker():
    made = []
    yield lambda budget=GIB, **more: made.append(Worker(budget, {"PYTHONPATH": str(ROOT / "tests")} | more)) or made[-1]
    for each in made:
        each.stop()


def test_a_case_has_the_onednn_mode_and_the_pool_that_it_relies_on_whatever_the_shell_says(own_worker, monkeypatch):
    monkeypatch.setenv("MXNET_ONEDNN_ENABLED", "0")
    monkeypatch.setenv("MXNET_USE_NAIVE_STORAGE_MANAGER", "1")
    worker = own_worker()
    # Only oneDNN leaves this gradient unwritten.
    with_onednn, native = (
        run_case(worker, f"nd.FullyConnected/large-output/square{path}/backward-bias") for path in ("", "/native")
    )
    assert (with_onednn.status, native.status) == ("fail", "pass")
    assert run_case(worker, "nd.degrees/vector").evidence.peak_gib < 0.3
    assert "MXNET_USE_NAIVE_STORAGE_MANAGER" not in worker.ask(Call(lambda: list(os.environ)), 60)


def test_a_stopped_worker_leaves_no_process(own_worker):
    before, worker = set(psutil.Process().children(recursive=True)), own_worker()
    worker.prepare()
    started = set(psutil.Process().children(recursive=True)) - before
    worker.stop()
    assert len(started) == 2 and not any(each.is_running() for each in started)


def test_the_stacks_of_many_threads_do_not_count_against_the_budget(own_worker):
    assert run_case(own_worker(GIB * 3 // 4, OMP_NUM_THREADS="128"), "nd.degrees/vector").grade == "checked in full"


def test_a_slow_host_gets_longer_for_a_control(worker, monkeypatch):
    monkeypatch.setattr("largetensor.control.process._USUAL_START_SECONDS", 0.01)
    worker.retire()
    slow = planted_case("{call}", before="import time; time.sleep(11 * (x.size < 9000))")
    assert run_case(worker, slow, timeout=10).status == "pass"
    worker.retire()


def test_too_little_disk_is_not_run_and_leaves_no_file(own_worker, tmp_path):
    worker = own_worker(TMPDIR=str(tmp_path))
    assert run_case(worker, "nd.save/vector").status == "pass"
    worker.ask(Call(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**23, 2**23))), 60)
    assert run_case(worker, "nd.save/vector").reason.startswith("too little disk")
    assert not list(tmp_path.iterdir())


def test_an_inline_checks_inputs_are_not_planned_as_workspace(worker):
    def looks_at_four(size):
        from largetensor import pattern

        assert all(pattern(size).size for _ in range(4))

    check = inline_check(looks_at_four, "nd.sin", "own", "it has four inputs", "forward", onednn=True)
    assert next(iter(Planner(Job(check, Scale.of(2**32), 0), worker).plans())).workspace == 0


def test_dense_inputs_give_the_same_verdicts(worker):
    assert run_case(worker, "nd.sum/long-first/backward", dense=True).status == "pass"
    assert run_case(worker, planted_case(f"planted.wrap({{call}}, {HIGH})"), dense=True).failure.index == HIGH


@pytest.fixture(scope="module")
def small(worker):
    """Its budget is less than one output of TestWindows."""
    tight = Worker(GIB * 7 // 8, worker.overrides)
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

    def test_outputs_larger_than_the_machine_run_one_after_another(self, worker):
        size = psutil.virtual_memory().total // 4 + 2**28
        for case in ("nd.zeros/vector", "nd.ones/vector"):
            result = run_case(worker, case, size)
            assert (result.status, result.evidence.reduced) == ("pass", False)

    def test_a_wrap_is_found(self, small):
        failure = run_case(small, planted_case(f"planted.wrap({{call}}, {2**28})"), self.SIZE).failure
        assert failure.index == 2**28

    def test_an_element_that_was_wrong_on_slices_gets_one(self, small):
        case, index = planted_case("planted.put({call}, 98_765_432, 0.25)"), 98_765_432
        symptom = Attempt(role="check", ending="inconclusive", dtype="float32", elements=self.SIZE, checked="slices")
        symptom = symptom.but(symptom=True, failure=Failure(kind="wrong_value", message="wrong", index=index))
        assert run_case(small, case, self.SIZE, earlier=(symptom,)).failure.index == index

    def test_they_are_not_used_where_everything_fits(self, small):
        assert run_case(small, "nd.sum/square", self.SIZE).evidence.checked == "complete"

    def test_a_kernel_that_reads_its_output_back_is_not_windowed(self, small):
        result = run_case(small, planted_case("planted.through_own_output(nd, x)"), self.SIZE)
        assert result.status == "not_run"
        assert {(each.role, each.ending) for each in result.attempts if each.checked == "windows"} == {
            ("control", "inconclusive")
        }

    def test_a_row_that_is_worked_on_in_place_is_not_spoilt_at_the_edge_of_one(self, worker):
        case, scale = selection.everything()["nd.masked_softmax/tall-across"], Scale.of(2**26 + 2**10)
        plan, _ = Planner(Job(case, scale, 0), worker).plan(Way(scale, "float32", windows=True))
        outcome = worker.ask(Check(case, plan.setup), 60)
        assert (outcome.failure, outcome.checked) == (None, "windows")

    @pytest.fixture
    def half(self, small, monkeypatch):
        """With room for half an output."""
        monkeypatch.setattr(small, "budget", GIB * 5 // 4)
        return small

    def test_an_error_over_what_was_read_back_from_scratch_is_no_verdict(self, half):
        result = run_case(half, planted_case(f"planted.refuse_what_it_reads_back({{call}}, {2**21})"), self.SIZE)
        assert (result.suspect, result.symptom.checked, result.symptom.failure.kind) == (True, "windows", "error")
        assert result.attempts[-1].ending == "passed" and not result.attempts[-1].scratch

    def test_an_error_after_the_work_is_confirmed_in_real_memory(self, half):
        result = run_case(half, planted_case(f"planted.refuse_late({{call}}, {2**21})"), self.SIZE)
        assert (result.failure.kind, result.evidence.scratch) == ("error", False)

    def test_an_error_before_the_work_needs_no_real_memory(self, small):
        result = run_case(small, planted_case(f"(planted.refuse_late(x, {2**21}), {{call}})[1]"), self.SIZE)
        assert (result.failure.kind, result.evidence.checked) == ("error", "windows")

    def test_running_sums_that_collide_in_scratch_are_no_fault(self, half):
        result = run_case(half, "np.cumsum/long-last", self.SIZE)
        assert result.status == "pass" or (result.suspect and result.symptom.scratch)

    def test_a_value_that_is_wrong_only_among_threads_in_scratch_is_not_cleared_by_a_smaller_pass(self, half):
        result = run_case(half, planted_case(f"planted.collide({{call}}, {2**28})"), self.SIZE)
        on_windows = [(each.role, each.ending) for each in result.attempts if each.checked == "windows"]
        assert on_windows == [("check", "inconclusive"), ("one_thread", "passed")]
        assert result.attempts[-1].ending == "passed" and result.attempts[-1].reduced
        assert (result.suspect, result.grade) == (True, "unknown"), "a race would look the same"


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
