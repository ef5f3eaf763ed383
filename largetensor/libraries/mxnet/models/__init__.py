"""Checking a Gluon model: its graph is read node by node, and each layer that is near a limit is run."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from largetensor.libraries.mxnet import LIBRARY

if TYPE_CHECKING:
    from largetensor.control.sitting import Sitting
    from largetensor.model.runs import Verdict


def is_a_model(what: Any) -> bool:
    is_a_file = isinstance(what, str | Path) and str(what).endswith(".json")
    return is_a_file or hasattr(what, "hybridize") or hasattr(what, "inferred")


def verify(model: Any, shapes: dict[str, Any], sitting: Sitting) -> Verdict:
    """A HybridBlock, the file that one has exported, or a graph that has been worked out already."""
    return LIBRARY.part("models.in_a_run").verify(model, shapes, sitting)


def command(arguments: Namespace) -> int:
    return LIBRARY.part("models.command_line").act(arguments)
