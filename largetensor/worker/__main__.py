"""The worker program. It loads MXNet once, which takes seconds, and forks a fresh worker whenever one is wanted."""

import os
import sys
from multiprocessing.connection import Connection

from largetensor.worker import memory, shim

memory.die_with_parent()
pipe, report = map(int, sys.argv[1:])
shim.report_to(report)
# The shim comes first in this list, by a name that means nothing to a program that a check starts.
os.environ["LD_PRELOAD"] = os.environ["LD_PRELOAD"].partition(" ")[2]
# Before MXNet is loaded, which would abort with no word of the cause.
if library := memory.foreign_allocator():
    sys.exit(f"{library} has replaced glibc's malloc, so memory that is never written would not show: run without it")

from largetensor.worker.serving import breed  # noqa: E402

try:
    breed(Connection(pipe))
except EOFError:
    os._exit(0)
