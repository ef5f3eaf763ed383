"""A failure that a rule predicts is known, and nothing else is."""

import pytest
from samples import SIZE, failed, header, passed, unrun

from largetensor.archive.known import KnownFailures
from largetensor.model.errors import BadParameters
from largetensor.model.parameters import Parameters
from largetensor.rules import seen
from largetensor.rules.seen import Sighting

SHIPPED = KnownFailures.shipped()
REFUSAL = "Invalid Parameter format for repeats expect int but value='4295032832'"


def split(row):
    return f"# x: float32 (8400064, 64)\nout = np.split(x, [{row}])"


def repeat(count=SIZE):
    return f"# x: float32 (1,)\nout = nd.repeat(x, repeats={count})"


def wrong_split(row=8_388_700, case="np.split/mine", kind="wrong_value", **failure):
    failure = {"index": 0, "count": 64, "elements": 2**20} | failure
    return failed(case, kind=kind, failure=failure, call=split(row), elements=8400064 * 64)


def test_a_predicted_failure_is_known_at_any_size_with_its_cause():
    marked = SHIPPED.marked(wrong_split(), header())
    assert (marked.known, marked.cause) == (True, "split-offset")


@pytest.mark.parametrize(
    "other",
    [
        wrong_split(row=8_388_600),
        wrong_split(case="np.split/mine/native"),
        wrong_split(kind="wrong_shape"),
        wrong_split(kind="timeout"),
        wrong_split(ours=True),
        failed("nd.repeat/mine", "heap corrupted", call=repeat()),
        failed("nd.repeat/mine", REFUSAL, call=repeat(2**31 - 1)),
        failed("nd.repeat/inline-mine", REFUSAL, call=repeat(), checked="asserts"),
    ],
)
def test_a_failure_outside_the_condition_or_of_another_kind_is_new(other):
    assert SHIPPED.marked(other, header()).is_new_failure


@pytest.mark.parametrize(("length", "cause"), [(2**31, "norm-count"), (2**31 - 1, None)])
def test_a_count_that_wraps_is_known_on_ordinary_values_too(length, cause):
    inputs = f"# x: float32 (1, 2, {length})\n# gamma: float32 (2,)\n# beta: float32 (2,)\n"
    call = inputs + "out = nd.GroupNorm(x, gamma=gamma, beta=beta, num_groups=2)"
    marked = SHIPPED.marked(failed("nd.GroupNorm/ordinary/mine", kind="imprecise", call=call), header())
    assert (marked.known, marked.cause) == (bool(cause), cause)


def test_a_rule_covers_nothing_worse_than_its_case_has_shown(monkeypatch):
    sighting = Sighting("float32", 8400064 * 64, "wrong_value", index=2**19, share=0.001)
    monkeypatch.setattr(seen, "read", lambda: {"np.split/mine": [sighting]})
    later = [{"index": 2**19}, {"kind": "crash", "index": None}, {"index": 0}, {"index": 2**19, "count": 2**19}]
    assert [SHIPPED.marked(wrong_split(**each), header()).known for each in later] == [True, True, False, False]


def test_a_case_that_has_raised_an_error_may_not_crash_instead():
    call = f"# x: float32 (2, {SIZE // 2})\nout = nd.reshape(x, shape=(0, -1))"
    error = failed("nd.reshape/keep/long-last", "Check failed: dim_size >= -1", call=call)
    crash = failed(error.id, kind="crash", call=call)
    assert [SHIPPED.marked(each, header()).known for each in (error, crash)] == [True, False]


def test_on_another_version_a_predicted_failure_is_new_and_names_its_cause():
    marked = SHIPPED.marked(failed("nd.repeat/count/vector", REFUSAL, call=repeat()), header("2.0.0"))
    assert marked.is_new_failure
    assert (marked.precedent.version, marked.precedent.why) == ("2.0.0b1", "The parameter `repeats` is an `int`.")


def test_a_predicted_case_is_broken_until_it_passes_in_full():
    def marked(result):
        return SHIPPED.marked(result.but(predicted=["repeat-count"]), header())

    assert marked(unrun("nd.repeat/mine")).grade == "broken"
    assert marked(passed("nd.repeat/mine", call=repeat(), checked="slices")).grade == "broken"
    assert marked(passed("nd.repeat/mine", call=repeat(2**30), reduced=True)).grade == "broken"
    assert marked(passed("nd.repeat/mine", call=repeat())).fixed


def test_a_rule_on_the_safe_side_calls_only_those_cases_broken_that_have_failed():
    grades = [
        SHIPPED.marked(unrun(case).but(predicted=["arg-index"]), header()).grade
        for case in ("nd.argmax/vector", "nd.argmax/mine")
    ]
    assert grades == ["broken", "unknown"]


def test_a_quotient_in_bfloat16_is_known_with_avx512_and_not_expected_without():
    call = "# x: bfloat16 (8320,)\n# y: bfloat16 (8320,)\nout = np.true_divide(x, y)"
    wrong = failed("np.true_divide/vector/bfloat16", kind="wrong_dtype", call=call, dtype="bfloat16", elements=8320)
    assert SHIPPED.marked(wrong.but(instructions="AVX512_CORE"), header()).known
    assert not SHIPPED.expected(wrong.id, "forward", ["bfloat16-quotient"], "2.0.0b1", "AVX2")


def own(tmp_path, text):
    (path := tmp_path / "ours.yaml").write_text(text)
    return KnownFailures.of(Parameters(known_failures=str(path)))


OURS = "failures: [{case: nd.sin/vector, dtype: float32, mxnet: '*', kinds: [crash], from_size: any_size}]\n"


@pytest.mark.parametrize(("opening", "adds"), [("extends: shipped\n", True), ("format: 1\n", False)])
def test_a_file_of_ones_own_adds_to_the_shipped_list_if_it_extends_it(tmp_path, opening, adds):
    known = own(tmp_path, opening + OURS)
    assert known.marked(failed("nd.sin/vector", kind="crash"), header()).known
    assert known.marked(wrong_split(), header()).known == adds
    assert ("np.split/inline-split-long-first" in known.by_case) == adds


def test_a_file_can_take_out_the_rules_that_a_build_has_had_mended(tmp_path):
    known = own(tmp_path, "extends: shipped\nfixed: [split-offset, split-end]\n")
    mended = passed("np.split/mine", call=split(8_388_700)).but(predicted=["split-offset"])
    assert SHIPPED.marked(mended, header()).fixed
    assert known.marked(mended, header()).listing is None
    assert known.marked(wrong_split(), header()).is_new_failure
    assert "np.split/inline-split-long-first" not in known.by_case
    with pytest.raises(BadParameters, match="did you mean split-offset"):
        own(tmp_path, "extends: shipped\nfixed: [split-ofset]\n")
