"""The order in which cases run. Under a time limit it follows the map, so that the nights add up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from largetensor.cases.inline import AnyCase
from largetensor.cases.records import Case
from largetensor.control.jobs import Effort
from largetensor.model.attempts import Checked, Kind
from largetensor.model.evidence import Evidence

#: Cases are put in order this many at a time, as the two paths need different processes.
_BATCH = 200
Some = TypeVar("Some", bound=AnyCase)


@dataclass(frozen=True)
class Standing:
    """What is known of a case."""

    #: For this build and this check.
    evidence: Evidence | None = None
    #: The last verdict from any build, which only decides the order.
    history: Evidence | None = None
    #: Slices have been tried, or would be in vain.
    is_past_slices: bool = False
    #: It has a symptom on slices, and no ordinary check has been begun since.
    awaits_a_look: bool = False

    @property
    def is_suspect(self) -> bool:
        return bool(self.evidence and self.evidence.suspect)

    @property
    def has_verdict(self) -> bool:
        return bool(self.evidence and self.evidence.has_verdict)

    @property
    def has_an_ordinary_verdict(self) -> bool:
        return bool(self.evidence and self.evidence.has_verdict and self.evidence.checked is not Checked.SLICES)

    @property
    def tried(self) -> float:
        """When an ordinary check was last made, on any build."""
        return max((each.tried.timestamp() for each in (self.evidence, self.history) if each and each.tried), default=0)

    @property
    def cost(self) -> int:
        """In steps of a factor of two, within which breadth counts for more."""
        seconds = next((each.estimate for each in (self.evidence, self.history) if each and each.estimate), 0)
        return int(seconds / 4).bit_length()


@dataclass(frozen=True)
class Stage:
    title: str
    cases: Sequence[Case]
    effort: Effort


def in_sharing_order(cases: Iterable[Some]) -> list[Some]:
    """Cases that can share a worker and its warm memory go together."""
    return sorted(cases, key=lambda case: (bool(case.scripts), case.native, case.direction == "backward"))


def breadth_first(cases: Iterable[Case]) -> list[Case]:
    """One case of every operator, then the next of every operator, and so on."""
    cases = list(cases)
    turns, taken = {}, Counter[str]()
    for case in sorted(cases, key=lambda case: case.depth):
        turns[case.id] = taken[case.op]
        taken[case.op] += 1
    return sorted(cases, key=lambda case: (turns[case.id], case.native))


def _batched(cases: list[Case]) -> list[Case]:
    batches = (cases[start : start + _BATCH] for start in range(0, len(cases), _BATCH))
    return [case for batch in batches for case in sorted(batch, key=lambda case: case.native)]


def _operator(case: Case) -> str:
    return case.op


def _kernel(case: Case) -> tuple[str, str, bool]:
    return case.op, case.direction, case.native


def _first_of_each(cases: list[Case], group: Callable[[Case], Hashable], but_for: Container[object]) -> list[Case]:
    first: dict[Hashable, Case] = {}
    for case in cases:
        first.setdefault(group(case), case)
    return [case for name, case in first.items() if name not in but_for]


def stages(
    every: Sequence[Case], to_do: Callable[[], list[Case]], standing: Callable[[Case], Standing], may_slice: bool
) -> Iterator[Stage]:
    """Each is drawn up once the one before has run. `to_do` gives the cases that this run has not finished with."""

    def chosen(wanted: Callable[[Standing], object], key: Callable[[Standing], tuple]) -> list[Case]:
        standings = {case.id: standing(case) for case in to_do()}
        cases = breadth_first(case for case in to_do() if wanted(standings[case.id]))
        return _batched(sorted(cases, key=lambda case: key(standings[case.id])))

    def age(each: Standing) -> float:
        return each.history.date.timestamp() if each.history else 0

    def is_untried(each: Standing) -> bool:
        return not (each.evidence and each.evidence.tried)

    def is_unknown(each: Standing) -> bool:
        return not each.has_verdict and is_untried(each)

    def is_on_slices(each: Standing) -> bool:
        return each.has_verdict and not each.has_an_ordinary_verdict and is_untried(each)

    def is_a_wrong_value(each: Standing) -> bool:
        """A crash or an error is confirmed sooner."""
        return bool(each.evidence and each.evidence.kind is Kind.WRONG_VALUE)

    news = chosen(lambda each: each.history and each.history.is_news, lambda each: (each.cost,))
    yield Stage("the last run's failures", news, Effort.THOROUGH)
    if may_slice:
        symptoms = chosen(lambda each: each.awaits_a_look, lambda each: (is_a_wrong_value(each), each.cost))
        yield Stage("symptoms on slices", symptoms, Effort.SLICES)
        unsliced = chosen(lambda each: not (each.has_verdict or each.is_past_slices), lambda each: (age(each),))
        yield Stage("no evidence: on slices", unsliced, Effort.SLICES)
    hasty = Effort.FIRST_VERDICT if may_slice else Effort.THOROUGH
    judged = {case.op for case in every if standing(case).has_verdict}
    firsts = _first_of_each(chosen(is_unknown, lambda each: (each.cost,)), _operator, but_for=judged)
    yield Stage("each operator's first verdict", firsts, hasty)
    yield Stage("suspects", chosen(lambda each: each.is_suspect and is_untried(each), lambda each: (each.cost,)), hasty)
    # Slices give each thread a short share, so they miss a count that overflows within one thread.
    proven = {_kernel(case) for case in every if standing(case).has_an_ordinary_verdict}
    unproven = _first_of_each(chosen(is_on_slices, lambda each: (each.cost,)), _kernel, but_for=proven)
    yield Stage("each kernel's first ordinary check", unproven, hasty)
    unknown = chosen(is_unknown, lambda each: (each.tried, each.cost))
    yield Stage("no evidence: cheapest first", unknown, hasty)
    rest = chosen(lambda each: True, lambda each: (not is_on_slices(each), each.tried, each.cost))
    yield Stage("the weakest and oldest", rest, Effort.THOROUGH)
