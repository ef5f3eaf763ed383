"""One run's folder: its results.json and its journal."""

from __future__ import annotations

import errno
import fcntl
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from largetensor.archive import first_release, second_release
from largetensor.model.errors import BadParameters
from largetensor.model.results import Result
from largetensor.model.runs import FORMAT, Results

#: Every file that a run's folder can hold.
FILES = {"journal.jsonl", "results.json", "local.json", "report.html", "report.ipynb", "junit.xml", "summary.md"}


class DamagedRun(BadParameters):
    pass


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadParameters(f"cannot write to {folder}: {error.strerror}") from None


@contextmanager
def using_temporary_files() -> Iterator[None]:
    """The error for a full disk comes with no path."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise BadParameters(f"cannot write to {tempfile.gettempdir()}: {error.strerror}; set TMPDIR") from None


def write_whole(path: Path, text: str, encoding: str = "utf-8") -> None:
    """A reader sees the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with writing_to(path.parent):
        if path.exists() and not path.is_file():  # a device or a pipe would be replaced, not written to
            raise BadParameters(f"cannot write to {path}: it is not a plain file")
        try:
            with draft.open("wb") as file:
                file.write(text.encode(encoding, errors="backslashreplace"))
                file.flush()
                os.fsync(file)  # or a power cut could leave the new name on an empty file
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


def _as_of_today(case: Any) -> Any:
    """A stored case of any release. What is no case at all is left for validation to refuse."""
    if not isinstance(case, dict) or "status" not in case:
        return case
    case = case if "attempts" in case else first_release.with_attempts(case)
    return case if "suspect" in case else second_release.with_symptoms(case)


class RunFolder:
    """The journal holds what has arrived since results.json was written, one result a line."""

    def __init__(self, path: Path) -> None:
        self.path, self._results, self._journal = path, path / "results.json", path / "journal.jsonl"

    def read(self) -> Results:
        try:
            stored = json.loads(self._results.read_bytes())
            if isinstance(stored, dict) and stored.get("format", FORMAT) != FORMAT:
                raise DamagedRun(f"{self.path.name} has format {stored['format']}, and this version reads {FORMAT}")
            if isinstance(stored, dict) and isinstance(stored.get("cases"), list):
                stored["cases"] = list(map(_as_of_today, stored["cases"]))
            results = Results.model_validate(stored)
        except OSError as error:
            raise DamagedRun(f"{self.path.name}: cannot read results.json: {error.strerror}") from None
        except DamagedRun:
            raise
        except (ValueError, RecursionError):
            raise DamagedRun(f"{self.path.name}: results.json is damaged") from None
        cases = {case.id: case for case in results.cases}
        for line in self._journal.read_bytes().splitlines() if self._journal.exists() else []:
            with suppress(ValueError, RecursionError):  # a line that a kill cut short: its case runs again
                case = Result.model_validate(_as_of_today(json.loads(line)))
                cases[case.id] = case
        return results.but(cases=list(cases.values()))

    def append(self, result: Result) -> None:
        with writing_to(self.path), self._journal.open("a", encoding="utf-8") as journal:
            journal.write(f"\n{result.model_dump_json()}")

    def write(self, results: Results) -> None:
        """One case a line, which keeps the file small and its diffs readable."""
        cases = ",\n".join(case.model_dump_json() for case in results.cases)
        header, grades = results.run.model_dump_json(), json.dumps(results.verdict.grades)
        write_whole(
            self._results, f'{{"format": {FORMAT},\n"grades": {grades},\n"run": {header},\n"cases": [\n{cases}\n]}}\n'
        )
        self._journal.unlink(missing_ok=True)

    def stamp(self) -> list[int]:
        """It changes whenever what `read` gives does."""
        files = [path.stat() for path in (self._results, self._journal) if path.exists()]
        return [number for file in files for number in (file.st_size, file.st_mtime_ns)]

    def digest(self) -> str:
        """Of what `read` reads. It takes longer than `stamp`, and stays the same when the folder is copied."""
        try:
            files = [path.read_bytes() for path in (self._results, self._journal) if path.exists()]
        except OSError as error:
            raise DamagedRun(f"{self.path.name}: cannot read its results: {error.strerror}") from None
        return hashlib.sha256(b"".join(files)).hexdigest()[:16]

    def holds_only_our_files(self) -> bool:
        """A kill may have left the draft of one."""
        files = self.path.iterdir()
        return all(re.sub(r"^\.(.+)\.\d+$", r"\1", file.name) in FILES and file.is_file() for file in files)

    def local(self) -> dict[str, Any] | None:
        """The parameters that are paths, which results.json leaves out. The first release did not keep them."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self.path / "local.json").read_bytes()))
        return None

    def keep_local(self, parameters: dict[str, Any]) -> None:
        write_whole(self.path / "local.json", json.dumps(parameters))

    @property
    def is_claimed(self) -> bool:
        with suppress(BadParameters), self.claimed():
            return False
        return True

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
