"""`--status`: what is known of operators. Nothing is run."""

from __future__ import annotations

import gc
import signal
from argparse import Namespace

from largetensor.archive.known import KnownFailures
from largetensor.catalog import selection
from largetensor.cli import earlier
from largetensor.cli.nothing import NothingToDo
from largetensor.control import status
from largetensor.model.errors import validated
from largetensor.model.parameters import Parameters
from largetensor.model.sizes import near_power
from largetensor.report import answers


def act(arguments: Namespace) -> int:
    parameters, _ = earlier.parameters(arguments)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # for `| head`
    gc.set_threshold(100_000)  # the catalogue and the map are many objects, and no garbage
    patterns = validated(Parameters, {"only": arguments.only or arguments.status}).only
    cases = selection.available(parameters.checks)
    wanted = {case_id for pattern in patterns or ["*"] for case_id in selection.matching(pattern, cases)}
    sheet, source = status.sheet_for(parameters, size_given=arguments.size is not None)
    if not sheet:
        raise NothingToDo(f"There is no evidence at {near_power(parameters.size)} elements in {source}.")
    trust = status.of_sheet((case for case in cases.values() if case.id in wanted), sheet, KnownFailures.of(parameters))
    print(f"MXNet {sheet.version} at {near_power(sheet.size)} elements, from {source}:")
    print("\n".join(answers.lines(trust)))
    return 0
