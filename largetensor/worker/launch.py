"""A worker from outside: how it is started, what it holds, and what it said. Importing this does not load MXNet."""

from __future__ import annotations

import os
import re
import sys

import psutil

from largetensor.model.text import one_line

COMMAND = (sys.executable, "-m", "largetensor.worker")
_NOISE = re.compile(
    r"^\s*(\[bt\]|Stack trace:).*$|Traceback \(most recent call last\):|\[\d\d:\d\d:\d\d\] ", re.MULTILINE
)


def environment(threads: int) -> dict[str, str]:
    """The user's own environment, over defaults for speed and under what the checks rely on."""
    defaults = {
        "OMP_NUM_THREADS": str(threads),
        "MXNET_USE_OPERATOR_TUNING": "0",
        "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    }
    needed = {
        # Kernels run on the calling thread, so their errors, time and memory belong to the case that called them.
        "MXNET_ENGINE_TYPE": "NaiveEngine",
        "MXNET_CPU_MEM_POOL_TYPE": "Naive",
        "MXNET_CPU_MEM_POOL_RESERVE": "0",
        "MXNET_CPU_MEM_LARGE_ALLOC_ROUND_SIZE": "4096",  # or a control's workspace would be counted in steps of 2 MiB
        "MXNET_CPU_TEMP_COPY": "1",
        "MXNET_STORAGE_FALLBACK_LOG_VERBOSE": "0",
    }
    return defaults | dict(os.environ) | needed


def real_memory(process: psutil.Process) -> int:
    """Anonymous resident memory. Plain RSS would count an aliased tile once for each mapping."""
    memory = process.memory_info()
    return memory.rss - memory.shared


def tidy(said: str) -> str:
    """One line of what MXNet said, without its stack frames and clock times."""
    return one_line(_NOISE.sub("", said))


def last_words(log: bytes) -> str:
    lines = log.decode(errors="replace").split("Stack trace:")[0].splitlines()
    distinct = list(dict.fromkeys(filter(str.strip, lines)))
    return tidy(" ".join(distinct[-2:]))


def died_for_lack_of_memory(said: str) -> bool:
    return "bad_alloc" in said
