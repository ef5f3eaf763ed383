"""`--resume` and `--failed`: parameters that come from an earlier run."""

from __future__ import annotations

from argparse import Namespace

from largetensor.archive.folders import Archive
from largetensor.archive.run_folder import RunFolder
from largetensor.catalog import selection
from largetensor.cli import given
from largetensor.cli.nothing import NothingToDo
from largetensor.control import resuming
from largetensor.model import libraries
from largetensor.model.errors import validated
from largetensor.model.parameters import Parameters
from largetensor.model.runs import Results


def parameters(arguments: Namespace) -> tuple[Parameters, RunFolder | None]:
    """With the folder of the run to go on with, if any."""
    asked, flags = given.parameters(arguments), given.flags(arguments)
    if asked.resume is None and not arguments.failed:
        return asked, None
    archive = Archive(asked.folder)
    folder = archive.find(asked.resume) if asked.resume else archive.newest()
    stored = folder.read()
    # The run's own parameters stand in for the default profile.
    values = resuming.inherited(stored) | (given.profile(arguments) if arguments.params else {}) | flags
    if arguments.failed:
        values["only"] = flags.get("only")
    resumed = resuming.with_its_files(validated(Parameters, values), folder)
    libraries.use(resumed.library)
    if arguments.failed:
        return _for_failures(resumed, stored), None
    resuming.check_resumable(stored, resumed)
    return resumed, folder


def _for_failures(parameters: Parameters, stored: Results) -> Parameters:
    """Suspects run again too, as an ordinary check is what settles them."""
    cases = selection.available(parameters.checks)
    wanted = {case.id for case in selection.select(parameters.only, cases)}
    if not (failed := [case.id for case in stored.cases if (case.failure or case.suspect) and case.id in wanted]):
        raise NothingToDo(f"No case to run again: none of the catalogue's failed in {stored.run.id}.")
    checks = parameters.checks if any(cases[case_id].scripts for case_id in failed) else []
    return parameters.model_copy(update={"only": failed, "slices": "never", "checks": checks})
