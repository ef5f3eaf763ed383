"""An operator's answer as a small grid: dtypes down, directions across, and modes told apart only where they differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from largetensor.model.evidence import Grade
from largetensor.model.results import Direction
from largetensor.model.sizes import limit_passed
from largetensor.model.trust import CaseTrust
from largetensor.report import wording

DIRECTIONS: tuple[Direction, ...] = ("forward", "backward")
_DTYPES = ("float32", "float16", "bfloat16", "float64", "int8", "uint8", "int32", "int64", "bool")
_ABSENT = "absent"
_UNBROKEN = "\N{NO-BREAK SPACE}"
#: More modes than this are not named where they have no evidence.
_NAMED = 3
_BROKEN, _LISTED, _SUSPECT, _RIGHT, _UNKNOWN, _REFUSED = range(6)


@dataclass(frozen=True)
class Line:
    """What the cases of some modes have shown, in one dtype and direction."""

    #: Its class in the style sheet.
    style: str
    #: Empty where there is nothing to tell apart.
    modes: str
    words: str


def _is_refusal(cell: Sequence[Line]) -> bool:
    return [line.style for line in cell] == [_ABSENT]


@dataclass(frozen=True)
class Row:
    """Dtypes that have the same answers share a row. A cell with no line has no case."""

    dtypes: list[str]
    cells: tuple[tuple[Line, ...], ...]


def _dtype(case: CaseTrust) -> str:
    """The one that the evidence is about. A case that fell back to int8 says nothing of float32."""
    if case.fault:
        return case.fault.dtype
    return case.evidence.dtype if case.evidence and case.evidence.is_telling else case.dtype


def _reached(cases: Sequence[CaseTrust]) -> list[int]:
    """The size of each pass."""
    passes = (case.evidence for case in cases if case.evidence and case.grade in (Grade.FULL, Grade.SPOT))
    return [evidence.elements for evidence in passes]


def _failed_at(cases: Sequence[CaseTrust]) -> list[int]:
    """The size of each failure that has been seen, which is 0 if it comes at any size."""
    return [case.fault.size or 0 for case in cases if case.fault and case.evidence and case.evidence.has_failed]


def _state(cases: Sequence[CaseTrust]) -> tuple[int, str]:
    """Modes share a line if this is the same."""
    if sizes := _failed_at(cases):
        return _BROKEN, (limit_passed(min(sizes)) or "under 2^31") if min(sizes) else ""
    if any(case.fault for case in cases):
        return _LISTED, ""
    if any(is_suspect(case) for case in cases):
        return _SUSPECT, ""
    if sizes := _reached(cases):
        return _RIGHT, limit_passed(max(sizes))
    return _REFUSED if all(case.is_refused for case in cases) else _UNKNOWN, ""


def is_suspect(case: CaseTrust) -> bool:
    """One that is broken as well counts as broken."""
    return bool(case.evidence and case.evidence.suspect and not case.fault)


def _among(count: int, cases: Sequence[CaseTrust]) -> str:
    possible = sum(not case.is_refused for case in cases)
    return f" in {count:,} of {possible:,} cases" if count < possible else ""


def _of_broken(cases: Sequence[CaseTrust]) -> str:
    broken = [case for case in cases if case.fault]
    paths, right_on = {case.native for case in broken}, {case.native for case in cases if _reached([case])}
    path = f", with oneDNN {'off' if True in paths else 'on'}" if right_on - paths else ""
    if not (sizes := _failed_at(cases)):
        return f"listed as broken{_among(len(broken), cases)}{path}"
    smallest = min(sizes)
    size = f"seen at {wording.elements(smallest).replace(' ', _UNBROKEN)}" if smallest else "at any size"
    return f"broken{_among(len(broken), cases)}{path}, {size}"


def _of_right(grade: Grade, cases: Sequence[CaseTrust]) -> str:
    sizes = _reached(cases)
    least, most = min(sizes), max(sizes)
    if not limit_passed(most):
        return f"{grade} only up to {most:,}{_among(len(sizes), cases)}"
    short = sum(limit_passed(size) != limit_passed(most) for size in sizes)
    lower = f"past {limit_passed(least)}" if limit_passed(least) else f"to {least:,}"
    rest = f", and in {short:,} only {lower}" if short else ""
    return f"{grade} past {limit_passed(most)}{_among(len(sizes) - short, cases)}{rest}"


def _line(state: int, modes: str, cases: Sequence[CaseTrust]) -> Line:
    if state in (_BROKEN, _LISTED):
        style, words = wording.STYLES[Grade.BROKEN], _of_broken(cases)
    elif state == _RIGHT:
        grade = Grade.SPOT if any(case.grade is Grade.SPOT for case in cases) else Grade.FULL
        style, words = wording.STYLES[grade], _of_right(grade, cases)
    elif state == _SUSPECT:
        style, words = wording.SUSPECT_STYLE, f"suspect{_among(sum(map(is_suspect, cases)), cases)}"
    elif state == _REFUSED:
        style, words = _ABSENT, "not supported"
    else:
        style, words = wording.STYLES[Grade.UNKNOWN], "no evidence"
    return Line(style, modes, words)


def _is_ordinary(mode: str) -> bool:
    """Such a mode makes the same call as another, on other values."""
    return mode.partition("-")[0] == "ordinary"


def _named(modes: Sequence[str]) -> str:
    usual = [mode or "plain" for mode in modes if not _is_ordinary(mode)]
    summed = [mode.partition("-")[2] or "plain" for mode in modes if _is_ordinary(mode)]
    sums = "long sums" if summed == ["plain"] else f"long sums ({', '.join(summed)})"
    return ", ".join([*usual, sums] if summed else usual)


def _cell(cases: Sequence[CaseTrust], every_mode: set[str]) -> tuple[Line, ...]:
    by_mode, by_state = defaultdict(list), defaultdict(list)
    for case in cases:
        by_mode[case.mode].append(case)
    for mode, own in by_mode.items():
        by_state[_state(own)].append(mode)
    is_plain = len(by_state) == 1 and (every_mode <= set(by_mode) or set(by_mode) == {""})
    lines = []
    for (state, _), modes in sorted(by_state.items()):
        named = "" if is_plain else _named(modes)
        if state == _UNKNOWN and (len(by_state) == 1 or len(modes) > _NAMED):
            named = "" if len(by_state) == 1 else "any other mode"
        lines.append(_line(state, named, [case for mode in modes for case in by_mode[mode]]))
    return tuple(lines)


def of(cases: Sequence[CaseTrust]) -> list[Row]:
    """Of one operator's cases."""
    placed, every_mode = defaultdict(list), {case.mode for case in cases if not _is_ordinary(case.mode)}
    for case in cases:
        placed[_dtype(case), case.direction].append(case)
    dtypes = dict.fromkeys(dtype for dtype, _ in placed)
    rows = defaultdict(list)
    for dtype in [*(each for each in _DTYPES if each in dtypes), *(each for each in dtypes if each not in _DTYPES)]:
        forward, backward = (_cell(placed.get((dtype, each), []), every_mode) for each in DIRECTIONS)
        rows[forward, backward or (forward if _is_refusal(forward) else ())].append(dtype)
    found = [Row(dtypes, cells) for cells, dtypes in rows.items()]
    return sorted(found, key=lambda row: _is_refusal(row.cells[0]))
