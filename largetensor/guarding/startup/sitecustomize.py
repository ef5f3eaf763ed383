"""Python runs this at its start, as `--guard` has put this folder on PYTHONPATH. It waits for a library's import."""

import importlib.machinery
import importlib.util
import os
import runpy
import sys

_NOTES = os.environ.get("LARGETENSOR_GUARD_NOTES")


def _start_the_guard(library: str) -> None:
    if not importlib.util.find_spec("largetensor"):
        print(f"largetensor: it is not installed for {sys.executable}, so that is not watched", file=sys.stderr)
    else:
        importlib.import_module("largetensor.guarding.recording").start(library, _NOTES)


def _run_the_one_that_this_hides() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    if (spec := importlib.machinery.PathFinder.find_spec("sitecustomize")) and spec.loader:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


try:
    _run_the_one_that_this_hides()
finally:
    if _NOTES:
        _GUARDING = os.path.dirname(os.path.dirname(__file__))
        _waiting = runpy.run_path(os.path.join(_GUARDING, "importing.py"))["AfterImport"]
        sys.meta_path.insert(0, _waiting(os.environ["LARGETENSOR_GUARD_LIBRARIES"].split(), _start_the_guard))
