"""The command line. Exit codes: 0 green, 1 red, 2 bad parameters, 3 no verdict."""

from __future__ import annotations

import argparse
import gc
import io
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NoReturn

from largetensor.archive import accepting
from largetensor.archive.folders import Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder
from largetensor.catalog import selection
from largetensor.control import machine, networks, resuming, status
from largetensor.control.process import Worker
from largetensor.control.scripts import script_for
from largetensor.model import shipped_files
from largetensor.model.errors import BadParameters, validated
from largetensor.model.parameters import Parameters, shown_path
from largetensor.model.results import MODEL_FAMILY
from largetensor.model.runs import Results
from largetensor.model.sizes import near_power
from largetensor.model.text import printable
from largetensor.model.yaml_files import read_mapping
from largetensor.report import answers, changes, layers

_PROFILES = ("quick", "sweep", "nightly", "smoke")


class _NothingToDo(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadParameters(message)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        description="Verify MXNet operators past 2^31 and 2^32 elements, and write an HTML report.",
        epilog="Flags override the params file. Exit codes: 0 green, 1 red, 2 bad parameters, 3 no verdict.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "--params",
        metavar="FILE",
        help="a params file, or a shipped profile: quick (the default), sweep, nightly or smoke",
    )
    add("--only", metavar="PATTERN", action="append", help="a family, operator or case id, with * as a wildcard")
    add("--size", metavar="N", help="the fewest elements in a case, such as 2**32+65536 or 4.3e9")
    add("--large-x", metavar="N", help="rows of the tall layout")
    add("--small-y", metavar="N", help="columns of the tall layout")
    add("--memory", metavar="SIZE", help="the worker's budget, such as 16GiB (default: what is available)")
    add("--seed", metavar="N", help="seeds the inputs and the random operators")
    add("--timeout", metavar="SECONDS", help="for one case (default: scaled from its control)")
    add("--time-limit", metavar="SECONDS", help="for the whole run, spent where the archive knows least")
    add("--slices", metavar="WHEN", help="auto (under a time limit, where there is no evidence), only or never")
    add("--out", metavar="DIR", help="the archive (default: reports)")
    add("--keep", metavar="N", help="prune the archive to the newest N runs")
    add("--scheduler", metavar="ADDRESS", help="run the cases on a Dask cluster")
    add("--known-failures", metavar="FILE", help="a known-failure file to use in place of the shipped one")
    add("--checks", metavar="FILE.py", action="append", help="also run the checks that this file declares")
    add("--shape", metavar="NAME=D1,D2,...[:DTYPE]", action="append", default=[], help="an input of the model")
    again = parser.add_mutually_exclusive_group().add_argument
    again("--resume", metavar="RUN", nargs="?", const="", help="go on with the newest run, or the one named")
    again("--failed", action="store_true", help="run again the cases that failed in the newest run, as a new run")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--status", metavar="PATTERN", nargs="?", const="*", help="print what the archive knows of operators")
    instead("--model", metavar="SYMBOL.json", help="check a model that Gluon has exported, at the shapes given")
    instead("--accept", metavar="RUN", nargs="?", const="", help="write a run's failures into --known-failures")
    instead("--list", action="store_true", help="print the selected case ids, and run nothing")
    instead("--compare", metavar=("A", "B"), nargs=2, help="print what differs between two runs")
    instead("--repro", metavar="CASE", help="print a script for a bug report, which needs only MXNet and NumPy")
    return parser


def _read_profile(name: str) -> dict[str, Any]:
    shipped = shipped_files.PROFILES / f"{name}.yaml"
    return read_mapping(shipped if name in _PROFILES and not Path(name).is_file() else Path(name))


def _parameters(arguments: argparse.Namespace) -> tuple[Parameters, RunFolder | None]:
    flags = {key: value for key, value in vars(arguments).items() if key in Parameters.model_fields}
    flags = {key: value for key, value in flags.items() if value is not None}
    in_file = _read_profile(arguments.params or "quick")
    if arguments.model is not None:
        if arguments.failed or arguments.resume is not None:
            raise BadParameters("--model starts a run of its own, and takes neither --resume nor --failed")
        in_file["only"] = MODEL_FAMILY
    elif arguments.shape:
        raise BadParameters("--shape needs --model")
    parameters = validated(Parameters, in_file | flags)
    if parameters.resume is None and not arguments.failed:
        return parameters, None
    archive = Archive(parameters.folder)
    folder = archive.find(parameters.resume) if parameters.resume else archive.newest()
    stored = folder.read()
    # The run's own parameters stand in for the default profile.
    given = resuming.inherited(folder, stored) | (in_file if arguments.params else {}) | flags
    if arguments.failed:
        return _for_failures(validated(Parameters, given | {"only": flags.get("only")}), stored), None
    parameters = validated(Parameters, given)
    resuming.check_resumable(stored, parameters)
    return parameters, folder


def _for_failures(parameters: Parameters, stored: Results) -> Parameters:
    cases = selection.available(parameters.checks)
    wanted = {case.id for case in selection.select(parameters.only, cases)}
    if not (failed := [case.id for case in stored.cases if case.failure and case.id in wanted]):
        raise _NothingToDo(f"No case to run again: none of the catalogue's failed in {stored.run.id}.")
    checks = parameters.checks if any(cases[case_id].scripts for case_id in failed) else []
    return parameters.model_copy(update={"only": failed, "slices": "never", "checks": checks})


def _accept(name: str, parameters: Parameters) -> int:
    if not parameters.known_failures:
        raise BadParameters("--accept needs --known-failures FILE, the file to write to")
    archive = Archive(parameters.folder)
    results = (archive.find(name) if name else archive.newest()).read()
    if not any(case.has_verdict for case in results.cases):
        raise BadParameters(f"{results.run.id} has no verdict on any case, so there is nothing to accept")
    accepted = accepting.accept(results, Path(parameters.known_failures).expanduser())
    for word, case_ids in {"added": accepted.added, "dropped": accepted.dropped}.items():
        print("".join(f"{word} {case_id}\n" for case_id in case_ids), end="")
    print(f"{parameters.known_failures}: {len(accepted.added):,} added, {len(accepted.dropped):,} dropped as fixed.")
    for case_id in accepted.refused:
        print(f"Not accepted, as the check itself is at fault: {case_id}")
    return 1 if accepted.refused else 0


def _status(arguments: argparse.Namespace, parameters: Parameters) -> None:
    gc.set_threshold(100_000)  # the catalogue and the map are many objects, and no garbage
    patterns = validated(Parameters, {"only": arguments.only or arguments.status}).only
    cases = selection.available(parameters.checks)
    wanted = {case_id for pattern in patterns or ["*"] for case_id in selection.matching(pattern, cases)}
    sheet, source = status.sheet_for(parameters, size_given=arguments.size is not None)
    if not sheet:
        raise _NothingToDo(f"There is no evidence at {near_power(parameters.size)} elements in {source}.")
    trust = status.of_sheet((case for case in cases.values() if case.id in wanted), sheet, KnownFailures.of(parameters))
    print(f"MXNet {sheet.version} at {near_power(sheet.size)} elements, from {source}:")
    print("\n".join(answers.lines(trust)))


def _check_model(arguments: argparse.Namespace, parameters: Parameters) -> int:
    inputs, text = networks.parse_flags(arguments.shape), networks.read_graph(Path(arguments.model))
    selected = selection.select(parameters.only, cases := selection.available(parameters.checks))
    worker, scripts = Worker(machine.budget(parameters.memory)), networks.scripts_of(cases.values())
    try:
        graph = networks.Graph.infer(shown_path(arguments.model), text, inputs, scripts, worker)
    finally:
        worker.stop()
    if not selected and not any(node.real.is_near_a_limit for node in graph.nodes):
        raise _NothingToDo(layers.heading(graph.layers(lambda cases: [])[0]))
    from largetensor.notebook.run import Run  # as for `executing`, below

    with closing(Run(**parameters.model_dump())) as run:
        with suppress(KeyboardInterrupt):  # what has been found gets its report
            run.verify_graph(graph)
            run.run_all()
        verdict = run.finish()
    print(verdict)
    return verdict.exit_code


def _act(arguments: argparse.Namespace) -> int:
    parameters, resumed = _parameters(arguments)
    if arguments.list or arguments.status is not None:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # for `| head`
    if arguments.accept is not None:
        return _accept(arguments.accept, parameters)
    if arguments.model is not None:
        return _check_model(arguments, parameters)
    if arguments.status is not None:
        _status(arguments, parameters)
    elif arguments.list:
        print("\n".join(case.id for case in selection.select(parameters.only, selection.available(parameters.checks))))
    elif arguments.compare:
        print(changes.as_text(*(Archive(parameters.folder).find(name).read() for name in arguments.compare)))
    elif arguments.repro:
        print(script_for(arguments.repro, parameters, size_given=arguments.size is not None))
    else:
        selection.select(parameters.only, cases := selection.available(parameters.checks))
        from largetensor.notebook import executing  # Jupyter takes seconds to import, and bad input is refused at once

        return executing.run(parameters, cases, resumed)
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _act(_parser().parse_args(argv))
    except _NothingToDo as nothing:
        print(nothing)
        return 0
    except BadParameters as error:
        print(f"error: {printable(' '.join(str(error).split()))}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        return 3
    except KeyboardInterrupt:
        return 3
    except Exception:
        traceback.print_exc()
        return 3  # Python's own code for this, 1, would read as a red verdict
