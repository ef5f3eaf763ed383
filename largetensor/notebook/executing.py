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

from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder
from largetensor.catalog import selection
from largetensor.model import shipped_files
from largetensor.model.errors import BadParameters
from largetensor.model.parameters import Parameters
from largetensor.model.text import one_line
from largetensor.report import publishing, wording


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


def run(parameters: Parameters, resumed: RunFolder | None) -> int:
    known, planned = KnownFailures.of(parameters), [case.id for case in selection.select(parameters.only)]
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
            results = results.but(
                run=results.run.but(halted=one_line(f"a cell failed with {error.ename}: {error.evalue}"))
            )
        publishing.publish(archive, folder, results, notebook, known)
        publishing.update_index(archive, folder, parameters.keep)
    if results.run.is_small:
        print(wording.SMALL_RUN)
    if not results.run.finished and results.cases:
        print("The finished cases are kept. Go on with --resume.")
    print(f"{results.verdict}\nReport: {folder.path / 'report.html'}")
    return results.verdict.exit_code
