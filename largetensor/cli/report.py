"""`--report`: write a run's report from what it has recorded, as after a kill. Nothing is run."""

from __future__ import annotations

from argparse import Namespace

from largetensor.archive.folders import Archive, require_our_library
from largetensor.archive.known import KnownFailures
from largetensor.catalog import selection
from largetensor.cli import given
from largetensor.control import resuming
from largetensor.notebook import executing, progress, sharing


def act(arguments: Namespace) -> int:
    asked = given.parameters(arguments)
    archive = Archive(asked.folder)
    folder = archive.find(arguments.report) if arguments.report else archive.newest()
    with folder.claimed():
        results, parameters = folder.read(), resuming.with_its_files(asked, folder)
        require_our_library(results.run.library_name, folder.path)
        cases, known = selection.available(parameters.checks), KnownFailures.of(parameters)
        report = sharing.share(folder, results, cases, known, executing.stored_notebook(folder.path), parameters.keep)
    if suspects := progress.suspects(results.cases):
        print(suspects)
    print(f"{results.verdict}\nReport: {report}")
    return results.verdict.exit_code
