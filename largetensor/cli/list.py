"""`--list`: print the ids of the selected cases."""

from __future__ import annotations

import signal
from argparse import Namespace

from largetensor.catalog import selection
from largetensor.cli import earlier


def act(arguments: Namespace) -> int:
    parameters, _ = earlier.parameters(arguments)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # for `| head`
    print("\n".join(case.id for case in selection.select(parameters.only, selection.available(parameters.checks))))
    return 0
