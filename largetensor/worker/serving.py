"""Forking workers, and answering requests in them."""

from __future__ import annotations

import os
import time
import traceback
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import NoReturn

import cloudpickle
import psutil

from largetensor.worker import memory, shim
from largetensor.worker.launch import real_memory
from largetensor.worker.outputs import STOCK
from largetensor.worker.tasks import answer
from largetensor.worker.trial import Trial

#: A library may never free its workspace. Past this much, a fresh worker costs less than the memory.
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


def work(descriptor: int) -> NoReturn:
    try:
        memory.die_with_parent()
        serve(Connection(descriptor))
    except BaseException:
        traceback.print_exc()
    os._exit(1)  # freeing a wrapped array while the interpreter shuts down would abort


def breed(parent: Connection) -> None:
    """For each pipe that the parent sends, it gets a worker's process id, and later that worker's exit code."""
    parent.send(time.time() - psutil.Process().create_time())
    while True:
        descriptor = recv_handle(parent)
        if not (child := shim.fork_unseen()):
            parent.close()
            work(descriptor)
        os.close(descriptor)
        parent.send(child)
        parent.send(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
