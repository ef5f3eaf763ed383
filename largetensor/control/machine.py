"""The cores, the memory and the libraries that this process may use."""

from __future__ import annotations

import math
import os
import platform
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import psutil

from largetensor.model.errors import BadParameters
from largetensor.model.libraries import Library
from largetensor.model.sizes import GIB

#: Left to the system, and to the page tables of the aliased inputs.
_MARGIN = GIB
_CGROUP, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_CPUINFO = Path("/proc/cpuinfo")
#: oneDNN's names, narrowest first, each with the processor's flag for it.
_INSTRUCTION_SETS = {
    "SSE41": "sse4_1",
    "AVX": "avx",
    "AVX2": "avx2",
    "AVX2_VNNI": "avx_vnni",
    "AVX512_CORE": "avx512bw",
    "AVX512_CORE_VNNI": "avx512_vnni",
    "AVX512_CORE_BF16": "avx512_bf16",
    "AVX512_CORE_AMX": "amx_tile",
}


def _groups(controller: str, root: Path, membership: Path) -> Iterator[Path]:
    """The folder of each control group above this process, of either version."""
    for line in membership.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            yield from (root / controllers / group.relative_to("/") for group in (Path(path), *Path(path).parents))


def _words(folder: Path, *names: str) -> list[str]:
    return [word for name in names if (folder / name).exists() for word in (folder / name).read_text().split()]


def cores(root: Path = _CGROUP, membership: Path = _MEMBERSHIP) -> int:
    """A container may see every core of its host, and have a quota of far fewer."""
    quotas = (
        _words(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us") for group in _groups("cpu", root, membership)
    )
    allowed = [math.ceil(int(words[0]) / int(words[1])) for words in quotas if words and words[0].isdigit()]
    return min([len(os.sched_getaffinity(0)), *allowed])


def cgroup_room(root: Path = _CGROUP, membership: Path = _MEMBERSHIP) -> list[int]:
    """For each control group above this process, its limit less what cannot be reclaimed."""
    rooms = []
    for group in _groups("memory", root, membership):
        limit = "".join(_words(group, "memory.max", "memory.limit_in_bytes"))
        if limit.isdigit():
            counters = dict(row.split() for row in (group / "memory.stat").read_text().splitlines())
            rooms.append(int(limit) - int(counters.get("anon") or counters["total_rss"]))
    return rooms


def _fields(cpuinfo: Path) -> dict[str, str]:
    lines = (line.partition(":") for line in cpuinfo.read_text().splitlines())
    return {key.strip(): value.strip() for key, _, value in lines}


def instructions(cpuinfo: Path = _CPUINFO, environment: Mapping[str, str] = os.environ) -> str:
    """The widest instruction set that oneDNN may use here. It decides which kernels run, and which dtypes they take."""
    flags = _fields(cpuinfo).get("flags", "").split()
    cap = environment.get("ONEDNN_MAX_CPU_ISA", environment.get("DNNL_MAX_CPU_ISA", "")).upper()
    names = list(_INSTRUCTION_SETS)
    allowed = names[: names.index(cap) + 1] if cap in names else names
    return next((name for name in reversed(allowed) if _INSTRUCTION_SETS[name] in flags), "SSE2")


def processor(cpuinfo: Path = _CPUINFO) -> str:
    """The vendor and the family. AMD's Zen 3 and Zen 4 are one family, and only the later has AVX-512."""
    fields = _fields(cpuinfo)
    wide = " with AVX-512" if "avx512f" in fields.get("flags", "").split() else ""
    return f"{fields.get('vendor_id')} family {fields.get('cpu family')}{wide}"


def require(library: Library) -> None:
    if not library.is_installed:
        raise BadParameters(f"{library.title} is not installed: {library.how_to_get}")


def budget(wanted: int | None) -> int:
    """What the worker may hold: `wanted`, but never more than is really available."""
    available = min([psutil.virtual_memory().available, *cgroup_room()]) - _MARGIN
    return max(0, min(available, wanted or available))


def describe() -> dict[str, Any]:
    return {
        "cores": cores(),
        "memory_gib": round(psutil.virtual_memory().total / GIB, 1),
        "processor": processor(),
        "instructions": instructions(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
    }
