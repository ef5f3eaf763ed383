"""Verifies MXNet operators past 2^31 and 2^32 elements. The names in `__all__` are the whole public interface."""

import importlib
from typing import Any

__all__ = ["Between", "Run", "elementwise", "pattern", "probes", "view"]

# Imported on first use: the worker needs no Jupyter, and the command line needs no MXNet.
_HOMES = {
    "Between": "cases.tensors",
    "Run": "notebook.run",
    "elementwise": "cases.kinds",
    "pattern": "worker.asserting",
    "probes": "worker.asserting",
    "view": "worker.asserting",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
