"""Why a mutant may survive."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from largetensor.cases.records import Case
from largetensor.catalog import catalogue
from largetensor.model import libraries
from largetensor.model.libraries import Library
from mutation.fates import Fate, Planted

SKIPPED, SWAPPED, NEGATIVE = "a block of the input is skipped", "two rows are swapped", "an index turns negative"
SATURATES = "a sum stops growing"
_WRAPS = ("a read wraps at the lower limit", "a read wraps at the upper limit", "a byte offset wraps")
_OF_INDICES = (*_WRAPS, NEGATIVE, SKIPPED, SWAPPED)
_SELECTING = {f"{space}.{name}" for space in ("nd", "np") for name in ("max", "min", "any", "all")}
_SELECTING |= {"nd.contrib.Proposal", *(f"torch.{name}" for name in ("amax", "amin", "aminmax", "unique"))}
_BY_RANK = tuple(f"torch.{name}/" for name in ("median", "nanmedian", "quantile", "nanquantile"))


@cache
def _have_a_case_in_which_every_element_counts(library: Library) -> set[str]:
    return {case.op for case in catalogue() if case.record.mode.endswith(("every", "exact"))}


def _what_is_checked(case: Case) -> tuple[str, int | None]:
    """The operator, and the place of the input whose gradient it is. Its name depends on how it is passed."""
    return case.op, list(case.record.specimen(case.layout).tensors).index(case.wrt) if case.wrt else None


@cache
def _ordinary_beside_exact(library: Library) -> set[str]:
    """Ordinary cases whose operator has other cases in the same direction, on values that show a wrong index."""
    exact = {_what_is_checked(case) for case in catalogue() if not case.is_ordinary}
    return {case.id for case in catalogue() if case.is_ordinary and _what_is_checked(case) in exact}


def reason_for(survivor: Planted) -> str | None:
    library, op = libraries.current(), survivor.case.partition("/")[0]
    if "/ordinary" in survivor.case:
        if survivor.kind in _OF_INDICES and survivor.case in _ordinary_beside_exact(library):
            return "a sum of other ordinary values is within 1%; the operator's other cases check its indices"
        return None
    if survivor.is_drawn and survivor.kind == SWAPPED:
        return "random draws in another order are as right"
    if survivor.is_drawn and survivor.kind == SKIPPED:
        return "nine draws with other parameters are still possible draws"
    if survivor.kind == SKIPPED and survivor.is_same:
        return "the skipped block holds zeros, or nothing that decides the answer, which is the same bit for bit"
    if survivor.fate is Fate.SURVIVED_SLICES and survivor.case.startswith("nd.Pooling/max-3d"):
        return "on slices alone: max pooling sends that gradient to rows between the windows"
    if survivor.fate is Fate.SURVIVED_SLICES and survivor.case.startswith(("nd.take/csr", "nd.slice/csr")):
        return "on slices alone: the one value that such a row stores lies between the windows"
    if survivor.is_same and survivor.kind in _WRAPS and survivor.case.startswith("np.median/tall"):
        return "the median of a column that repeats is that of any long part of it; its other layouts reject this"
    is_a_long_row = survivor.case.endswith(("/vector", "/long-last"))
    if survivor.kind in _OF_INDICES and survivor.case.startswith(_BY_RANK) and is_a_long_row:
        return "a quantile of a row that repeats is that of any long part of it; its other layouts reject this"
    if survivor.kind == SKIPPED and op in ("torch.topk", "torch.kthvalue"):
        return "the value that is selected is also outside the skipped block, and any of its positions is right"
    if survivor.kind == _WRAPS[1] and survivor.case.startswith("torch.trapezoid/vector"):
        return "at this size the needles that a wrap loses add up to those that it reads again; other layouts reject it"
    is_the_target = survivor.target == "y" and survivor.case.endswith("backward-y")
    if survivor.is_same and is_the_target and op.endswith(".binary_cross_entropy"):
        return "a target's gradient does not depend on the target"
    if survivor.fate is Fate.SURVIVED_SLICES and survivor.case.endswith("pixel_unshuffle/strided/square"):
        return "on slices alone: the few elements that are misread go to rows between the windows"
    if survivor.is_same and survivor.case.startswith("np.fill_diagonal/"):
        return "the operator writes into zeros, and reads none of them"
    if survivor.kind == NEGATIVE and survivor.is_same and op in _SELECTING:
        return "the few elements that the operator selects are not among those misread"
    if survivor.kind == SKIPPED and op in _have_a_case_in_which_every_element_counts(library):
        is_such_a_case = any(mode in survivor.case for mode in ("every/", "exact/"))
        return None if is_such_a_case else "needles outweigh the skipped block; the operator's mode `every` counts it"
    return None


def is_survivor(each: Planted) -> bool:
    return each.fate in (Fate.SURVIVED, Fate.SURVIVED_SLICES)


def unexplained(planted: Iterable[Planted]) -> list[Planted]:
    return [each for each in planted if is_survivor(each) and not reason_for(each)]
