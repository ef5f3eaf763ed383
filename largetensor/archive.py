"""The folder of runs: each run's journal and results.json, the `latest` link, and pruning."""

from __future__ import annotations

import fcntl
import itertools
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from largetensor.results import FORMAT, Header, Result, Results
from largetensor.yaml_files import BadParameters

_RUN_ID = re.compile(r"\d{8}-\d{6}(-\d+)?")
#: Every file that a run's folder can hold.
FILES = {"journal.jsonl", "results.json", "report.html", "report.ipynb", "junit.xml", "summary.md"}


class DamagedRun(BadParameters):
    pass


def write_whole(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_text(text, "utf-8")
    draft.replace(path)


class RunFolder:
    """The journal holds what has arrived since results.json was written, one record a line."""

    def __init__(self, path: Path) -> None:
        self.path, self._results, self._journal = path, path / "results.json", path / "journal.jsonl"

    def read(self) -> Results:
        try:
            stored = json.loads(self._results.read_bytes())
            if isinstance(stored, dict) and stored.get("format", FORMAT) != FORMAT:
                raise DamagedRun(f"{self.path.name} has format {stored['format']}, and this version reads {FORMAT}")
            results = Results.model_validate(stored)
        except OSError as error:
            raise DamagedRun(f"{self.path.name}: cannot read results.json: {error.strerror}") from None
        except DamagedRun:
            raise
        except ValueError:
            raise DamagedRun(f"{self.path.name}: results.json is damaged") from None
        cases = {case.id: case for case in results.cases}
        for line in self._journal.read_bytes().splitlines() if self._journal.exists() else []:
            with suppress(ValidationError):  # a line that a kill cut short: its case runs again
                case = Result.model_validate_json(line)
                cases[case.id] = case
        return results.but(cases=list(cases.values()))

    def append(self, result: Result) -> None:
        with self._journal.open("a", encoding="utf-8") as journal:
            journal.write(f"\n{result.model_dump_json()}")

    def write(self, results: Results) -> None:
        """One case a line, which keeps the file small and its diffs readable."""
        cases = ",\n".join(case.model_dump_json() for case in results.cases)
        header = results.run.model_dump_json()
        write_whole(self._results, f'{{"format": {FORMAT},\n"run": {header},\n"cases": [\n{cases}\n]}}\n')
        self._journal.unlink(missing_ok=True)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Refuse to work on a run that another process is working on."""
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BadParameters(f"the run {self.path.name} is still going") from None
            yield
        finally:
            os.close(descriptor)


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self, parameters: dict[str, Any], planned: list[str]) -> RunFolder:
        started = datetime.now(timezone.utc)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            for number in itertools.count(1):
                name = f"{started:%Y%m%d-%H%M%S}" + (f"-{number}" if number > 1 else "")
                with suppress(FileExistsError):
                    (self.path / name).mkdir()
                    break
        except OSError as error:
            raise BadParameters(f"cannot write to {self.path}: {error.strerror}") from None
        folder = RunFolder(self.path / name)
        folder.write(Results(run=Header(id=name, started=started, parameters=parameters, planned=planned), cases=[]))
        return folder

    def folders(self) -> list[RunFolder]:
        paths = sorted(self.path.iterdir()) if self.path.is_dir() else []
        candidates = (path for path in paths if path.is_dir() and not path.is_symlink())
        return [RunFolder(p) for p in candidates if _RUN_ID.fullmatch(p.name) or (p / "results.json").exists()]

    def runs(self) -> tuple[list[tuple[RunFolder, Results]], list[str]]:
        """The runs that can be read, oldest first, and what is wrong with the others."""
        sound, damaged = [], []
        for folder in self.folders():
            try:
                sound.append((folder, folder.read()))
            except DamagedRun as error:
                damaged.append(str(error))
        return sorted(sound, key=lambda run: run[1].run.started), damaged

    def find(self, name: str) -> RunFolder:
        """A run by its name in the archive, by its folder, or by its results.json."""
        for path in (self.path / name, Path(name).expanduser()):
            if path.is_dir() or (path.name == "results.json" and path.exists()):
                return RunFolder((path if path.is_dir() else path.parent).resolve())
        raise BadParameters(f"there is no run {name!r} in {self.path}")

    def newest(self) -> RunFolder:
        if not (runs := self.runs()[0]):
            raise BadParameters(f"there is no run to resume in {self.path}")
        return runs[-1][0]

    def point_latest_at(self, folder: RunFolder) -> None:
        link, draft = self.path / "latest", self.path / f".latest.{os.getpid()}"
        if link.is_dir() and not link.is_symlink():
            # Copying an archive, as CI artifacts do, turns the link into a second copy of a run.
            if not {file.name for file in link.iterdir()} <= FILES:
                return
            shutil.rmtree(link)
        draft.symlink_to(folder.path.name)
        draft.replace(link)

    def prune(self, keep: int, current: RunFolder) -> None:
        """Remove all but the newest `keep` runs. A folder that was renamed, added to or is in use stays."""
        ours = [folder for folder, results in self.runs()[0] if results.run.id == folder.path.name]
        for folder in [folder for folder in ours if _RUN_ID.fullmatch(folder.path.name)][:-keep]:
            if folder.path.name != current.path.name and {file.name for file in folder.path.iterdir()} <= FILES:
                with suppress(BadParameters), folder.claimed():
                    shutil.rmtree(folder.path)
