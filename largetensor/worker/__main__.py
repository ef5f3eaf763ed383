"""The worker process. It answers requests on a pipe until the parent closes it."""

from __future__ import annotations

import os
import sys
from multiprocessing.connection import Connection

import cloudpickle
import psutil

from largetensor.worker import memory, shim
from largetensor.worker.launch import real_memory
from largetensor.worker.pool import STOCK
from largetensor.worker.tasks import answer
from largetensor.worker.trial import Trial

#: MXNet never frees its workspace. Past this much, a fresh worker costs less than the memory.
_RESIDUE = 2**28


def serve(connection: Connection) -> None:
    """With each answer goes whether this process is unfit for another case."""
    process = psutil.Process()
    at_start = real_memory(process)

    def is_worn() -> bool:
        return real_memory(process) - STOCK.nbytes - at_start > _RESIDUE

    while True:
        answered = answer(cloudpickle.loads(connection.recv_bytes()))
        if is_worn():
            memory.trim_heap()
        connection.send_bytes(cloudpickle.dumps((answered, Trial.lost_scratch or is_worn())))


memory.die_with_parent()
pipe, report = map(int, sys.argv[1:])
shim.report_to(report)
# The shim comes first in this list, by a name that means nothing to a program that a check starts.
os.environ["LD_PRELOAD"] = os.environ["LD_PRELOAD"].partition(" ")[2]
try:
    serve(Connection(pipe))
except EOFError:
    os._exit(0)  # freeing a wrapped array while the interpreter shuts down would abort
