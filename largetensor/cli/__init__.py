"""The command line. Exit codes: 0 green, 1 red, 2 bad parameters, 3 no verdict.

Each action is the function `act` of the module named after its flag. Only the one that is asked for is imported.
"""

from __future__ import annotations

import importlib
import io
import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence

from largetensor.cli import flags
from largetensor.cli.nothing import NothingToDo
from largetensor.model.errors import BadParameters
from largetensor.model.text import printable

_ACTIONS = ("status", "guard", "model", "accept", "report", "list", "compare", "repro")


def _act(arguments: Namespace) -> int:
    action = next((name for name in _ACTIONS if getattr(arguments, name) not in (None, False)), "run")
    return importlib.import_module(f"{__name__}.{action}").act(arguments)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _act(flags.parse(sys.argv[1:] if argv is None else argv))
    except NothingToDo as nothing:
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
