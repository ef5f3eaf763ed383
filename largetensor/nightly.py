"""One whole run: papermill executes the notebook, and the results are rendered and archived."""

from __future__ import annotations

import logging
import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

from largetensor import selection, shipped_files
from largetensor.archive import Archive, RunFolder, write_whole
from largetensor.known import KnownFailures
from largetensor.parameters import Parameters
from largetensor.report import changes, exports, pages, wording
from largetensor.results import Results
from largetensor.running.diagnosis import tidy
from largetensor.yaml_files import BadParameters


def _execute(parameters: Parameters, folder: RunFolder) -> NotebookNode | None:
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # it would print every line of progress a second time
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    executed = folder.path / "report.ipynb"
    # However it ends, the verdict comes from the journal.
    ended_early = suppress(papermill.PapermillExecutionError, DeadKernelError, KeyboardInterrupt)
    with tempfile.TemporaryDirectory() as sockets, ended_early:
        papermill.execute_notebook(
            shipped_files.NOTEBOOK,
            executed,
            parameters.model_dump() | {"resume": str(folder.path.resolve())},
            kernel_name="python3",
            progress_bar=False,
            stderr_file=sys.stderr,
            request_save_on_cell_execute=False,
            autosave_cell_every=0,
            shutdown_kernel="immediate",
            config=Config({"KernelManager": {"transport": "ipc", "ip": f"{sockets}/kernel"}}),
        )
    return nbformat.read(executed, nbformat.NO_CONVERT) if executed.exists() else None


def _broken_cell(notebook: NotebookNode | None) -> NotebookNode | None:
    """The first error that is not a section's closing assert."""
    cells = [cell for cell in (notebook.cells if notebook else []) if "verdict" not in cell.metadata.get("tags", [])]
    return next((out for cell in cells for out in cell.get("outputs", []) if out.output_type == "error"), None)


def _publish(
    archive: Archive, folder: RunFolder, results: Results, notebook: NotebookNode | None, known: KnownFailures
) -> None:
    folder.write(results)
    base = changes.baseline(results, [earlier for _, earlier in archive.runs()[0]])
    write_whole(folder.path / "junit.xml", exports.junit(results))
    write_whole(folder.path / "summary.md", exports.summary(results, base))
    write_whole(folder.path / "report.html", pages.report(results, notebook, base, known))


def _update_index(archive: Archive, folder: RunFolder, keep: int | None) -> None:
    if keep:
        archive.prune(keep, folder)
    runs, damaged = archive.runs()
    for problem in damaged:
        print(f"Passed over {problem}", file=sys.stderr)
    archive.point_latest_at(folder)
    write_whole(archive.path / "index.html", pages.index(runs, damaged))


def run(parameters: Parameters, resumed: RunFolder | None) -> int:
    known, planned = parameters.read_known_failures(), [case.id for case in selection.select(parameters.only)]
    archive = Archive(resumed.path.parent if resumed else parameters.folder)
    folder = resumed or archive.create(parameters.stored(), planned)
    with folder.claimed():
        notebook = _execute(parameters, folder)
        error, results = _broken_cell(notebook), folder.read()
        if error and error.ename == BadParameters.__name__:
            if not resumed and not results.cases:
                shutil.rmtree(folder.path)
            raise BadParameters(error.evalue)
        if error and not results.run.halted and error.ename != "KeyboardInterrupt":
            results = results.but(run=results.run.but(halted=tidy(f"a cell failed with {error.ename}: {error.evalue}")))
        _publish(archive, folder, results, notebook, known)
        _update_index(archive, folder, parameters.keep)
    if results.run.is_small:
        print(wording.SMALL_RUN)
    if not results.run.finished and results.cases:
        print("The finished cases are kept. Go on with --resume.")
    print(f"{results.verdict}\nReport: {folder.path / 'report.html'}")
    return results.verdict.exit_code
