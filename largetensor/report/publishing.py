"""Writing a finished run's report and exports, and the archive's index."""

from __future__ import annotations

import sys

from nbformat import NotebookNode

from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder, write_whole
from largetensor.model.runs import Results
from largetensor.report import changes, exports, pages


def publish(
    archive: Archive, folder: RunFolder, results: Results, notebook: NotebookNode | None, known: KnownFailures
) -> None:
    folder.write(results)
    base = changes.baseline(results, [earlier for _, earlier in archive.runs()[0]])
    write_whole(folder.path / "junit.xml", exports.junit(results))
    write_whole(folder.path / "summary.md", exports.summary(results, base))
    write_whole(folder.path / "report.html", pages.report(results, notebook, base, known))


def update_index(archive: Archive, folder: RunFolder, keep: int | None) -> None:
    if keep:
        archive.prune(keep, folder)
    runs, damaged = archive.runs()
    for problem in damaged:
        print(f"Passed over {problem}", file=sys.stderr)
    archive.point_latest_at(folder)
    write_whole(archive.path / "index.html", pages.index(runs, damaged))
