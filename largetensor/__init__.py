"""Verifies array operators past 2^31 and 2^32 elements. The names in `__all__` are the whole public interface."""

import importlib
from typing import Any

__all__ = [
    "Between",
    "KnownFault",
    "KnownFaultWarning",
    "Run",
    "along_axis",
    "batch",
    "check",
    "elementwise",
    "guard",
    "pattern",
    "probes",
    "reduction",
    "verify",
    "view",
]

# Imported on first use: the worker needs no Jupyter, and the command line needs no library.
_HOMES = {
    "Between": "cases.tensors",
    "KnownFault": "guarding.faults",
    "KnownFaultWarning": "guarding.faults",
    "Run": "notebook.run",
    "along_axis": "cases.public",
    "batch": "cases.public",
    "check": "cases.inline",
    "elementwise": "cases.kinds",
    "guard": "guarding.guards",
    "pattern": "worker.asserting",
    "probes": "worker.asserting",
    "reduction": "cases.public",
    "verify": "notebook.gate",
    "view": "worker.asserting",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
