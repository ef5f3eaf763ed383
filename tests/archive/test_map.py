"""The best evidence for each case, night after night."""

from samples import attempt, failed, header, passed, results_of, suspect, unrun

from largetensor.archive.map import Map


def after(*nights, **options):
    drawn = Map()
    for day, case in enumerate(nights):
        drawn.add(f"night{day}", [], results_of([case], day=day, **options))
    return drawn


def best(*nights):
    return after(*nights).sheet(header()).cases["a"]


def test_a_spot_check_neither_replaces_a_complete_one_nor_buries_a_failure():
    assert best(passed("a"), passed("a", checked="slices")).grade == "checked in full"
    assert best(failed("a"), passed("a", checked="slices")).grade == "broken"
    assert best(failed("a"), passed("a")).grade == "checked in full"
    assert best(passed("a"), failed("a")).grade == "broken"


def test_evidence_of_an_earlier_check_gives_way():
    old, new = (passed("a", checked=how).but(fingerprint=None) for how in ("complete", "slices"))
    new = type(new).model_validate(new.model_dump() | {"fingerprint": {"library": "", "check": "new"}})
    assert best(old, new).grade == "spot-checked"


def test_a_new_build_has_no_evidence_but_keeps_the_old_ones_as_history():
    drawn = after(failed("a"), library="old")
    assert drawn.sheet(header(library="new")).cases == {}
    assert drawn.last_verdict("a", header().sizes).has_failed


def test_a_small_run_is_no_baseline_for_a_large_one():
    assert after(passed("a"), size=8320).last_verdict("a", header().sizes) is None


def test_a_streak_of_failures_survives_a_night_without_the_case_but_not_a_pass():
    ((_, seen, _),) = after(*(state("a") for state in (failed, passed, failed, unrun, failed))).failing()
    assert (seen.since[0], seen.run) == ("night2", "night4")


def test_a_suspect_that_a_later_sitting_of_its_own_run_explains_leaves_the_map():
    drawn = after(suspect("a"))
    drawn.add("night0", [], results_of([unrun("a").but(attempts=[attempt("too_large")])]))
    assert not drawn.sheet(header()).cases["a"].suspect
    assert best(suspect("a"), unrun("a").but(attempts=[attempt("too_large")])).suspect


def test_a_suspect_takes_an_older_pass_away_and_only_a_pass_as_large_clears_it():
    assert best(passed("a"), suspect("a")).suspect
    assert best(suspect("a"), passed("a", elements=2**31 + 2**16, reduced=True), unrun("a")).suspect
    assert best(suspect("a"), passed("a", checked="windows")).grade == "spot-checked"
    assert best(failed("a"), suspect("a")).grade == "broken"


def test_a_pass_with_another_instruction_set_does_not_bury_a_failure():
    wide = failed("a").but(instructions="AVX512_CORE")
    assert best(wide, passed("a").but(instructions="AVX2")).grade == "broken"
    assert best(wide, passed("a").but(instructions="AVX512_CORE")).grade == "checked in full"
