"""Prints the figures of docs/performance.md."""

import argparse

from benchmarks import archive, complete, guard, sweep
from largetensor.control import machine

PARTS = {"complete": complete.main, "sweep": sweep.main, "archive": archive.main, "guard": guard.main}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", choices=PARTS, action="append")
parts = parser.parse_args().only or list(PARTS)
print(machine.describe())
for name in parts:
    PARTS[name]()
