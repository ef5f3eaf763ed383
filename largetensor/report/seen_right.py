"""The passes of some cases in a few sentences: to which size, in which dtypes, and how much of the output."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from largetensor.model import libraries, trust
from largetensor.model.attempts import Checked
from largetensor.model.evidence import Evidence, Grade
from largetensor.model.sizes import LIMITS, limit_passed
from largetensor.model.trust import CaseTrust
from largetensor.report import wording

#: The most thorough first.
_HOW = {
    Checked.COMPLETE: "every element",
    Checked.STATISTICAL: "every draw",
    Checked.WINDOWS: "parts of the output",
    Checked.SLICES: "slices",
    Checked.ASSERTS: "an inline check's asserts",
}


def _reach(count: int) -> int:
    """Past 2^31, layouts of about one size count as one: by the last power of two that they have passed."""
    return (1 << ((count - 1).bit_length() - 1)) + 1 if count > LIMITS[0] else count


def _size_in_words(reach: int) -> str:
    return f"past 2^{reach.bit_length() - 1} elements" if reach > LIMITS[0] else f"to {reach:,} elements"


def _dtype_order(dtype: str) -> tuple[bool, str]:
    return dtype != "float32", dtype


def _how_much(checked: Checked, passes: Sequence[Evidence]) -> str:
    shares = [each.share for each in passes if each.share and each.share < 1]
    share = (
        f" ({'at least ' * (min(shares) < max(shares))}{wording.percent(min(shares))} of the output)" if shares else ""
    )
    dtypes = ", ".join(sorted({each.dtype for each in passes}, key=_dtype_order))
    return f"{_HOW[checked].removesuffix(' of the output') if share else _HOW[checked]}{share} in {dtypes}"


def _of_a_direction(direction: str, passes: Sequence[Evidence]) -> list[str]:
    """A pass is left out if a larger one in its dtype was as thorough."""
    best: dict[str, int] = defaultdict(int)
    by_reach = defaultdict(list)
    for checked in _HOW:
        own = [each for each in passes if each.checked is checked and _reach(each.elements) > best[each.dtype]]
        for each in own:
            best[each.dtype] = max(best[each.dtype], _reach(each.elements))
        for reach in {_reach(each.elements) for each in own}:
            if alike := [each for each in own if _reach(each.elements) == reach == best[each.dtype]]:
                by_reach[reach].append(_how_much(checked, alike))
    return [
        f"{direction.title()}, {_size_in_words(reach)}: {'; '.join(by_reach[reach])}."
        for reach in sorted(by_reach, reverse=True)
    ]


def _counts(cases: Sequence[CaseTrust], passes: Sequence[Evidence]) -> str:
    counts, refused = trust.grades(cases), [case for case in cases if case.is_refused]
    counts[Grade.UNKNOWN] -= len(refused)
    parts = [f"{count:,} {grade}" for grade, count in counts.items() if count]
    if refused:
        parts.append(f"{len(refused):,} not supported ({', '.join(sorted({case.dtype for case in refused}))})")
    held = sum(bool(each.reference) for each in passes)
    which = "It was" if len(cases) == 1 else f"{held:,} of the passes {'was' if held == 1 else 'were'}"
    dates = [case.evidence.date for case in cases if case.evidence and case.evidence.is_telling]
    sentences = [
        f"Of {len(cases):,} cases: {', '.join(parts)}." * (len(cases) > 1),
        f"{which} held to {libraries.current().title}'s own answer at a small size, not to a formula." * bool(held),
        f"As of {max(dates):%Y-%m-%d}." if dates else "",
    ]
    return " ".join(filter(None, sentences))


def sentences(cases: Sequence[CaseTrust], size: int) -> list[str]:
    """`size` is what was asked for. If no pass has got as far, they say so."""
    passed = [(case.direction, case.evidence) for case in cases if case.evidence and not case.fault]
    passes = [(direction, seen) for direction, seen in passed if seen.has_passed]
    found = []
    for direction in ("forward", "backward"):
        own = [seen for its_direction, seen in passes if its_direction == direction]
        found += _of_a_direction(direction, own)
        limit = limit_passed(size)
        if own and limit_passed(max(each.elements for each in own)) < limit:
            found[-1] += f" Nothing past {limit}."
        elif passes and not own and any(case.direction == direction and not case.is_refused for case in cases):
            found.append(f"{direction.title()}: nothing.")
    return [*(found or ["Nothing."]), *filter(None, [_counts(cases, [seen for _, seen in passes])])]
