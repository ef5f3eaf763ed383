"""`--compare`: print what differs between two runs."""

from __future__ import annotations

from argparse import Namespace

from largetensor.archive.folders import Archive
from largetensor.cli import given
from largetensor.report import changes


def act(arguments: Namespace) -> int:
    archive = Archive(given.parameters(arguments).folder)
    print(changes.as_text(*(archive.find(name).read() for name in arguments.compare)))
    return 0
