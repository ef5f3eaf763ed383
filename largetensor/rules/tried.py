"""What became of the rules in the library. `python -m largetensor.control.trials` writes it, to trials.json."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from largetensor.model import libraries
from largetensor.rules.rule import Rule

#: A case just under a rule's threshold and just over it; and its way round, with the call that it replaces.
UNDER, OVER, REPLACED, INSTEAD = "under", "over", "replaced", "instead"
RIGHT, AS_PREDICTED, OTHERWISE, NO_VERDICT = "right", "fails as predicted", "fails otherwise", "no verdict"


@dataclass(frozen=True)
class Trial:
    case: str
    #: As `--size` gives it, and the number of elements that the case's layout then has.
    size: int
    elements: int
    dtype: str
    #: The inputs and the code.
    call: str
    onednn: bool
    outcome: str = NO_VERDICT
    #: How much of the output was checked, and the failure's message or why there is no verdict.
    checked: str = ""
    message: str = ""
    instructions: str = ""
    budget_gib: float = 0
    #: The seconds that the call is expected to take, if it has been put off for that.
    estimate: float = 0


#: By the rule's name, and then by what was tried.
Trials = dict[str, dict[str, Trial]]


def file() -> Path:
    return libraries.current().folder / "rules/trials.json"


def read(path: Path | None = None) -> Trials:
    path = path or file()
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    return {name: {side: Trial(**fields) for side, fields in sides.items()} for name, sides in stored.items()}


def as_text(trials: Trials) -> str:
    plain = {name: {side: asdict(each) for side, each in sides.items()} for name, sides in sorted(trials.items())}
    return json.dumps(plain, indent=1) + "\n"


def outcome(trials: Trials, name: str, side: str) -> str:
    trial = trials.get(name, {}).get(side)
    return trial.outcome if trial else NO_VERDICT


def threshold_holds(trials: Trials, name: str) -> bool:
    return (outcome(trials, name, UNDER), outcome(trials, name, OVER)) == (RIGHT, AS_PREDICTED)


def way_round_works(trials: Trials, name: str) -> bool:
    """At a size where the fault shows."""
    return (outcome(trials, name, INSTEAD), outcome(trials, name, REPLACED)) == (RIGHT, AS_PREDICTED)


def doubts(trials: Trials, rule: Rule) -> list[str]:
    """The trials that speak against the rule as it stands. One on the safe side may pass over its threshold."""
    failing = (AS_PREDICTED, RIGHT) if rule.safe_side else (AS_PREDICTED,)
    expected = {UNDER: (RIGHT,), INSTEAD: (RIGHT,), OVER: failing, REPLACED: failing}
    return [
        side for side, outcomes in expected.items() if outcome(trials, rule.name, side) not in (*outcomes, NO_VERDICT)
    ]
