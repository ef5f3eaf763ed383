"""A one-case run into an archive of a year's full runs, and --status."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from largetensor.archive.folders import MAP, Archive
from largetensor.archive.run_folder import RunFolder
from largetensor.model.shipped_files import ROOT

_NIGHTS = 365


def a_year(archive: Path) -> None:
    """Each night is a link to the reference run, and the map is as reading each of them once would leave it."""
    shutil.copytree(ROOT / "reports/reference", archive / "reference")
    drawn = Archive(archive).survey()[0]
    night = drawn.runs["reference"]
    for age in range(1, _NIGHTS):
        started = night.started - timedelta(days=age)
        (folder := archive / f"{started:%Y%m%d-%H%M%S}").mkdir()
        os.link(archive / "reference/results.json", folder / "results.json")
        drawn.runs[folder.name] = night.but(id=folder.name, started=started, stamp=RunFolder(folder).stamp())
    (archive / MAP).write_text(drawn.model_dump_json())


def _measured(*arguments: str) -> str:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, ROOT / "run_report.py", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{time.perf_counter() - started:.1f} s; its largest process took {usage.ru_maxrss / 1024:.0f} MiB"


def main() -> None:
    with tempfile.TemporaryDirectory() as archive:
        print(f"\n--status of every operator, from the shipped reference: {_measured('--status', '--out', archive)}")
        # In a process of its own, as a child's peak would count the memory of the parent that it was forked from.
        filling = f"from benchmarks import archive; archive.a_year(archive.Path({archive!r}))"
        subprocess.run([sys.executable, "-c", filling], cwd=ROOT, check=True)
        # At the smallest size, as the system's peak counts an aliased tile once for each mapping.
        one_case = ("--params", "smoke", "--only", "nd.sum/square", "--out", archive)
        print(f"One small case into {_NIGHTS} full runs: {_measured(*one_case)}")
