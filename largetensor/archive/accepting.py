"""Writing a run's failures into a known-failure file, and taking out the entries that the run has disproved."""

from __future__ import annotations

import re
import tempfile
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from largetensor.archive.known import ANY_SIZE, ANY_VERSION, RARE, KnownFailure, KnownFailures, without_numbers
from largetensor.archive.run_folder import write_whole, writing_to
from largetensor.archive.yaml_text import OneLine, YamlText, child
from largetensor.model.attempts import Checked, Kind
from largetensor.model.errors import BadParameters
from largetensor.model.results import MODEL_FAMILY, Result
from largetensor.model.runs import Results
from largetensor.model.scale import CONTROL
from largetensor.model.sizes import as_typed

_NEW_FILE = "# Failures of this build that do not turn a run red. `--accept` adds and drops entries.\nformat: 1\n"
Entry = dict[str, Any]


def first_words(message: str) -> str:
    return textwrap.shorten(re.sub(r'^File ".*?", line \d+ ', "", message), 80, placeholder="")


def _in_one_line(call: str) -> str:
    """The last line of its code, and its inputs."""
    inputs = [line.removeprefix("# ") for line in call.splitlines() if line.startswith("# ")]
    code = [line.strip().removeprefix("out = ") for line in call.splitlines() if not line.startswith("# ")]
    return "; ".join([*code[-1:], *inputs])[:240]


def entry_for(result: Result, version: str, cause: str | None = None) -> Entry:
    """It covers this failure, and the same one under another seed."""
    failure, seen = result.failure, result.evidence
    assert failure
    size = seen.extent or seen.elements
    entry: Entry = {"case": result.id, "dtype": seen.dtype, "mxnet": version, "kinds": (failure.kind.value,)}
    entry["from_size"] = ANY_SIZE if result.control == "fail" and size < CONTROL // 8 else as_typed(size)
    if seen.checked is Checked.STATISTICAL and 0 < (failure.count or 0) <= seen.elements / RARE:
        entry["by_chance"] = True
    elif failure.index is not None and failure.elements is not None:
        if seen.checked is not Checked.WINDOWS:  # its true start may lie between two of them
            entry["wrong_from"] = OneLine({as_typed(seen.elements): failure.index})
    elif failure.kind not in (Kind.CRASH, Kind.TIMEOUT):
        entry["says"] = first_words(failure.message)
    told = {"cause": cause, "call": _in_one_line(seen.call or ""), "happens": failure.message[:200]}
    return entry | {key: text for key, text in told.items() if text}


def grouped(entries: Iterable[Entry]) -> list[Entry]:
    """One entry for the cases of an operator that fail alike. The first of them gives the call and what happens."""
    groups = defaultdict(list)
    for entry in entries:
        alike = (entry["mxnet"], entry["kinds"], entry.get("cause"), without_numbers(entry.get("says", "")))
        groups[entry["case"].partition("/")[0], alike].append(entry)
    joined = []
    for first, *others in groups.values():
        if not others:
            joined.append(first)
            continue
        shared = {
            key: value
            for key, value in first.items()
            if key in ("call", "happens", "says") or all(other.get(key) == value for other in others)
        }
        own = {
            entry["case"]: OneLine({key: value for key, value in entry.items() if key not in (*shared, "case")})
            for entry in (first, *others)
        }
        joined.append(shared | {"cases": own if any(own.values()) else list(own)})
    return joined


def _without(text: str, known: KnownFailures, is_gone: Callable[[KnownFailure], bool]) -> str:
    """The file's entries stand in the order of `known.failures`, where each of their cases has a place."""
    editor, flat = YamlText(text), iter(known.failures)
    failures = child(editor.root, "failures")
    for entry in failures.value if isinstance(failures, yaml.SequenceNode) else []:
        assert failures
        cases = child(entry, "cases")
        items = cases.value if cases else [entry]
        gone = [item for item in items if is_gone(next(flat))]
        if gone and len(gone) == len(items):
            editor.remove(failures, entry)
        elif cases:
            for item in gone:
                editor.remove(cases, item)
    return editor.edited()


def _with(text: str, key: str, items: list | dict) -> str:
    if not items:
        return text
    (editor := YamlText(text)).extend(key, items)
    return editor.edited()


def _as_read(text: str, encoding: str) -> KnownFailures:
    with tempfile.NamedTemporaryFile() as draft:
        Path(draft.name).write_bytes(text.encode(encoding))
        return KnownFailures.read(Path(draft.name))


def rewrite(
    path: Path,
    added: Sequence[Entry],
    is_gone: Callable[[KnownFailure], bool] = lambda entry: False,
    processors: Sequence[Entry] = (),
) -> None:
    """The file is replaced only if the new text reads as what was meant."""
    known = KnownFailures.read(path) if path.exists() else KnownFailures()
    stored = path.read_bytes() if path.exists() else _NEW_FILE.encode()
    encoding, causes = yaml.reader.Reader(stored).encoding or "utf-8", KnownFailures.shipped().causes
    needed = dict.fromkeys(entry["cause"] for entry in [*added, *processors] if entry.get("cause"))
    meant = [entry.case for entry in known.failures if not is_gone(entry)] + [entry["case"] for entry in added]
    try:
        text = _without(stored.decode(encoding), known, is_gone)
        text = _with(text, "causes", {key: causes[key].model_dump() for key in needed if key not in known.causes})
        text = _with(_with(text, "processors", list(processors)), "failures", grouped(added))
        is_right = sorted(entry.case for entry in _as_read(text, encoding).failures) == sorted(meant)
    except (yaml.YAMLError, BadParameters, StopIteration):
        is_right = False
    if not is_right:
        raise BadParameters(f"{path} is left as it is: it cannot be edited safely. Write its anchors and aliases out")
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path.resolve(), text, encoding)


@dataclass(frozen=True)
class Accepted:
    added: list[str]
    dropped: list[str]
    #: Cases whose check is at fault. No file can excuse those.
    refused: list[str]


def accept(results: Results, path: Path) -> Accepted:
    """The entries are for any version, so that they outlive the build's next commit and its next number."""
    run, shipped = results.run, KnownFailures.shipped()
    known = KnownFailures.read(path) if path.exists() else KnownFailures()
    cases = {case.id: case for case in results.cases if case.family != MODEL_FAMILY}
    added, refused, processors = [], [], {}
    for case in cases.values():
        if not case.failure or known.covering(case, run):
            continue
        if case.failure.ours:
            refused.append(case.id)
        elif fault := next((each for each in shipped.processors if each.covers(case, run)), None):
            processors[case.id] = fault.model_dump(mode="json", exclude_defaults=True) | {"mxnet": ANY_VERSION}
        else:
            like = shipped.like(case)
            entry = entry_for(case, ANY_VERSION, like.cause if like else None)
            if like and like.undefined:  # another night may show it in any of these ways
                entry = {key: value for key, value in entry.items() if key not in ("says", "wrong_from")}
                entry |= {"kinds": tuple(kind.value for kind in like.kinds), "undefined": True}
            added.append(entry)

    def is_fixed(entry: KnownFailure) -> bool:
        return entry.is_for(run.version) and entry.case in cases and entry.is_disproved_by(cases[entry.case])

    dropped = [entry.case for entry in known.failures if is_fixed(entry)]
    if added or dropped or processors or not path.exists():
        rewrite(path, added, is_fixed, list({each["processor"]: each for each in processors.values()}.values()))
    return Accepted([*(entry["case"] for entry in added), *processors], dropped, refused)
