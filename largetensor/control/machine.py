"""How much memory there is, and how much a process really holds."""

from __future__ import annotations

import os
import platform
from pathlib import Path
from typing import Any

import psutil

from largetensor.model.sizes import GIB

#: Left to the system, and to the page tables of the aliased inputs.
_MARGIN = GIB
_CGROUP = Path("/sys/fs/cgroup")


def cores() -> int:
    return len(os.sched_getaffinity(0))


def cgroup_room(root: Path = _CGROUP, membership: Path = Path("/proc/self/cgroup")) -> list[int]:
    """For each control group above this process, its limit less what cannot be reclaimed."""
    rooms = []
    for line in membership.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        name, used = ("memory.limit_in_bytes", "total_rss") if controllers else ("memory.max", "anon")
        for group in (Path(path), *Path(path).parents):
            folder = root / controllers / group.relative_to("/")
            if (folder / name).exists() and (limit := (folder / name).read_text().strip()).isdigit():
                counters = dict(row.split() for row in (folder / "memory.stat").read_text().splitlines())
                rooms.append(int(limit) - int(counters[used]))
    return rooms


def budget(wanted: int | None) -> int:
    """What the worker may hold: `wanted`, but never more than is really available."""
    available = min([psutil.virtual_memory().available, *cgroup_room()]) - _MARGIN
    return max(0, min(available, wanted or available))


def describe() -> dict[str, Any]:
    return {
        "cores": cores(),
        "memory_gib": round(psutil.virtual_memory().total / GIB, 1),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
    }
