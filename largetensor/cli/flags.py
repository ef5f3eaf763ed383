"""The flags. Reading them imports nothing slow."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import NoReturn

from largetensor.model import libraries
from largetensor.model.errors import BadParameters


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadParameters(message)


def parser() -> argparse.ArgumentParser:
    flags = _Parser(
        description="Verify array operators past 2^31 and 2^32 elements, and write an HTML report.",
        epilog="Flags override the params file. Exit codes: 0 green, 1 red, 2 bad parameters, 3 no verdict.",
        allow_abbrev=False,
    )
    add = flags.add_argument
    add(
        "--params",
        metavar="FILE",
        help="a params file, or a shipped profile: quick (the default), sweep, nightly or smoke",
    )
    add("--library", metavar="NAME", help=f"{' or '.join(libraries.NAMES)} (default: {libraries.DEFAULT})")
    add("--only", metavar="PATTERN", action="append", help="a family, operator or case id, with * as a wildcard")
    add("--size", metavar="N", help="the fewest elements in a case, such as 2**32+65536 or 4.3e9")
    add("--large-x", metavar="N", help="rows of the tall layout")
    add("--small-y", metavar="N", help="columns of the tall layout")
    add("--memory", metavar="SIZE", help="the worker's budget, such as 16GiB (default: what is available)")
    add("--seed", metavar="N", help="seeds the inputs and the random operators")
    add("--timeout", metavar="SECONDS", help="for one case (default: scaled from its control)")
    add("--time-limit", metavar="SECONDS", help="for the whole run, spent where the archive knows least")
    add("--slices", metavar="WHEN", help="auto (under a time limit, where there is no evidence), only or never")
    add("--out", metavar="DIR", help="the archive (default: reports, or for another library a folder in it)")
    add("--keep", metavar="N", help="prune the archive to the newest N runs")
    add("--scheduler", metavar="ADDRESS", help="run the cases on a Dask cluster")
    add("--known-failures", metavar="FILE", help="a known-failure file of your own")
    add("--strict", action="store_const", const=True, help="a known failure turns the run red too")
    add("--checks", metavar="FILE.py", action="append", help="also run the checks that this file declares")
    add("--shape", metavar="NAME=D1,D2,...[:DTYPE]", action="append", default=[], help="an input of the model")
    again = flags.add_mutually_exclusive_group().add_argument
    again("--resume", metavar="RUN", nargs="?", const="", help="go on with the newest run, or the one named")
    again("--failed", action="store_true", help="run again the newest run's failures and suspects, as a new run")
    instead = flags.add_mutually_exclusive_group().add_argument
    instead(
        "--status",
        metavar="PATTERN",
        nargs="?",
        const="*",
        help="print when an operator fails, and what is known to be right",
    )
    instead("--guard", metavar="SCRIPT [ARGS]", help="run a script, and list its calls that meet known faults")
    instead("--model", metavar="SYMBOL.json", help="check a model that Gluon has exported, at the shapes given")
    instead("--accept", metavar="RUN", nargs="?", const="", help="write a run's failures into --known-failures")
    instead("--report", metavar="RUN", nargs="?", const="", help="write the report of a run that was killed")
    instead("--list", action="store_true", help="print the selected case ids, and run nothing")
    instead("--compare", metavar=("A", "B"), nargs=2, help="print what differs between two runs")
    instead("--repro", metavar="CASE", help="print a script for a bug report, which needs only the library and NumPy")
    return flags


def parse(words: Sequence[str]) -> argparse.Namespace:
    """All that follows the script of `--guard` is that script's, whatever it looks like."""
    ends = (at + 1 + (word == "--guard") for at, word in enumerate(words) if word.partition("=")[0] == "--guard")
    end = next(ends, len(words))
    return parser().parse_args(words[:end], argparse.Namespace(script_arguments=list(words[end:])))
