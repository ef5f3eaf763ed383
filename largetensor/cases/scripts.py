"""A user's file of checks. A worker runs it too, as it may load a library or register an operator."""

from __future__ import annotations

import linecache
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Script:
    path: str
    text: str
    #: Of the libraries that it loads, which can change while its text does not.
    digest: str = ""

    def execute(self) -> dict[str, Any]:
        """As `python FILE` would, but not as `__main__`, and with its asserts whatever `-O` says."""
        if (folder := str(Path(self.path).parent)) not in sys.path:
            sys.path.append(folder)
        linecache.cache[self.path] = (0, None, self.text.splitlines(keepends=True), self.path)
        namespace = {"__name__": "__checks__", "__file__": self.path}
        exec(compile(self.text, self.path, "exec", dont_inherit=True, optimize=0), namespace)
        return namespace
