"""The folder of runs: making and finding them, keeping the map up to date, the `latest` link, and pruning.

Nothing is replaced or removed here unless it shows that this program wrote it.
"""

from __future__ import annotations

import fcntl
import filecmp
import itertools
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from largetensor.archive.map import Map
from largetensor.archive.run_folder import DamagedRun, RunFolder, write_whole, writing_to
from largetensor.model import libraries
from largetensor.model.errors import BadParameters
from largetensor.model.runs import Header, Results

_RUN_ID = re.compile(r"\d{8}-\d{6}(-\d+)?")
MAP = "largetensor-map.json"


def require_our_library(name: str, place: Path) -> None:
    if name != (ours := libraries.current()).name:
        raise BadParameters(
            f"{place} holds evidence of {name}, and an archive is of one library: "
            f"give --library {name}, or for {ours.name} another --out"
        )


def _take_in(folder: RunFolder, drawn: Map) -> None:
    """A run that was only copied or renamed keeps the coverage of its own day.

    One without a digest was put on the map by an earlier release, and is read once more for its suspects.
    """
    name, stamp = folder.path.name, folder.stamp()
    if (seen := drawn.runs.get(name)) and seen.digest and seen.stamp == stamp:
        return
    digest = folder.digest()
    if seen and seen.digest == digest:
        drawn.runs[name] = seen.but(stamp=stamp)
        return
    results = folder.read()
    require_our_library(results.run.library_name, folder.path)
    # Without a digest, the sizes of the files must tell whether a run is unchanged.
    alike = (run for run in drawn.runs.values() if run.id == results.run.id and run.stamp[::2] == stamp[::2])
    twin = next((run for run in alike if run.digest in ("", digest)), None)
    if twin and twin is seen:
        drawn.add_suspects(name, results)
    else:
        drawn.add(name, stamp, results)
    coverage = (twin or drawn.runs[name]).coverage
    drawn.runs[name] = drawn.runs[name].but(stamp=stamp, digest=digest, coverage=coverage)


def _empty_map() -> Map:
    return Map(library_name=libraries.current().name)


def _is_copy(file: Path, folder: Path) -> bool:
    return (folder / file.name).is_file() and filecmp.cmp(file, folder / file.name, shallow=False)


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self, parameters: dict[str, Any], planned: list[str], local: dict[str, Any] | None = None) -> RunFolder:
        started = datetime.now(timezone.utc)
        self.survey()  # which refuses the archive of another library
        with writing_to(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            for number in itertools.count(1):
                name = f"{started:%Y%m%d-%H%M%S}" + (f"-{number}" if number > 1 else "")
                with suppress(FileExistsError):
                    (self.path / name).mkdir()
                    break
        folder = RunFolder(self.path / name)
        try:
            folder.keep_local(local or {})
            folder.write(
                Results(run=Header(id=name, started=started, parameters=parameters, planned=planned), cases=[])
            )
        except BadParameters:
            shutil.rmtree(folder.path)
            raise
        return folder

    def folders(self) -> list[RunFolder]:
        """Renamed runs, and then the others from the oldest on."""
        # In a checkout, every library's reference run lies in the default archive.
        others = [library.reference.name for library in libraries.every() if library is not libraries.current()]
        paths = [path for path in self.path.iterdir() if path.is_dir()] if self.path.is_dir() else []
        paths = [path for path in paths if not path.is_symlink() and path.name not in ("latest", *others)]
        renamed = [path for path in paths if not _RUN_ID.fullmatch(path.name) and (path / "results.json").exists()]
        return [*map(RunFolder, sorted(renamed) + sorted(path for path in paths if _RUN_ID.fullmatch(path.name)))]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """For the files that all runs share."""
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

    def _stored_map(self) -> tuple[Map, str | None]:
        try:
            return Map.model_validate_json((self.path / MAP).read_bytes()), None
        except FileNotFoundError:
            return _empty_map(), None
        except (OSError, ValueError):
            why = "it cannot be read, so only the runs that are still here count, and none is pruned; move it away"
            return _empty_map(), f"{MAP}: {why}"

    def survey(self) -> tuple[Map, list[str]]:
        """The map with every run in it, and what could not be read. Only a run that has changed is read."""
        if not self.path.is_dir():
            return _empty_map(), []
        with self.locked():
            drawn, unreadable = self._stored_map()
            require_our_library(drawn.library_name, self.path)
            before, sound, damaged = dict(drawn.runs), set(), []
            for folder in self.folders():
                try:
                    _take_in(folder, drawn)
                    sound.add(folder.path.name)
                except DamagedRun as error:
                    damaged.append(str(error))
            for name in drawn.runs.keys() - sound:
                del drawn.runs[name]
            if not unreadable and drawn.runs != before:
                with suppress(BadParameters):  # an archive that cannot be written to can still be asked
                    write_whole(self.path / MAP, drawn.model_dump_json())
        return drawn, [*damaged, *filter(None, [unreadable])]

    def find(self, name: str) -> RunFolder:
        """A run by its name in the archive, by its folder, or by its results.json."""
        for path in (self.path / name, Path(name).expanduser()):
            if path.is_dir() or (path.name == "results.json" and path.exists()):
                return RunFolder((path if path.is_dir() else path.parent).resolve())
        raise BadParameters(f"there is no run {name!r} in {self.path}")

    def newest(self) -> RunFolder:
        """If that may be one which cannot be read, it is that one: an older run must not be taken in its place."""
        runs = self.survey()[0].runs

        def started(folder: RunFolder) -> datetime:
            if (name := folder.path.name) in runs:
                return runs[name].started
            with suppress(ValueError):
                return datetime.strptime(f"{name[:15]}.999999Z", "%Y%m%d-%H%M%S.%f%z")
            return datetime.fromtimestamp(folder.path.stat().st_mtime, timezone.utc)

        if not (folders := self.folders()):
            raise BadParameters(f"there is no run in {self.path}")
        return max(folders, key=started)

    def _is_our_latest(self, link: Path, drawn: Map) -> bool:
        if link.is_symlink():
            return bool(_RUN_ID.fullmatch(target := os.readlink(link))) or target in drawn.runs
        if not link.is_dir():
            return not link.exists()
        # Copying an archive, as CI artifacts do, turns the link into a second copy of a run.
        twins = (self.path / name for name in reversed(drawn.runs))
        files = list(link.iterdir())
        return (link / "results.json") in files and any(all(_is_copy(file, twin) for file in files) for twin in twins)

    def point_latest_at(self, folder: RunFolder, drawn: Map) -> None:
        """Unless it points at a newer run, or is something of the user's."""
        link, draft, name = self.path / "latest", self.path / f".latest.{os.getpid()}", folder.path.name
        with self.locked(), writing_to(self.path):
            if name not in drawn.runs or not self._is_our_latest(link, drawn):
                return
            if link.is_symlink() and link.exists():
                now = drawn.runs.get(os.readlink(link))
                # One that the map lacks is damaged, or has started since.
                if now.started > drawn.runs[name].started if now else os.readlink(link) > drawn.runs[name].id:
                    return
            elif link.is_dir():
                shutil.rmtree(link)
            draft.symlink_to(name)
            draft.replace(link)

    def prune(self, keep: int, current: RunFolder) -> None:
        """Remove all but the newest `keep` runs. A folder that was renamed, added to or is in use stays.

        So does a run that the map on disk lacks, because the map is damaged or could not be written.
        """
        ours = [name for name, run in self.survey()[0].in_order() if run.id == name and _RUN_ID.fullmatch(name)]
        older = [name for name in ours[:-keep] if name != current.path.name]
        saved = self._stored_map()[0].runs if older else {}
        for name in saved.keys() & older:
            with suppress(BadParameters, FileNotFoundError), (folder := RunFolder(self.path / name)).claimed():
                if folder.stamp() == saved[name].stamp and folder.holds_only_our_files():
                    shutil.rmtree(folder.path)
