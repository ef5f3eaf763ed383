"""Writing a run's failures into a known-failure file, and taking out the entries that the run has disproved."""

from __future__ import annotations

import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAMLError

from largetensor import rules
from largetensor.archive.known import ANY_VERSION, KnownFailure, KnownFailures, first_words, keys_for  # noqa: F401
from largetensor.archive.matching import without_numbers
from largetensor.archive.run_folder import using_temporary_files, write_whole, writing_to
from largetensor.archive.yaml_text import edited, written
from largetensor.model import libraries
from largetensor.model.errors import BadParameters, validated
from largetensor.model.results import MODEL_FAMILY, Result
from largetensor.model.runs import Header, Results
from largetensor.model.yaml_files import encoding_of

_NEW_FILE = """\
# Failures of this build that do not turn a run red. `--accept` adds and drops entries.
format: 1
extends: shipped
"""
Entry = dict[str, Any]


def _in_one_line(call: str) -> str:
    """The last line of its code, and its inputs."""
    inputs = [line.removeprefix("# ") for line in call.splitlines() if line.startswith("# ")]
    code = [line.strip().removeprefix("out = ") for line in call.splitlines() if not line.startswith("# ")]
    return "; ".join([*code[-1:], *inputs])[:240]


def entry_for(result: Result, version: str, cause: str | None = None) -> Entry:
    """It covers this failure, and the same one under another seed, but not a worse one."""
    assert result.failure
    told = {"cause": cause, "call": _in_one_line(result.evidence.call or ""), "happens": result.failure.message[:200]}
    named = {"case": result.id, libraries.current().name: version}
    return named | keys_for(result) | {key: text for key, text in told.items() if text}


def grouped(entries: Iterable[Entry]) -> list[Entry]:
    """One entry for the cases of an operator that fail alike. The first of them gives the call and what happens."""
    groups = defaultdict(list)
    for entry in entries:
        version = entry[libraries.current().name]
        alike = (version, *entry["kinds"], entry.get("cause"), without_numbers(entry.get("says", "")))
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
            entry["case"]: {key: value for key, value in entry.items() if key not in (*shared, "case")}
            for entry in (first, *others)
        }
        joined.append(shared | {"cases": own if any(own.values()) else list(own)})
    return joined


def _drop(entries: list, known: KnownFailures, is_gone: Callable[[KnownFailure], bool]) -> None:
    """The file's entries stand in the order of `known.failures`, where each of their cases has a place."""
    flat, listed = iter(known.failures), [entry.get("cases", [entry.get("case")]) for entry in entries]
    gone = [{case for case in dict.fromkeys(cases) if is_gone(next(flat))} for cases in listed]
    # Through an anchor, one list of cases can belong to several entries. Each then gets a list of its own.
    shared = {identity for identity, count in Counter(map(id, listed)).items() if count > 1}
    for place, cases in reversed(list(enumerate(listed))):
        if gone[place] and gone[place] == set(cases):
            del entries[place]
            continue
        if id(cases) in shared and any(gone[other] for other, each in enumerate(listed) if each is cases):
            entries[place]["cases"] = cases = written(cases, 1)
        for key, case in reversed(list(enumerate(cases))):
            if case in gone[place]:
                del cases[key if isinstance(cases, list) else case]


def _add(document: dict, key: str, items: list | dict) -> None:
    if not items:
        return
    nodes = written(items, 2)
    for node in nodes if isinstance(nodes, list) else []:
        if "cases" in node:
            node["cases"].fa.set_block_style()
    if not document.get(key):
        document[key] = nodes
    elif isinstance(nodes, list):
        document[key].extend(nodes)
    else:
        document[key].update(nodes)


def _as_read(text: str) -> KnownFailures:
    with using_temporary_files(), tempfile.NamedTemporaryFile() as draft:
        Path(draft.name).write_bytes(text.encode())
        return KnownFailures.read(Path(draft.name))


def _meaning(known: KnownFailures, failures: Iterable[KnownFailure]) -> Counter[str]:
    """Every key of every entry, but for a tab in a sentence."""
    entries = [*known.causes.values(), *known.processors, *failures]
    return Counter([*known.fixed, *(entry.model_dump_json().replace("\\t", " ") for entry in entries)])


def rewrite(
    path: Path,
    added: Sequence[Entry],
    is_gone: Callable[[KnownFailure], bool] = lambda entry: False,
    processors: Sequence[Entry] = (),
    fixed: Sequence[str] = (),
) -> None:
    """The file is replaced only if the new text reads as what was meant."""
    known = KnownFailures.read(path) if path.exists() else KnownFailures()
    stored, shipped = path.read_bytes() if path.exists() else _NEW_FILE.encode(), KnownFailures.shipped().causes
    named = (entry.get("cause", "") for entry in [*added, *processors])
    causes = {key: shipped[key].model_dump() for key in named if key in shipped and key not in known.causes}
    additions: dict[str, Any] = {
        "fixed": list(fixed),
        "causes": causes,
        "processors": list(processors),
        "failures": grouped(added),
    }

    def change(document: dict) -> None:
        _drop(document.get("failures") or [], known, is_gone)
        for key, items in additions.items():
            _add(document, key, items)
        if document.get("failures") == []:
            document["failures"] = None

    new = validated(KnownFailures, additions)
    meant = _meaning(known, (entry for entry in known.failures if not is_gone(entry))) + _meaning(new, new.failures)
    try:
        text = edited(stored.decode(encoding_of(stored)), change)
        read = _as_read(text)
    except (YAMLError, yaml.YAMLError) as error:
        raise BadParameters(f"{path} is left as it is, as it cannot be edited: {error}") from None
    if _meaning(read, read.failures) != meant:
        raise BadParameters(f"{path} is left as it is, as editing it would change the meaning of other entries")
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path.resolve(), text, encoding_of(stored))


@dataclass(frozen=True)
class Accepted:
    added: list[str]
    dropped: list[str]
    #: The shipped faults that the run has disproved, by the names of their rules.
    fixed: list[str]
    #: Cases whose check is at fault. No file can excuse those.
    refused: list[str]
    #: New suspects. Until a check confirms one, there is no failure to write down.
    unsettled: list[str]


def _with_fixed_rules(known: KnownFailures, cases: Iterable[Result], run: Header) -> KnownFailures:
    """A rule or a shipped entry cannot be dropped from a user's file, which names it as fixed instead."""
    passed = [case for case in cases if case.has_verdict and not case.failure]
    while True:  # a case can meet several rules, and is marked with the first
        whole = known.whole()
        causes = (marked.cause for case in passed if (marked := whole.marked(case, run)).fixed)
        names = {name for name in causes if name and rules.named(name)} - set(known.fixed)
        if not names:
            return known
        known = _changed(known, fixed=[*known.fixed, *sorted(names)])


def _changed(known: KnownFailures, **fields: Any) -> KnownFailures:
    """A copy would keep what the original has cached."""
    return KnownFailures.model_construct(**{key: getattr(known, key) for key in KnownFailures.model_fields} | fields)


def _new_entry(case: Result) -> Entry:
    like = KnownFailures.shipped().like(case)
    entry = entry_for(case, ANY_VERSION, like.cause if like else None)
    if not (like and like.undefined):
        return entry
    # It reads stray memory, so another night may show it anywhere, and in any of these ways.
    entry = {key: value for key, value in entry.items() if key not in ("says", "wrong_from", "wrong_share")}
    return entry | {"kinds": [kind.value for kind in like.kinds], "undefined": True}


def accept(results: Results, path: Path) -> Accepted:
    """The entries are for any version, so that they outlive the build's next commit and its next number.

    For that reason a new file gets every failure of the run, also those that the shipped list has for this version.
    """
    run, is_new = results.run, not path.exists()
    was = KnownFailures(extends="shipped") if is_new else KnownFailures.read(path)
    cases = {case.id: case for case in results.cases if case.family != MODEL_FAMILY}

    def is_fixed(entry: KnownFailure) -> bool:
        return entry.is_for(run.version) and entry.case in cases and entry.is_disproved_by(cases[entry.case])

    kept = _changed(was, failures=[entry for entry in was.failures if not is_fixed(entry)])
    known = _with_fixed_rules(kept, cases.values(), run).whole()
    added, refused, processors = [], [], {}
    for case in cases.values():
        if not case.failure or (known.covering(case, run) and not is_new):
            continue
        if case.failure.ours:
            refused.append(case.id)
        elif fault := next((each for each in KnownFailures.shipped().processors if each.covers(case, run)), None):
            keys = fault.model_dump(mode="json", exclude_defaults=True, exclude={"version"})
            processors[case.id] = {run.library_name: ANY_VERSION} | keys
        else:
            added.append(_new_entry(case))
    dropped, fixed = [entry.case for entry in was.failures if is_fixed(entry)], known.fixed[len(was.fixed) :]
    if added or dropped or fixed or processors or is_new:
        rewrite(path, added, is_fixed, list({each["processor"]: each for each in processors.values()}.values()), fixed)
    unsettled = [case.id for case in cases.values() if case.newly_suspect and known.marked(case, run).is_new_suspect]
    return Accepted([*(entry["case"] for entry in added), *processors], dropped, fixed, refused, unsettled)
