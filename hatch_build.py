"""Compiles the worker's shim while the package is built. Zig comes from PyPI, so the machine needs no compiler."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_LIBRARY = "largetensor/worker/libshim.so"
#: The shim defines malloc and memset, so the compiler must assume nothing of those names.
_FLAGS = "-shared -fPIC -O2 -s -fno-builtin -fvisibility=hidden -Wall -Werror -ldl"
#: The wheel's tag promises glibc 2.17, so a call to any function that came later must fail to link.
_TARGET = "-target x86_64-linux-gnu.2.17 -Wl,-z,defs"


class Shim(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        library = Path(self.root, _LIBRARY)
        draft = library.with_name(f"draft-{library.name}")  # a running worker may have the old one mapped
        source = library.with_name("shim.c")
        compiler = [sys.executable, "-m", "ziglang", "cc", *_TARGET.split(), *_FLAGS.split()]
        subprocess.run([*compiler, source, "-o", draft], check=True)
        draft.replace(library)
        build_data["artifacts"].append(_LIBRARY)
        build_data |= {"pure_python": False, "tag": "py3-none-manylinux2014_x86_64"}
