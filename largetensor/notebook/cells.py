"""Which cell declared each of the user's cases, so that a result goes when its check does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionResult

from largetensor.cases.inline import AnyCase, InlineCheck


@dataclass(frozen=True)
class _Execution:
    """The request that the kernel is working on. JupyterLab and its like name its cell, and papermill does not."""

    id: str | None
    cell: str | None
    deleted_cells: list[str]

    @classmethod
    def now(cls) -> _Execution:
        shell = get_ipython()
        request = shell.get_parent() if hasattr(shell, "get_parent") else {}
        said = request.get("metadata", {})
        return cls(request.get("header", {}).get("msg_id"), said.get("cellId"), said.get("deletedCells") or [])


def is_run_by_hand() -> bool:
    return _Execution.now().cell is not None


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
    """`on_gone` gets the ids of the cases that are declared no longer."""

    def __init__(self, on_gone: Callable[[list[str]], None]) -> None:
        self.on_gone = on_gone
        self.cases: dict[str, AnyCase] = {}
        self._origins: dict[str, _Execution] = {}

    def add(self, cases: list[AnyCase]) -> None:
        ids = {case.id for case in cases}
        if is_run_by_hand():
            self._origins |= dict.fromkeys(ids, _Execution.now())
            get_ipython().events.register("pre_run_cell", self._before_a_cell)  # which does nothing a second time
            get_ipython().events.register("post_run_cell", self._after_a_cell)
        else:
            others = (old for old in self.cases.values() if old.id not in ids)
            self.drop([old.id for old in others if any(_is_correction(new, old) for new in cases)])
        self.cases |= {case.id: case for case in cases}

    def drop(self, case_ids: list[str]) -> None:
        for case_id in case_ids:
            del self.cases[case_id]
            self._origins.pop(case_id, None)
        if case_ids:
            self.on_gone(case_ids)

    def _before_a_cell(self, _: object) -> None:
        deleted = _Execution.now().deleted_cells
        self.drop([case_id for case_id, then in self._origins.items() if then.cell in deleted])

    def _after_a_cell(self, result: ExecutionResult | None) -> None:
        """A cell that stopped early may not have come to its checks, so it keeps them."""
        if result and result.success:
            now = _Execution.now()
            self.drop([each for each, then in self._origins.items() if then.cell == now.cell and then.id != now.id])
