"""The worker program. It loads the library once, which takes seconds, and forks a worker whenever one is wanted."""

import os
import sys
from multiprocessing.connection import Connection

from largetensor.model import libraries
from largetensor.worker import memory, shim

memory.die_with_parent()
pipe, report = map(int, sys.argv[2:])
libraries.use(sys.argv[1])
shim.report_to(report)
# The shim comes first in this list, by a name that means nothing to a program that a check starts.
os.environ["LD_PRELOAD"] = os.environ["LD_PRELOAD"].partition(" ")[2]
# Before the library is loaded, which would abort with no word of the cause.
if library := memory.foreign_allocator():
    sys.exit(f"{library} has replaced glibc's malloc, so memory that is never written would not show: run without it")

from largetensor.worker.library import adapter  # noqa: E402
from largetensor.worker.serving import breed  # noqa: E402

adapter()
try:
    breed(Connection(pipe))
except EOFError:
    os._exit(0)
