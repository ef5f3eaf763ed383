"""The folder of runs: making and finding them, the `latest` link, and pruning."""

from __future__ import annotations

import itertools
import os
import re
import shutil
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from largetensor.archive.run_folder import FILES, DamagedRun, RunFolder
from largetensor.model.errors import BadParameters
from largetensor.model.runs import Header, Results

_RUN_ID = re.compile(r"\d{8}-\d{6}(-\d+)?")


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
