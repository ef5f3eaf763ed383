"""`--accept`: write a run's failures into a known-failure file."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from largetensor.archive import accepting
from largetensor.archive.folders import Archive, require_our_library
from largetensor.cli import earlier
from largetensor.model.errors import BadParameters


def act(arguments: Namespace) -> int:
    name, (parameters, _) = arguments.accept, earlier.parameters(arguments)
    if not parameters.known_failures:
        raise BadParameters("--accept needs --known-failures FILE, the file to write to")
    archive = Archive(parameters.folder)
    results = (archive.find(name) if name else archive.newest()).read()
    require_our_library(results.run.library_name, archive.path)
    if not any(case.has_verdict or case.is_new_suspect for case in results.cases):
        raise BadParameters(f"{results.run.id} has no verdict on any case, so there is nothing to accept")
    accepted = accepting.accept(results, Path(parameters.known_failures).expanduser())
    for word, case_ids in {"added": accepted.added, "dropped": accepted.dropped, "fixed": accepted.fixed}.items():
        print("".join(f"{word} {case_id}\n" for case_id in case_ids), end="")
    dropped = len(accepted.dropped) + len(accepted.fixed)
    print(f"{parameters.known_failures}: {len(accepted.added):,} added, {dropped:,} dropped as fixed.")
    for case_id in accepted.refused:
        print(f"Not accepted, as the check itself is at fault: {case_id}")
    for case_id in accepted.unsettled:
        print(f"Not accepted, as it is only a suspect. Settle it with --failed and more time or memory: {case_id}")
    return 1 if accepted.refused or accepted.unsettled else 0
