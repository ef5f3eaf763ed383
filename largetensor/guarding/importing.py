"""Waiting for a program to import a library. It may have switches to set first, so nothing is imported sooner.

This imports nothing of ours: `startup/sitecustomize.py` runs it in any Python, whether or not that has the package.
"""

import importlib.machinery
import sys
from collections.abc import Callable, Collection
from typing import Any


class AfterImport:
    """While it is first on `sys.meta_path`, `then` gets the name of each of these modules once that is loaded."""

    def __init__(self, names: Collection[str], then: Callable[[str], None]) -> None:
        self._names, self._then = set(names), then

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self._names:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in later)), None)
        if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            load = spec.loader.exec_module

            def load_and_tell(module: Any) -> None:
                load(module)
                self._then(name)

            vars(spec.loader)["exec_module"] = load_and_tell
        return spec
