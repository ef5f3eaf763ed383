"""`--repro`: print a script for a bug report."""

from __future__ import annotations

from argparse import Namespace

from largetensor.cli import earlier
from largetensor.control.scripts import script_for


def act(arguments: Namespace) -> int:
    parameters, _ = earlier.parameters(arguments)
    print(script_for(arguments.repro, parameters, size_given=arguments.size is not None))
    return 0
