"""The known-failure file."""

import pytest
from samples import SIZE, attempt, failed, header, passed, result, unrun

from largetensor.archive.known import KnownFailures, keys_for
from largetensor.catalog import selection
from largetensor.model.errors import BadParameters, validated
from largetensor.model.parameters import Parameters

ENTRY = {"case": "nd.sin/vector", "dtype": "float32", "mxnet": "2.0.0b1", "kinds": ["crash"], "from_size": "2^31+65536"}


def marked(version="2.0.0b1", kind="crash", entry=ENTRY, message="wrong", failure=None, **changes):
    case = failed(ENTRY["case"], message, None, kind, failure, **changes) if kind else passed(ENTRY["case"], **changes)
    return KnownFailures(failures=[entry]).marked(case, header(version))


def test_a_listed_case_is_broken_until_a_run_shows_otherwise():
    known = KnownFailures(failures=[ENTRY])
    assert known.marked(unrun(ENTRY["case"]), header()).grade == "broken"
    assert known.marked(unrun(ENTRY["case"]), header("2.0.1")).grade == "unknown"
    assert marked(kind=None, checked="windows").grade == "broken"
    assert marked(kind=None, dtype="int8", reduced=True).grade == "broken"
    smaller_inline = {"checked": "asserts", "dtype": "int8", "elements": 2**31, "reduced": True}
    assert marked(kind=None, entry=ENTRY | {"dtype": "int8"}, **smaller_inline).grade == "broken"
    assert marked(kind=None).grade == "checked in full"


def test_a_known_failure_covers_only_what_it_names():
    assert marked().known
    for other in ({"kind": "error"}, {"version": "2.0.1"}, {"dtype": "int8"}, {"elements": 2**31}):
        assert marked(**other).is_new_failure


def test_a_pass_is_a_fix_unless_it_is_small_or_on_windows():
    assert marked(kind=None).fixed
    assert not marked(kind=None, elements=2**31).fixed
    assert not marked(kind=None, checked="windows").fixed


def test_a_fault_by_chance_is_not_fixed_by_a_pass_and_does_not_cover_a_wrong_tail():
    rare = ENTRY | {"kinds": ["wrong_value"], "by_chance": True}
    assert marked(kind="wrong_value", entry=rare, failure={"count": 3}).known
    assert marked(kind="wrong_value", entry=rare, failure={"count": 2**16}).is_new_failure
    assert not marked(kind=None, entry=rare).fixed


def test_a_fault_that_reads_stray_memory_stays_broken_after_a_pass():
    seen = marked(kind=None, entry=ENTRY | {"undefined": True})
    assert (seen.fixed, seen.grade) == (False, "broken")


def test_a_known_failure_cannot_have_a_wildcard():
    with pytest.raises(BadParameters, match="wildcard"):
        validated(KnownFailures, {"failures": [ENTRY | {"case": "nd.sin/*"}]})


def test_every_shipped_known_failure_names_a_case_and_a_cause_and_says_how_it_was_confirmed():
    known = KnownFailures.of(Parameters())
    assert known.failures
    for entry in known.failures:
        assert entry.case in selection.everything()
        assert entry.cause is None or entry.cause in known.causes
        assert entry.happens and entry.reproduced


def test_a_mistake_of_ours_is_never_known():
    assert marked(kind="error", entry=ENTRY | {"kinds": ["error"]}, failure={"ours": True}).is_new_failure


def test_another_error_in_a_listed_case_is_new():
    entry = ENTRY | {"kinds": ["error"], "says": "dim size must be >= -1, while received -2147418112"}
    assert marked(kind="error", entry=entry, message="line 9: dim size must be >= -1, while received -5").known
    assert marked(kind="error", entry=entry, message="could not create a primitive").is_new_failure


def test_wrong_elements_that_start_elsewhere_are_new():
    entry = ENTRY | {"kinds": ["wrong_value"], "wrong_from": {SIZE: "2^32"}}
    for index, is_known in {2**32 + 3: True, 0: False, 2**31: False}.items():
        assert marked(kind="wrong_value", entry=entry, failure={"index": index, "elements": SIZE}).known == is_known


@pytest.mark.parametrize(("written", "build"), [("*", "2.0.0"), ("2.0.0beta1", "2.0.0b1"), (2.0, "2.0.0")])
def test_a_version_matches_however_it_is_spelt(written, build):
    assert marked(build, entry=ENTRY | {"mxnet": written}).known


def test_what_is_no_version_is_refused():
    with pytest.raises(BadParameters, match="neither a version"):
        validated(KnownFailures, {"failures": [ENTRY | {"mxnet": "2.*"}]})


def test_an_entry_can_name_several_cases():
    shared = {key: value for key, value in ENTRY.items() if key != "case"}
    known = KnownFailures(failures=[shared | {"cases": {"a": None, "b": {"dtype": "int8"}}}, shared | {"cases": ["c"]}])
    assert [(entry.case, entry.dtype) for entry in known.failures] == [
        ("a", "float32"),
        ("b", "int8"),
        ("c", "float32"),
    ]


def test_a_fitful_crash_of_a_product_is_known_on_zen_4_alone():
    crash = attempt("failed", "control", failure={"kind": "crash", "message": "SIGSEGV"}, elements=8320)
    zen4 = {"machine": {"processor": "AuthenticAMD family 25 with AVX-512"}}
    runs = [header(**zen4), header(), header(**zen4, switches={"OPENBLAS_CORETYPE": "Sandybridge"})]
    assert [KnownFailures.shipped().marked(result("np.dot/square", crash), run).known for run in runs] == [1, 0, 0]
    assert not KnownFailures.shipped().marked(result("nd.sin/vector", crash), runs[0]).known


@pytest.mark.parametrize("case", ["nd.dot/large-output/tall", "nd.GridGenerator/affine/vector"])
def test_a_crash_of_a_large_product_that_recurs_is_known_only_where_it_has_been_seen_to(case):
    crash = {"kind": "crash", "message": "SIGSEGV"}
    seen = result(case, *(attempt("failed", role, failure=crash) for role in ("check", "repeat")))
    processors = ["AuthenticAMD family 23", "AuthenticAMD family 25 with AVX-512", "AuthenticAMD family 25"]
    runs = [header(machine={"processor": name}) for name in processors]
    assert [KnownFailures.shipped().marked(seen, run).known for run in runs] == [True, False, False]
    assert not KnownFailures.shipped().marked(failed(seen.id, kind="wrong_value"), runs[0]).known


@pytest.mark.parametrize("processor", ["AuthenticAMD family 23", "AuthenticAMD family 26 with AVX-512"])
@pytest.mark.parametrize(("kernels", "is_known"), [("Haswell", True), ("ZEN", True), ("Sandybridge", False)])
def test_the_kernels_that_the_user_picks_count_in_place_of_the_processors_own(processor, kernels, is_known):
    crash = {"kind": "crash", "message": "SIGSEGV"}
    seen = result("nd.dot/large-output/tall", *(attempt("failed", role, failure=crash) for role in ("check", "repeat")))
    run = header(machine={"processor": processor}, switches={"OPENBLAS_CORETYPE": kernels})
    assert KnownFailures.shipped().marked(seen, run).known == is_known
    assert not KnownFailures.shipped().marked(failed(seen.id, kind="wrong_value"), run).known


def wrong(index, count, elements=SIZE, **changes):
    failure = {"index": index, "count": count, "elements": elements}
    return failed(ENTRY["case"], kind="wrong_value", failure=failure, elements=elements, **changes)


def accepting(seen):
    known = KnownFailures(failures=[{"case": seen.id, "mxnet": "*", **keys_for(seen)}])
    assert known.marked(seen, header()).known
    return lambda later: known.marked(later, header()).known


def test_an_accepted_failure_does_not_cover_more_wrong_elements():
    covers = accepting(wrong(0, 1))
    assert covers(wrong(0, 3)) and covers(wrong(0, 2, 2 * SIZE))
    assert not covers(wrong(0, SIZE)) and not covers(wrong(0, 1000)) and not covers(wrong(0, 2**20, 2 * SIZE))
    assert not covers(wrong(0, 1000, checked="windows", share=0.001))


def test_at_another_size_an_accepted_failure_may_not_start_sooner():
    covers = accepting(wrong(2**32, 1))
    assert covers(wrong(2**32, 1, 2 * SIZE)) and covers(wrong(2**33, 1, 2 * SIZE))
    assert not covers(wrong(0, 1, 2 * SIZE)) and not covers(wrong(2**31, 1, 2 * SIZE))


def test_an_accepted_imprecise_sum_may_not_be_much_further_off():
    def off_by(share):
        return failed(ENTRY["case"], kind="imprecise", failure={"off_by": share})

    covers = accepting(off_by(0.02))
    assert covers(off_by(0.03)) and not covers(off_by(0.5))


def test_a_pass_with_another_instruction_set_is_no_fix():
    known = KnownFailures(failures=[ENTRY | {"instructions": "AVX512_CORE"}])
    later = [passed(ENTRY["case"]).but(instructions=name) for name in ("AVX2", "AVX512_CORE")]
    assert [known.marked(each, header()).listing for each in later] == [None, "fixed"]
