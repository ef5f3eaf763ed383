"""Writing a finished run's report and exports, and the archive's index."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from nbformat import NotebookNode

from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder, write_whole
from largetensor.model.runs import Results
from largetensor.report import exports, pages

_INDEX_NAMES = ("index.html", "largetensor-index.html")


def publish(folder: RunFolder, results: Results, notebook: NotebookNode | None, known: KnownFailures) -> None:
    folder.write(results)
    write_whole(folder.path / "junit.xml", exports.junit(results))
    write_whole(folder.path / "summary.md", exports.summary(results))
    write_whole(
        folder.path / "report.html", pages.report(results, notebook, known, index_path(folder.path.parent).name)
    )


def index_path(archive: Path) -> Path:
    """An index.html of the user's own stays as it is."""
    usual, other = (archive / name for name in _INDEX_NAMES)
    if not os.path.lexists(usual):
        return usual
    is_ours = usual.is_file() and not usual.is_symlink() and pages.INDEX_TITLE.encode() in usual.read_bytes()[:1000]
    return usual if is_ours else other


def update_index(archive: Archive, folder: RunFolder, keep: int | None) -> None:
    if keep:
        archive.prune(keep, folder)
    drawn, damaged = archive.survey()
    for problem in damaged:
        print(f"Passed over {problem}", file=sys.stderr)
    archive.point_latest_at(folder, drawn)
    reported = {name for name in drawn.runs if (archive.path / name / "report.html").exists()}
    write_whole(index_path(archive.path), pages.index(drawn, reported, damaged))
