"""Turning what a run's folder holds into its report, and bringing the archive's index up to date."""

from __future__ import annotations

from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder
from largetensor.cases.inline import AnyCase
from largetensor.control import status
from largetensor.model.runs import Results
from largetensor.report import publishing


def share(
    folder: RunFolder,
    results: Results,
    cases: dict[str, AnyCase],
    known: KnownFailures,
    executed: NotebookNode | None = None,
    keep: int | None = None,
) -> Path:
    archive = Archive(folder.path.parent)
    folder.write(results)
    if keep:
        archive.prune(keep, folder)
    drawn, damaged = archive.survey()
    publishing.publish(folder, results, status.of_run(cases, results, drawn, known), executed)
    publishing.update_index(archive, folder, drawn, damaged)
    return folder.path / "report.html"


def share_part(
    folder: RunFolder,
    results: Results,
    shown: Results,
    cases: dict[str, AnyCase],
    known: KnownFailures,
    by_hand: Markup,
    alone: bool,
) -> None:
    """The archive gets the run as it stands, and the report tells of the part that is `shown`."""
    archive = Archive(folder.path.parent)
    folder.write(results)
    drawn, damaged = archive.survey()
    publishing.publish(folder, shown, status.of_run(cases, shown, drawn, known), None, by_hand, alone)
    if shown.run != results.run:  # a CI job must not take the verdict of a part for that of the run
        for name in ("junit.xml", "summary.md"):
            (folder.path / name).unlink()
    publishing.update_index(archive, folder, drawn, damaged)
