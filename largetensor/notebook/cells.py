"""Which of the user's own cases a cell has stopped declaring, so that their results can go with them."""

from __future__ import annotations

from dataclasses import dataclass

from IPython import get_ipython

from largetensor.cases.inline import AnyCase, InlineCheck


@dataclass(frozen=True)
class _Origin:
    case: AnyCase
    #: The cell's id, which only JupyterLab and its like tell the kernel, and the number of its execution.
    cell: str | None
    execution: int | None


def _is_correction(new: AnyCase, old: AnyCase) -> bool:
    """For want of a cell's id: another definition that changes just one of the name, the operator and the claim."""
    if not (isinstance(new, InlineCheck) and isinstance(old, InlineCheck) and new.function and old.function):
        return False
    is_a_loop = new.function.__code__ is old.function.__code__
    same = [new.name == old.name, new.op == old.op, new.claim == old.claim]
    # Two checks of one operator that differ in their names and their bodies may well both be meant.
    is_renamed = same == [False, True, True] and (new.source != old.source or _body(new) == _body(old))
    return not is_a_loop and (same == [True, False, True] or is_renamed)


def _body(check: InlineCheck) -> tuple:
    assert check.function
    return check.function.__code__.co_code, check.function.__code__.co_consts


class Declarations:
    def __init__(self) -> None:
        self._origins: dict[str, _Origin] = {}

    @property
    def cases(self) -> dict[str, AnyCase]:
        return {case_id: origin.case for case_id, origin in self._origins.items()}

    def add(self, cases: list[AnyCase]) -> list[str]:
        """Gives the ids of the cases whose place these take."""
        shell = get_ipython()
        cell = shell.get_parent().get("metadata", {}).get("cellId") if hasattr(shell, "get_parent") else None
        execution = shell.execution_count if shell else None

        def is_replaced(old: _Origin) -> bool:
            if cell and old.cell:
                return old.cell == cell and old.execution != execution
            return any(_is_correction(case, old.case) for case in cases)

        again = {case.id for case in cases}  # their fingerprints tell whether they have changed
        replaced = [case_id for case_id, old in self._origins.items() if is_replaced(old) and case_id not in again]
        for case_id in replaced:
            del self._origins[case_id]
        self._origins |= {case.id: _Origin(case, cell, execution) for case in cases}
        return replaced
