"""One whole run: papermill executes the notebook, and the results are rendered and archived."""

from __future__ import annotations

import logging
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from traitlets import default
from traitlets.config import Config

from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder, using_temporary_files, write_whole, writing_to
from largetensor.cases.inline import AnyCase
from largetensor.catalog import selection
from largetensor.control import resuming
from largetensor.model import libraries
from largetensor.model.errors import BadParameters
from largetensor.model.parameters import Parameters
from largetensor.model.sizes import GIB
from largetensor.model.text import one_line
from largetensor.notebook import progress, redacting, sharing
from largetensor.report import essay, wording
from largetensor.worker import launch

_BUSY_HOST_SECONDS = 600
_EXECUTED = "report.ipynb"


class _OwnKernel(AsyncKernelManager):
    """With no folders to look in, `python3` is this very interpreter, whatever kernels the user has installed."""

    @default("kernel_spec_manager")
    def _without_installed_kernels(self) -> KernelSpecManager:
        return KernelSpecManager(kernel_dirs=[])


@contextmanager
def _signals_go_to(handler: Any) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


@contextmanager
def _scratch() -> Iterator[Path]:
    """A private folder, by a short name: a socket's path may have 107 characters, and TMPDIR alone can be longer."""
    with using_temporary_files(), tempfile.TemporaryDirectory() as folder:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            yield Path(f"/proc/{os.getpid()}/fd/{descriptor}")
        finally:
            os.close(descriptor)


def stored_notebook(folder: Path) -> NotebookNode | None:
    with suppress(FileNotFoundError, ValueError):
        return nbformat.read(folder / _EXECUTED, nbformat.NO_CONVERT)
    return None


def _execute(parameters: Parameters, folder: RunFolder) -> NotebookNode | None:
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # it would print every line of progress a second time
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    os.environ.pop("PYTHONOPTIMIZE", None)  # the kernel would drop every assert
    with writing_to(folder.path):
        (folder.path / _EXECUTED).write_bytes(b"")  # refuse at once a folder that cannot be written to
        (folder.path / _EXECUTED).unlink()  # an earlier sitting's cells must not pass for this one's
    # However it ends, the verdict comes from the journal.
    ended_early = suppress(papermill.PapermillExecutionError, DeadKernelError, CellTimeoutError, KeyboardInterrupt)
    with _scratch() as scratch:
        with ended_early, _signals_go_to(signal.default_int_handler):
            papermill.execute_notebook(
                libraries.current().notebook,
                scratch / _EXECUTED,
                parameters.model_dump() | {"resume": str(folder.path.resolve())},
                kernel_name="python3",
                kernel_manager_class=_OwnKernel,
                progress_bar=False,
                stdout_file=sys.stderr,
                request_save_on_cell_execute=False,
                autosave_cell_every=0,
                shutdown_kernel="immediate",
                iopub_timeout=_BUSY_HOST_SECONDS,
                start_timeout=_BUSY_HOST_SECONDS,
                config=Config({"KernelManager": {"transport": "ipc", "ip": f"{scratch}/kernel"}}),
            )
        return stored_notebook(scratch)


def _broken_cell(notebook: NotebookNode | None) -> NotebookNode | None:
    """The first error that is not a section's closing assert."""
    return next((error for cell in (notebook.cells if notebook else []) for error in essay.errors_of(cell)), None)


def run(parameters: Parameters, cases: dict[str, AnyCase], resumed: RunFolder | None) -> int:
    known, planned = KnownFailures.of(parameters), [case.id for case in selection.select(parameters.only, cases)]
    archive = Archive(resumed.path.parent if resumed else parameters.folder)
    folder = resumed or resuming.begin(archive, parameters, planned)
    # A signal ends the notebook. After that it is ignored, as the report takes only seconds more.
    with folder.claimed(), _signals_go_to(lambda *_: None):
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
        if notebook:
            redacting.remove_paths(notebook, parameters, folder.path)
            write_whole(folder.path / _EXECUTED, nbformat.writes(notebook))
        sharing.share(folder, results, cases, known, notebook, parameters.keep)
    if results.run.is_small:
        print(wording.SMALL_RUN)
    if limit := launch.address_limit():
        print(f"`ulimit -v` allows {limit / GIB:.0f} GiB of addresses. A case that maps more is short of memory.")
    if not results.run.finished and results.cases:
        print("The finished cases are kept. Go on with --resume.")
    if suspects := progress.suspects(results.cases):
        print(suspects)
    if hint := wording.advice(results):
        print(hint)
    print(f"{results.verdict}\nReport: {folder.path / 'report.html'}")
    return results.verdict.exit_code
