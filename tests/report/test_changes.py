"""What changed between runs."""

from datetime import datetime, timedelta, timezone

from samples import failed, passed, results_of, unrun

from largetensor.report import changes


def test_what_changed():
    before = results_of([passed("a"), failed("b"), passed("c"), passed("d"), passed("e"), failed("f"), passed("g")])
    grown = [passed("d", peak_gib=20), passed("e", op_seconds=60)]
    after = results_of([failed("a"), passed("b"), unrun("c"), *grown, passed("f", checked="windows"), passed("g")])
    found = {heading: [each.case_id for each in listed] for heading, listed in changes.between(before, after).items()}
    assert found == {
        "Newly failing": ["a"],
        "Fixed": ["b"],
        "Ran before, and not now": ["c", "f"],
        "Memory well up": ["d"],
        "Time well up": ["e"],
    }


def nights(*runs):
    first = datetime(2030, 1, 1, tzinfo=timezone.utc)
    return [run.but(run=run.run.but(started=first + timedelta(days))) for days, run in enumerate(runs)]


def test_a_smoke_run_or_a_run_of_one_operator_is_no_baseline_for_a_nightly():
    whole = results_of([passed("a"), passed("b")])
    runs = nights(whole, results_of([passed("a")], only=["a"]), results_of(whole.cases, size=8320), whole)
    assert changes.baseline(runs[-1], runs) is runs[0]


def test_a_streak_of_failures_survives_a_night_without_the_case_but_not_a_pass():
    runs = nights(*(results_of([state("a")]) for state in (failed, passed, failed, unrun, failed)))
    ((_, first, last),) = changes.failing_since(runs)
    assert (first, last) == (runs[2], runs[4])
