"""Telling the code that a user wrote from a library's."""

from __future__ import annotations

import sys
import sysconfig

from largetensor.model import libraries

#: These are no code of the user's wherever they lie, as a build of a library on PYTHONPATH does.
_PACKAGES = {*sys.stdlib_module_names, *libraries.NAMES, "largetensor", "numpy", "scipy"}
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def is_of_our_stack(module: str | None) -> bool:
    """Whether it is a part of Python, of this package, or of what this package stands on."""
    return (module or "").partition(".")[0] in _PACKAGES


def is_installed(file: str) -> bool:
    return file.startswith(_INSTALLED)


def is_the_users(module: str | None, file: str | None) -> bool:
    return not is_of_our_stack(module) and not is_installed(file or "")
