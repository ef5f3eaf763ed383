"""Each rule is whole, and the stored trials are those of today's rules."""

import pytest

from largetensor import rules
from largetensor.cases import calls
from largetensor.catalog import selection
from largetensor.control import trials
from largetensor.model.attempts import Kind
from largetensor.model.scale import CONTROL, TINY, Scale
from largetensor.model.sizes import DEFAULT_SIZE
from largetensor.rules import reading, tried

LARGE = Scale.of(DEFAULT_SIZE)
TRIALS = tried.read()


@pytest.mark.parametrize("rule", rules.every_rule(), ids=lambda rule: rule.name)
def test_a_rule_is_whole_and_no_trial_speaks_against_it(rule):
    assert rules.named(rule.name) is rule
    assert [Kind(kind) for kind in rule.kinds] and rule.source and rule.why.endswith(".") and rule.when[-1] != "."
    assert rule.says or "error" not in rule.kinds or rule.undefined, "or any error would be taken for this one"
    assert rule.safe_side or not (rule.undefined or rule.by_chance)
    assert tried.doubts(TRIALS, rule) == []
    if rule.instead and rule.instead.code:
        case = selection.find(rule.instead.example)
        scale = next(each for each in (LARGE, LARGE.resized(2**31 + 2**16)) if rule in calls.may_meet(case, each))
        # A call does not show whether the gradient's buffer has been cleared.
        assert (
            rule not in calls.predicted(trials.going_round(case, rule.instead), scale) or ".grad[" in rule.instead.code
        )
        if trial := TRIALS.get(rule.name, {}).get(tried.INSTEAD):
            assert rule.instead.code in trial.call, "the way round has changed since it was run"


def test_the_stored_trials_lie_on_the_sides_of_todays_thresholds():
    for name, sides in TRIALS.items():
        for side, trial in sides.items():
            met = reading.met_in(trial.call, trial.case.split("/")[0], trial.onednn)
            if side != tried.INSTEAD:
                assert (rules.named(name) in met) == (side != tried.UNDER), (name, side)
        if {tried.UNDER, tried.OVER} <= set(sides):
            assert sides[tried.OVER].size < 1.011 * sides[tried.UNDER].size, name


def test_only_a_rule_for_any_size_is_met_by_the_smallest_control():
    examples = [
        selection.find(rule.instead.example) for rule in rules.every_rule() if rule.instead and rule.instead.code
    ]
    met = {rule for case in examples for rule in calls.predicted(case, Scale.of(TINY))}
    assert met and [rule.name for rule in met if not rule.at_any_size] == []
    assert rules.named("beta-alone") in calls.predicted(
        selection.find("nd.LayerNorm/square/backward-beta"), Scale.of(CONTROL)
    )


def test_a_trial_runs_both_sides_of_a_threshold_and_the_way_round(tmp_path, monkeypatch):
    case = selection.find("nd.LayerNorm/square/backward-beta")
    monkeypatch.setattr(trials, "_meeting", lambda library: {rules.named("beta-alone"): [case]})
    file = tmp_path / "trials.json"
    assert trials.main(["beta-alone", "--memory", "1GiB", "--file", str(file)]) == 0
    found = tried.read(file)
    assert tried.threshold_holds(found, "beta-alone") and tried.way_round_works(found, "beta-alone")


def test_a_trial_counts_the_elements_that_its_layout_really_has():
    rule, case = rules.named("khatri-rao-offset"), selection.find("nd.khatri_rao/tall")
    stored = TRIALS[rule.name][tried.OVER]
    fresh = trials.Task(rule, tried.OVER, case, LARGE.resized(stored.size), ("float32",)).untried("float32")
    assert stored.size < 2**31 < stored.elements == fresh.elements
