"""Writing a finished run's report and exports, and the archive's index."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from largetensor.archive.folders import Archive
from largetensor.archive.map import Map
from largetensor.archive.run_folder import RunFolder, write_whole
from largetensor.model.runs import Results
from largetensor.model.trust import CaseTrust
from largetensor.report import changes, exports, pages

_INDEX_NAMES = ("index.html", "largetensor-index.html")


def publish(
    folder: RunFolder,
    results: Results,
    cases: Sequence[CaseTrust],
    executed: NotebookNode | None,
    by_hand: Markup = Markup(),  # noqa: B008
    alone: bool = False,
) -> None:
    """`by_hand` is what a person has looked into. A report that is `alone` will be read without its archive.

    So will that of a run whose folder was renamed, as one is that is kept for others to read, and that of an archive's
    only run, which has no other to link to.
    """
    archive, links = folder.path.parent, pages.Links()
    if not alone and folder.path.name == results.run.id and len(list(Archive(archive).folders())) > 1:
        baselines = {case.before.run for case in results.cases if case.before}
        links = pages.Links(index_path(archive).name, frozenset(_with_reports(archive, baselines)))
    write_whole(folder.path / "junit.xml", exports.junit(results))
    changed = changes.tonight(results)
    write_whole(folder.path / "summary.md", exports.summary(results, changed))
    write_whole(folder.path / "report.html", pages.report(results, cases, changed, executed, links, by_hand))


def _with_reports(archive: Path, runs: Iterable[str]) -> set[str]:
    return {name for name in runs if (archive / name / "report.html").exists()}


def index_path(archive: Path) -> Path:
    """An index.html of the user's own stays as it is."""
    usual, other = (archive / name for name in _INDEX_NAMES)
    if not os.path.lexists(usual):
        return usual
    is_ours = usual.is_file() and not usual.is_symlink() and pages.INDEX_TITLE.encode() in usual.read_bytes()[:1000]
    return usual if is_ours else other


def update_index(archive: Archive, folder: RunFolder, drawn: Map, damaged: Sequence[str]) -> None:
    for problem in damaged:
        print(f"Passed over {problem}", file=sys.stderr)
    archive.point_latest_at(folder, drawn)
    write_whole(index_path(archive.path), pages.index(drawn, _with_reports(archive.path, drawn.runs), damaged))
