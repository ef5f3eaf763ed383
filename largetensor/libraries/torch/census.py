"""Which operators of PyTorch's own table, the one that its tests go by, have a case."""

from __future__ import annotations

import importlib
from collections.abc import Iterable

from largetensor.catalog import catalogue
from largetensor.control.process import Worker
from largetensor.libraries.torch import spellings
from largetensor.model.results import Result
from largetensor.model.runs import Registered
from largetensor.worker.requests import Request

_LOADING_SECONDS = 300
_NAMESPACES = ("nn.functional", "linalg", "fft", "special", "masked", "signal", "sparse")
#: Why an operator has no case, by how its name begins.
_REASONS = {
    ("jiterator_", "torch._scaled_mm", "torch.ops."): "These are for a GPU, or are no public function.",
    ("empty", "new_empty", "resize_"): "What these hold is not defined.",
    ("broadcast_shapes", "scalar_tensor", "item"): "No tensor of these is large.",
}


class ListTable(Request[dict[str, list[str]]]):
    """Each operator, with its aliases."""

    def answer(self) -> dict[str, list[str]]:
        table = importlib.import_module("torch.testing._internal.common_methods_invocations").op_db
        return {each.name: [each.name, *(alias.name for alias in each.aliases)] for each in table}


def _registered(name: str, aliases: list[str], judged: dict[str, str], reached: dict[str, str]) -> Registered:
    spelt = [f"torch.{owner}{alias}" for alias in aliases for owner in ("", "Tensor.")]
    ops = [*spelt, *(spellings.names().get(each, each) for each in spelt)]
    case = next((cases[op] for cases in (judged, reached) for op in ops if op in cases), None)
    reason = next((why for starts, why in _REASONS.items() if name.startswith(starts)), None)
    return Registered(
        name=name,
        namespace=next((f"torch.{each}" for each in _NAMESPACES if name.startswith(f"{each}.")), "torch"),
        case=case,
        judged=any(op in judged for op in ops),
        reason=None if case else reason,
    )


def take(results: Iterable[Result], worker: Worker) -> list[Registered]:
    worker.prepare()
    table = worker.ask(ListTable(), _LOADING_SECONDS)
    worker.retire()  # PyTorch's tests change its global settings
    judged = {result.op: result.id for result in reversed(list(results)) if result.judges_size}
    reached = {case.op: case.id for case in reversed(catalogue())}
    return [_registered(name, aliases, judged, reached) for name, aliases in sorted(table.items())]
