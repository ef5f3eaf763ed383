"""Running a user's script in a process of its own, with the guard taking notes in it. This loads no library."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from largetensor.guarding import notes
from largetensor.model import libraries

_STARTUP = Path(__file__).with_name("startup")


def environment(file: Path) -> dict[str, str]:
    """The Python processes that the script starts inherit it, and so are watched too."""
    folders = filter(None, [str(_STARTUP), os.environ.get("PYTHONPATH")])
    watched = {notes.FILE: str(file), "LARGETENSOR_GUARD_LIBRARIES": " ".join(libraries.NAMES)}
    return os.environ | {"PYTHONPATH": os.pathsep.join(folders)} | watched


def run(script: str, arguments: Sequence[str]) -> tuple[int, list[notes.Note]]:
    """Its exit code, which is negative for a signal, and the notes."""
    with tempfile.NamedTemporaryFile(prefix="largetensor-guard-") as opened:
        file = Path(opened.name)
        with subprocess.Popen([sys.executable, "--", script, *arguments], env=environment(file)) as process:
            # The terminal sends Ctrl-C to the script too. However it ends, what it has met is still listed.
            handlers = {signal.SIGINT: lambda *_: None, signal.SIGTERM: lambda *_: process.terminate()}
            before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
            code = process.wait()
            for number, handler in before.items():
                signal.signal(number, handler)
        return code, notes.read(file)
