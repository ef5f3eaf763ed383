"""Python runs this at its start, as `--guard` has put this folder on PYTHONPATH. It waits for `import mxnet`.

MXNet reads its switches when it is imported, and a script may set them first. So nothing is imported sooner.
"""

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

_NOTES = os.environ.get("LARGETENSOR_GUARD_NOTES")


def _start_the_guard(path: str) -> None:
    if not importlib.util.find_spec("largetensor"):
        print(f"largetensor: it is not installed for {sys.executable}, so that is not watched", file=sys.stderr)
    else:
        importlib.import_module("largetensor.guarding.recording").start(path)


class _AfterMxnet:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != "mxnet":
            return None
        found = (each.find_spec(name, path, target) for each in sys.meta_path if each is not self)
        if (spec := next(filter(None, found), None)) and isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            load = spec.loader.exec_module

            def load_and_guard(module: Any) -> None:
                load(module)
                _start_the_guard(_NOTES or "")

            vars(spec.loader)["exec_module"] = load_and_guard
        return spec


def _run_the_one_that_this_hides() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    if (spec := importlib.machinery.PathFinder.find_spec("sitecustomize")) and spec.loader:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


try:
    _run_the_one_that_this_hides()
finally:
    if _NOTES:
        sys.meta_path.insert(0, _AfterMxnet())
