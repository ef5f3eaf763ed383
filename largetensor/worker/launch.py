"""A worker from outside: how it is started, what it holds, and what it said. Importing this loads no library."""

from __future__ import annotations

import ctypes
import os
import re
import resource
import sys
from collections.abc import Mapping
from pathlib import Path

import psutil

from largetensor.model import libraries
from largetensor.model.text import one_line

COMMAND = (sys.executable, "-m", "largetensor.worker")
#: Built from shim.c when the package is installed.
SHIM = Path(__file__).with_name("libshim.so")
#: These would take the allocator that poisons memory out of the way.
_BYPASSES = "MALLOC_.*_"
#: Switches of the user's that can change which kernel runs, beside the library's own. They are left, and recorded.
_SWITCHES = "(ONEDNN_|DNNL_).*"
#: Those that cannot: places, logs and profiles, and what is for a GPU, a server or a library's own tests.
#: A cap on oneDNN's instruction set makes another processor, not another build, so it goes with each result.
_NO_SWITCHES = re.compile(
    "PATH|HOME|DIR|FILE|REPO|VERSION$|VERBOSE|_INFO$|JIT_DUMP|ITT_TASK|OUTPUT_TUNING"
    "|_GPU_|_CUDA_|_CUDNN_|_RTC_|TENSORRT|KVSTORE|_TEST_|MODULE_SEED|MAX_CPU_ISA"
)
#: The variables by which OpenMP and the BLAS libraries are told how many threads to use.
THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_NOISE = re.compile(
    r"^\s*(\[bt\]|Stack trace:).*$|Traceback \(most recent call last\):|\[\d\d:\d\d:\d\d\] ", re.MULTILINE
)


class Report(ctypes.Structure):
    """What the shim has seen. shim.c describes the fields."""

    _fields_ = [
        (name, ctypes.c_size_t) for name in ("refused", "held", "uncounted", "progress", "cuts", "in_reference")
    ]


_FOR_SPEED = {
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    # Threads that spin while they wait would starve the other workers.
    "OMP_WAIT_POLICY": "passive",
    "OPENBLAS_THREAD_TIMEOUT": "12",
}


def _is_a_bypass(name: str) -> bool:
    return bool(re.fullmatch(f"{_BYPASSES}|{libraries.current().bypasses}", name))


def environment(threads: int) -> dict[str, str]:
    """The user's own environment, over defaults for speed and under what the checks rely on."""
    inherited = {name: value for name, value in os.environ.items() if not _is_a_bypass(name)}
    # Optimizing would drop the asserts of every inline check.
    needed = {**libraries.current().environment, "PYTHONOPTIMIZE": ""}
    # /tmp is often memory, and a case may write gigabytes.
    return {"OMP_NUM_THREADS": str(threads), "TMPDIR": "/var/tmp"} | _FOR_SPEED | inherited | needed


def preloads(listed: str) -> list[str]:
    """The libraries of an LD_PRELOAD, less jemalloc, tcmalloc and their like: only glibc's malloc can poison memory."""
    return [library for library in re.findall("[^ :]+", listed) if "malloc" not in Path(library).name]


def among_switches(variables: Mapping[str, str]) -> dict[str, str]:
    """Those of the variables that make another build of the same library."""
    library = libraries.current()
    names = {name for name in variables if re.fullmatch(f"{_SWITCHES}|{library.switches}", name)}
    names = {name for name in names if not (_NO_SWITCHES.search(name) or _is_a_bypass(name))}
    return {name: variables[name] for name in sorted(names - library.environment.keys())}


def switches() -> dict[str, str]:
    """This process's, which are also those of the workers that it starts."""
    return among_switches(os.environ)


def address_limit() -> int | None:
    """The bytes of addresses that `ulimit -v` allows a process, whether or not they have memory behind them."""
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def real_memory(process: psutil.Process) -> int:
    """Anonymous resident memory. Plain RSS would count an aliased tile once for each mapping."""
    memory = process.memory_info()
    return memory.rss - memory.shared


def tidy(said: str) -> str:
    """One line of what the library said, without its stack frames and clock times."""
    return one_line(_NOISE.sub("", said))


def last_words(log: bytes) -> str:
    lines = log.decode(errors="replace").split("Stack trace:")[0].splitlines()
    distinct = list(dict.fromkeys(filter(str.strip, lines)))
    return tidy(" ".join(distinct[-2:]))
