"""A sitting of a run, and what the next one takes over."""

import math
from contextlib import closing
from dataclasses import replace

import pytest
from conftest import MEDIUM, WRAPPING_DEGREES
from samples import attempt, failed, result, suspect

from largetensor import Run, cli
from largetensor.archive.folders import Archive
from largetensor.archive.map import Map
from largetensor.catalog import selection
from largetensor.control import machine, status
from largetensor.control.jobs import Effort, Job
from largetensor.control.sitting import Sitting
from largetensor.control.verifying import verify
from largetensor.model import reasons
from largetensor.model.parameters import Parameters
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE, GIB
from largetensor.report import answers


def test_a_call_too_slow_for_its_share_of_the_night_is_put_off_with_its_estimate(worker):
    job = Job(selection.find("nd.exp/vector"), Scale.of(DEFAULT_SIZE), 0, patience=0.01)
    result = verify(job, worker)
    assert result.pending and result.estimate > 0.01 and "it needs" in result.reason


def test_a_small_worker_does_not_hand_back_what_a_large_one_would_put_off_too(worker):
    job = Job(selection.find("nd.exp/vector"), Scale.of(DEFAULT_SIZE), 0, patience=0.01, elsewhere=21 * GIB)
    result = verify(job, worker)
    assert result.obstacle != reasons.SMALL_WORKER and "it needs" in result.reason


def test_a_call_too_slow_at_full_size_runs_at_2_to_the_31_and_is_taken_up_again(worker, monkeypatch):
    from largetensor.control.planning import Planner

    real = Planner.plan

    def slow_at_full_size(planner, way, *others):
        plan, refusals = real(planner, way, *others)
        return replace(plan, op_seconds=100 if way.scale.size > 2**32 else 1), refusals

    monkeypatch.setattr(Planner, "plan", slow_at_full_size)
    result = verify(Job(selection.find("nd.size_array/square"), Scale.of(DEFAULT_SIZE), 0, patience=60), worker)
    assert (result.status, result.hurried, result.is_exhausted) == ("pass", True, False)
    assert 2**31 < result.evidence.elements < 2**32


def test_only_a_case_that_was_put_off_gets_more_than_its_share_of_the_next_sitting(here):
    sitting = Sitting(Parameters(only=["nd.sin/vector"], time_limit=4000))
    sitting.stop()
    case, no_time = sitting.plan["nd.sin/vector"], {"obstacle": reasons.NO_TIME}
    sliced = attempt("inconclusive", checked="slices", estimate=500)
    sitting.ledger.results[case.id] = result(case.id, sliced, **no_time)
    assert sitting.job(case).patience == 100
    sitting.ledger.results[case.id] = result(case.id, sliced, attempt("too_slow", estimate=500), **no_time)
    assert sitting.job(case).patience == math.inf


def test_a_failure_is_still_shown_as_one_when_time_cuts_off_a_second_try(here):
    sitting = Sitting(Parameters(only=["nd.sin/vector"]))
    sitting.stop()
    confirmed = suspect("nd.sin/vector", *failed("nd.sin/vector").attempts).but(obstacle=None)
    sitting.ledger.record(confirmed)
    shown = sitting.ledger.record(suspect("nd.sin/vector", attempt("out_of_time", estimate=90)))
    assert shown.failure and not shown.suspect


def night(count):
    """Under a time limit that ends after so many cases."""
    sitting, ran = Sitting(Parameters(only=["nd.arc*/vector", "nd.arc*/backward"], size=20000, time_limit=600)), []
    for stage in sitting.stages():
        ran += [result.id for result in sitting.run(stage.cases[: count - len(ran)], stage.effort)]
    sitting.finish()
    return ran


def test_three_short_nights_run_different_cases_and_the_coverage_grows(here):
    assert len({case_id for _ in range(3) for case_id in night(3)}) == 9
    runs = Archive(here / "reports").survey()[0].in_order()
    assert [sum(run.coverage.values()) for _, run in runs] == [3, 6, 9]


def test_a_resumed_run_tries_again_what_another_library_has_passed(here, build):
    with closing(Run(only="nd.degrees/vector", size=MEDIUM)) as first:
        first.verify("trigonometry")
        assert first.finish()
    build(WRAPPING_DEGREES + "\nimport os\nos.environ['MXNET_REBUILT'] = '1'")
    with closing(Run(only="nd.degrees/vector", size=MEDIUM, resume="latest")) as second:
        assert not second.verdict("trigonometry")
        second.verify("trigonometry")
        assert second.verdict("trigonometry").new_failures == ("nd.degrees/vector",)


def test_a_crash_that_was_the_processors_fault_is_tried_again_on_another(here, build, monkeypatch):
    (here / "mine.yaml").write_text(
        "processors: [{processor: old, unless_set: NOT_SET, mxnet: '*', kinds: [crash], operators: [nd.degrees]}]"
    )
    asked = {"only": "nd.degrees/vector", "size": 20000, "known_failures": "mine.yaml"}
    build("import os\nif os.path.exists('is-old'): mxnet.nd.degrees = lambda x: os.abort()")
    (here / "is-old").touch()
    monkeypatch.setattr(machine, "processor", lambda: "old")
    with closing(Run(**asked)) as first:
        first.verify("trigonometry")
        assert first.finish()
    (folder,) = Archive(here / "reports").folders()
    assert [case.known for case in folder.read().cases] == [True]
    (here / "is-old").unlink()
    monkeypatch.setattr(machine, "processor", lambda: "new")
    with closing(Run(**asked, resume="latest")) as second:
        second.verify("trigonometry")
        assert second.finish()
    assert [case.status for case in folder.read().cases] == ["pass"]


@pytest.mark.parametrize("flag", ["--resume", "--failed"])
def test_a_run_is_taken_up_with_its_own_known_failures(here, build, flag):
    (here / "mine.yaml").write_text(
        "failures: [{case: nd.degrees/vector, dtype: float32, mxnet: '*', kinds: [wrong_value], from_size: 2**24}]"
    )
    build(WRAPPING_DEGREES)
    with closing(Run(only="nd.degrees/vector,nd.sin/vector", size=MEDIUM, known_failures="mine.yaml")) as run:
        run.verify("trigonometry")
        assert run.finish()
    assert cli.main([flag]) == 0
    folders = Archive(here / "reports").folders()
    expected = {"--resume": (1, ["nd.sin/vector", "nd.degrees/vector"]), "--failed": (2, ["nd.degrees/vector"])}[flag]
    assert (len(folders), [case.id for case in folders[-1].read().cases]) == expected


def test_a_case_that_time_did_not_reach_keeps_all_that_the_run_had_of_it(here):
    sitting = Sitting(Parameters(only=["nd.sin/vector", "nd.argmin/vector"], size=2**28, time_limit=600))
    cases = list(sitting.plan.values())
    sliced = {result.id: result for result in sitting.run(cases, Effort.SLICES)}
    assert [sliced[name].has_verdict for name in ("nd.sin/vector", "nd.argmin/vector")] == [True, False]
    list(sitting.run(cases, reserve=600))
    results = sitting.finish()
    kept = {result.id: result for result in results.cases}
    assert kept["nd.sin/vector"] == sliced["nd.sin/vector"]
    assert kept["nd.argmin/vector"] == sliced["nd.argmin/vector"].but(obstacle=reasons.NO_TIME)
    trust = status.of_run(sitting.plan, results, Map(), sitting.known)
    assert sum("no time was left; an ordinary check needs about" in answers.evidence_in_words(t) for t in trust) == 1
