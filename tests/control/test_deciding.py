"""The decision what to do next with a case, against a made-up worker whose every attempt can end in any way."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from samples import failed, header, passed, suspect

from largetensor.catalog import selection
from largetensor.control import steps, ways
from largetensor.control.deciding import Circumstances, next_step
from largetensor.control.history import History
from largetensor.control.jobs import Effort, Job, extent
from largetensor.control.steps import Check, Controls, OnSlices, PatientSlices, SlicesUnderLimit, Stop
from largetensor.model import reasons
from largetensor.model.attempts import Attempt, Failure
from largetensor.model.scale import CONTROL, Scale
from largetensor.model.sizes import DEFAULT_SIZE, GIB

HERE = Circumstances(4 * GIB, "AVX2", 0)
ON_SLICES = ["passed", "given up", "crash", "error", "wrong_shape", "wrong_value", "wrong at once"]
UNDER_LIMIT = {
    "passed": ("passed", None),
    "wrong too": ("inconclusive", Failure(kind="wrong_value", message="", index=0)),
    "crash": ("inconclusive", Failure(kind="crash", message="")),
    "given up": ("inconclusive", Failure(kind="timeout", message="")),
    "no room": ("out_of_memory", Failure(kind="timeout", message="")),
}
IN_FULL = ["passed", "passed", "too_large", "too_slow", "out_of_memory", "out_of_time", "hung", "crash", "wrong_value"]
IN_FULL += ["error after writing"]


def job_of(case_id="nd.flip/long-last", **options):
    return Job(selection.find(case_id), Scale.of(DEFAULT_SIZE), 0, **options)


def attempt_at(job, step, ending):
    if isinstance(step, Controls):
        refusal = Failure(kind="error", message="no such type") if ending != "passed" else None
        sizes = {"elements": CONTROL, "estimate": 100, "output_gib": 16}
        return Attempt(role="control", ending=ending, dtype=step.dtype, failure=refusal, **sizes)
    if isinstance(step, OnSlices | PatientSlices):
        fields = {"role": "check", "dtype": job.case.dtypes[0], "elements": extent(job.case, job.scale)}
        fields |= {"checked": "slices", "ending": "passed" if ending == "passed" else "inconclusive"}
        fields |= {"patient": step == PatientSlices()}
        kind = {"passed": None, "given up": "timeout", "wrong at once": "wrong_value"}.get(ending, ending)
        failure = kind and Failure(kind=kind, message="", index=0 if ending == "wrong at once" else 5)
        return Attempt(**fields, failure=failure, symptom=kind not in (None, "timeout"))
    if isinstance(step, SlicesUnderLimit):
        how, failure = UNDER_LIMIT[ending]
        fields = {"dtype": job.case.dtypes[0], "elements": 2**31 - 2**25, "checked": "slices"}
        return Attempt(role="slices_under_limit", ending=how, failure=failure, **fields)
    way = step.way
    fields = {"role": step.role, "dtype": way.dtype, "elements": extent(job.case, way.scale), "scratch": way.windows}
    fields |= {"reduced": ways.is_reduced(job, way), "checked": "windows" if way.windows else "complete"}
    fields |= {"plan_gib": 16.4, "estimate": 100}
    if ending == "hung":
        return Attempt(**fields, ending="out_of_time", symptom=True, failure=Failure(kind="timeout", message=""))
    if ending == "refused 104 GiB":
        return Attempt(**fields, ending="out_of_memory", refused_gib=104)
    if ending == "refused 2 GiB on top of 2.5":
        return Attempt(**fields, ending="out_of_memory", refused_gib=2, held_gib=2.5)
    if ending == "error after writing":
        doubt = {"ending": "inconclusive", "symptom": True} if way.windows else {"ending": "failed"}
        return Attempt(**fields, **doubt, failure=Failure(kind="error", message=ending))
    if ending in ("crash", "wrong_value", "imprecise"):
        return Attempt(**fields, ending="failed", failure=Failure(kind=ending, message=ending, index=5))
    return Attempt(**fields, ending=ending)


def played(job, ending_of, here=HERE):
    done = {}
    while not isinstance(step := next_step(job, done, here), Stop):
        assert step not in done and len(done) < 40
        done[step] = (attempt_at(job, step, ending_of(step)),)
    return job.result(steps.attempts(job, done, here.instructions), step.obstacle), done


@given(
    st.sampled_from(["nd.flip/long-last", "nd.sum/vector/backward", "nd.exp/vector"]),
    st.sampled_from(list(Effort)),
    st.booleans(),
    st.data(),
)
def test_no_history_with_an_unexplained_symptom_ends_in_a_pass(case_id, effort, was_a_suspect, data):
    endings, drawn = {Controls: ["passed"], OnSlices: ON_SLICES, SlicesUnderLimit: [*UNDER_LIMIT], Check: IN_FULL}, {}
    endings[PatientSlices] = ON_SLICES

    def ending_of(step):
        drawn[step] = data.draw(st.sampled_from(endings[type(step)]))
        return drawn[step]

    earlier = (suspect(case_id).as_evidence("night", header().started).as_symptom(),) * was_a_suspect
    result, done = played(job_of(case_id, effort=effort, earlier=earlier), ending_of)
    made = [*earlier, *(attempt for (attempt,) in done.values())]
    tried = [attempt for attempt in made if attempt.role in ("check", "earlier")]
    sliced = drawn.get(OnSlices()) or drawn.get(PatientSlices())
    is_explained = (sliced, drawn.get(SlicesUnderLimit())) == ("wrong at once", "wrong too")
    tried = [attempt for attempt in tried if not (is_explained and attempt.is_on_slices)]
    for place, bad in enumerate(tried):
        if bad.symptom or bad.ending == "failed":
            passes = [each for each in tried[place + 1 :] if each.ending == "passed" and each.dtype == bad.dtype]
            if not any(each.elements >= bad.elements for each in passes):
                assert result.status == "fail" or (result.suspect and result.grade == "unknown")
    assert result.has_verdict or result.obstacle
    if result.sliced and result.sliced.symptom and not is_explained:
        assert any(isinstance(step, Check) for step in done), "it gets its ordinary check at once"


def test_a_symptom_on_slices_is_checked_on_windows_at_its_own_size_and_a_pass_there_ends_a_sweep():
    result, done = played(job_of(effort=Effort.SLICES), lambda step: "crash" if step == OnSlices() else "passed")
    (check,) = (step for step in done if isinstance(step, Check))
    assert (check.way.scale.size, check.way.windows, result.grade) == (DEFAULT_SIZE, True, "spot-checked")


def test_patient_slices_are_only_for_a_first_verdict_on_a_case_of_which_nothing_is_known():
    def takes_them(**options):
        job = job_of(**{"effort": Effort.FIRST_VERDICT} | options)
        return PatientSlices() in played(job, lambda step: "passed")[1]

    given_up, crashed, sliced = (attempt_at(job_of(), OnSlices(), each) for each in ("given up", "crash", "passed"))
    assert takes_them() and takes_them(earlier=(given_up,))
    assert not any(takes_them(effort=effort) for effort in (Effort.SLICES, Effort.THOROUGH))
    assert not any(takes_them(earlier=(each,)) for each in (crashed, sliced, given_up.but(patient=True)))
    assert not takes_them(history=History(verdict=passed("a").as_evidence("night", header().started)))


def wrong_at_once_on_slices(under_limit, **options):
    """No ordinary check has room."""
    endings = {Controls: "passed", OnSlices: "wrong at once", SlicesUnderLimit: under_limit, Check: "too_large"}
    return played(job_of(**{"effort": Effort.SLICES} | options), lambda step: endings[type(step)])


def test_a_wrong_first_element_is_a_suspect_unless_slices_are_wrong_under_the_limit_too():
    assert [ending for ending in UNDER_LIMIT if not wrong_at_once_on_slices(ending)[0].suspect] == ["wrong too"]
    explained, done = wrong_at_once_on_slices("wrong too")
    assert explained.grade == "unknown" and not any(isinstance(step, Check) for step in done)
    assert explained.as_evidence("night", header().started).symptom is None


def test_slices_that_have_passed_before_or_ran_whole_are_not_blamed_for_a_wrong_first_element():
    assert wrong_at_once_on_slices("wrong too", history=History(passed_on_slices=True))[0].suspect
    ran_whole = attempt_at(job_of(), OnSlices(), "wrong at once").but(ran_whole=True)
    assert wrong_at_once_on_slices("wrong too", earlier=(ran_whole,))[0].suspect


def test_slices_with_no_room_under_the_limit_go_to_a_larger_worker():
    result, done = wrong_at_once_on_slices("no room", elsewhere=8 * GIB)
    assert (result.obstacle, list(done)[-1]) == (reasons.SMALL_WORKER, SlicesUnderLimit())
    assert not wrong_at_once_on_slices("wrong too", earlier=tuple(result.attempts))[0].suspect


def test_a_later_sitting_tries_slices_under_the_limit_again_only_if_they_told_nothing():
    def tries_again(first):
        earlier = wrong_at_once_on_slices(first)[0].lasting
        return SlicesUnderLimit() in wrong_at_once_on_slices("wrong too", earlier=earlier, effort=Effort.THOROUGH)[1]

    assert [ending for ending in UNDER_LIMIT if not tries_again(ending)] == ["passed", "wrong too"]


def test_a_call_that_hangs_and_passes_at_half_the_size_is_a_suspect():
    def ending_of(step):
        return "hung" if isinstance(step, Check) and step.way.scale.size > 2**32 else "passed"

    result, _ = played(job_of("nd.exp/vector"), ending_of)
    assert (result.attempts[-1].ending, result.suspect, result.pending) == ("passed", True, True)


def wrong_on_windows(under_limit, in_real_memory):
    """The full size has room on windows only."""

    def ending_of(step):
        if not isinstance(step, Check):
            return "passed"
        if step.way.windows:
            return under_limit if step.role == "under_limit" else "wrong_value"
        return "too_large" if step.way.scale.size > 2**32 else in_real_memory

    return played(job_of("nd.exp/vector"), ending_of)[0]


def test_a_wrong_value_on_windows_is_no_verdict_if_they_are_wrong_under_the_limit_too():
    result = wrong_on_windows(under_limit="wrong_value", in_real_memory="passed")
    assert (result.suspect, result.grade, result.symptom.reach) == (True, "unknown", DEFAULT_SIZE)
    on_windows = [(each.role, each.symptom) for each in result.attempts if each.checked == "windows"]
    assert on_windows == [("check", True), ("under_limit", False)]


def test_a_fault_that_starts_under_the_limit_is_confirmed_in_real_memory():
    result = wrong_on_windows(under_limit="wrong_value", in_real_memory="wrong_value")
    assert (result.status, result.evidence.checked, result.failure.recurred) == ("fail", "complete", True)


def test_a_wrong_value_on_windows_stands_if_they_are_right_under_the_limit():
    result = wrong_on_windows(under_limit="passed", in_real_memory="passed")
    assert (result.status, result.evidence.checked, result.failure.under_limit) == ("fail", "windows", False)


def test_a_refusal_is_a_failure_after_a_verdict_unless_the_instruction_set_may_explain_it():
    def status(ending, before=None, instructions="AVX2"):
        verdict = before and before.but(instructions=instructions).as_evidence("night", header().started)
        return played(job_of(history=History(verdict=verdict)), lambda step: ending)[0].status

    assert [status("unsupported"), status("lacking")] == ["not_run", "not_run"]
    assert [status("unsupported", passed("a")), status("lacking", failed("a"))] == ["fail", "fail"]
    assert [status(ending, passed("a"), "AVX512_CORE") for ending in ("unsupported", "lacking")] == ["not_run", "fail"]


def test_a_sum_of_ordinary_values_grows_until_it_is_imprecise_and_a_short_pass_is_no_verdict(monkeypatch):
    monkeypatch.setattr(ways, "is_ordinary", lambda job: True)

    def ending_of(step):
        return "imprecise" if isinstance(step, Check) and step.way.scale.size > 2**26 else "passed"

    job = job_of("nd.sum/vector")
    result, done = played(job, ending_of)
    assert [step.way.scale.size.bit_length() - 1 for step in done if isinstance(step, Check)] == [22, 23, 24, 25, 26]
    assert (result.failure.kind, result.control) == ("imprecise", "pass")
    swept, done = played(replace(job, effort=Effort.SLICES), lambda step: "passed")
    assert OnSlices() not in done and swept.grade == "unknown"


def test_a_sweep_leaves_a_slow_sum_that_compensates_to_a_later_check():
    job = job_of("np.var/ordinary/vector", effort=Effort.SLICES)
    steady = Attempt(role="growing", ending="passed", dtype="float32", elements=2**24, terms=2**24, op_seconds=1)

    def grows_on(effort, off_by):
        resumed = replace(job, effort=effort, earlier=(steady.but(off_by=off_by),))
        return any(isinstance(step, Check) for step in played(resumed, lambda step: "passed")[1])

    assert not grows_on(Effort.SLICES, 1e-8)
    assert grows_on(Effort.SLICES, 1e-4) and grows_on(Effort.SLICES, 0) and grows_on(Effort.FIRST_VERDICT, 1e-8)


def after_a_crash_on_slices(at_its_size, at_half):
    def ending_of(step):
        if isinstance(step, Check):
            return at_its_size if step.way.scale.size > 2**32 else at_half
        return "crash" if step == OnSlices() else "passed"

    return played(job_of("nd.exp/vector", effort=Effort.SLICES), ending_of)


def test_a_crash_on_slices_that_has_no_room_at_its_size_is_looked_for_past_2_to_the_31():
    result, done = after_a_crash_on_slices(at_its_size="out_of_memory", at_half="crash")
    checks = [step for step in done if isinstance(step, Check) and step.role == "check"]
    assert [(step.way.scale.size >> 31, step.way.windows, step.ends_early) for step in checks] == [
        (2, True, True),
        (1, True, True),
    ]
    assert (result.status, result.evidence.reduced) == ("fail", True)


def test_a_wrong_value_from_slices_that_ran_whole_is_checked_whatever_its_plan_says():
    def is_begun_anyway(ran_whole):
        sliced = attempt_at(job_of(), OnSlices(), "wrong_value").but(ran_whole=ran_whole)
        _, done = played(job_of(earlier=(sliced,)), lambda step: "passed")
        return next(step for step in done if isinstance(step, Check)).ends_early

    assert is_begun_anyway(ran_whole=True) and not is_begun_anyway(ran_whole=False)


def test_a_suspect_that_is_put_off_spends_no_time_on_a_smaller_size():
    result, done = after_a_crash_on_slices(at_its_size="too_slow", at_half="passed")
    assert (result.suspect, result.pending) == (True, True)
    assert {step.way.scale.size >> 32 for step in done if isinstance(step, Check)} == {1}


def test_windows_past_2_to_the_31_are_the_last_resort():
    def ending_of(step):
        fits = isinstance(step, Controls) or (step.way.windows and step.way.scale.size < 2**32)
        return "passed" if fits else "too_large"

    result, _ = played(job_of("nd.exp/vector"), ending_of)
    assert (result.grade, result.evidence.checked, result.evidence.reduced) == ("spot-checked", "windows", True)


def test_a_suspect_names_the_memory_that_its_call_was_refused():
    result, done = after_a_crash_on_slices(at_its_size="refused 104 GiB", at_half="out_of_time")
    assert result.suspect and result.obstacle.text.startswith("needs at least 104.0 GiB past 2^32")
    assert sum(isinstance(step, Check) and step.way.scale.size > 2**32 for step in done) == 1


def test_a_call_that_ran_out_of_memory_goes_to_a_slightly_larger_worker_if_it_may_fit_there():
    def obstacle(ending, elsewhere):
        job = job_of("nd.exp/vector", elsewhere=int(elsewhere * GIB))
        return played(job, lambda step: ending if isinstance(step, Check) else "passed")[0].obstacle

    assert obstacle("refused 2 GiB on top of 2.5", elsewhere=4.6) == reasons.SMALL_WORKER
    assert obstacle("refused 2 GiB on top of 2.5", elsewhere=4.4).kind == "memory"
    assert obstacle("out_of_memory", elsewhere=4.4) == reasons.SMALL_WORKER
