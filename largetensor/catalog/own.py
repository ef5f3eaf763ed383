"""A user's own cases: those of one record, and those that files of checks declare."""

from __future__ import annotations

import hashlib
import tokenize
import traceback
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from largetensor.cases import inline
from largetensor.cases.inline import AnyCase
from largetensor.cases.problem import Problem
from largetensor.cases.records import Case, Record
from largetensor.cases.scripts import Script
from largetensor.catalog import cases_of
from largetensor.model.errors import BadParameters
from largetensor.model.results import OWN_FAMILY
from largetensor.model.scale import TINY, Scale
from largetensor.model.text import one_line
from largetensor.oracle.expectations import Equals


def _try_the_reference(case: Case) -> None:
    try:
        expected = Problem(case, Scale.of(TINY), case.dtypes[0], 0).forward
    except Exception as error:
        said = one_line(f"{type(error).__name__}: {error}")
        raise BadParameters(f"the reference of {case.op} cannot be used: {said}") from None
    if any(isinstance(each, Equals) and np.isnan(each.values.core).any() for each in expected):
        raise BadParameters(
            f"the reference of {case.op} gives NaN for some inputs: give a range in which it is defined, "
            "such as Between(2, 6). The default is Between(-1, 1)"
        )


def cases_of_record(record: Record, scripts: tuple[Script, ...] = ()) -> list[Case]:
    cases = [replace(case, id=f"{case.id}/own", scripts=scripts) for case in cases_of([record], OWN_FAMILY)]
    if not cases[0].asks_the_library:
        _try_the_reference(cases[0])
    return cases


def _digest_of_its_libraries(text: str) -> str:
    loaded = sorted(Path(each.path) for each in psutil.Process().memory_maps())
    named = (path for path in loaded if ".so" in path.suffixes and path.name in text and path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in named)).hexdigest()


def _declared_by(name: str) -> list[AnyCase]:
    path = Path(name).expanduser().resolve()
    try:
        with tokenize.open(path) as file:
            script = Script(str(path), file.read())
    except OSError as error:
        raise BadParameters(f"cannot read {name}: {error.strerror}") from None
    except (SyntaxError, ValueError):
        raise BadParameters(f"{name} is not Python text") from None
    inline.DECLARED.clear()
    try:
        records = script.execute().get("OPERATORS", [])
    except (Exception, SystemExit) as error:
        lines = [
            line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(path)
        ]
        said = error if isinstance(error, BadParameters) else f"{type(error).__name__}: {error}"
        raise BadParameters(f"{name}{f', line {lines[-1]}' if lines else ''}: {one_line(str(said))}") from None
    if not (isinstance(records, list | tuple) and all(isinstance(record, Record) for record in records)):
        raise BadParameters(f"{name}: OPERATORS must be a list of records, such as [elementwise(...)]")
    cases: list[AnyCase] = [*inline.DECLARED, *(case for record in records for case in cases_of_record(record))]
    if not cases:
        raise BadParameters(f"{name} declares nothing: it needs a @largetensor.check function, or a list OPERATORS")
    script = replace(script, digest=_digest_of_its_libraries(script.text))
    return [replace(case, scripts=(script,)) for case in cases]


def declared_in(files: Sequence[str]) -> list[AnyCase]:
    """This runs each file, once however it is spelt."""
    distinct = {Path(name).expanduser().resolve(): name for name in files}
    return [case for name in distinct.values() for case in _declared_by(name)]
