"""With no other action: run the notebook, and archive its report."""

from __future__ import annotations

from argparse import Namespace

from largetensor.catalog import selection
from largetensor.cli import earlier
from largetensor.control import machine
from largetensor.model import libraries


def act(arguments: Namespace) -> int:
    parameters, resumed = earlier.parameters(arguments)
    machine.require(libraries.current())
    selection.select(parameters.only, cases := selection.available(parameters.checks))
    from largetensor.notebook import executing  # Jupyter takes seconds to import, and bad input is refused at once

    return executing.run(parameters, cases, resumed)
