"""Whether there is room for a case's scratch file. Such a file has no name, so it goes with its process."""

from __future__ import annotations

import errno
import resource
import shutil
import tempfile
from pathlib import Path

import psutil

from largetensor.model.sizes import GIB

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
#: Left to the archive and to everyone else.
_MARGIN = 1 / 16


def _is_memory(folder: str) -> bool:
    path = Path(folder).resolve()
    mounts = [each for each in psutil.disk_partitions(all=True) if path.is_relative_to(each.mountpoint)]
    return max(reversed(mounts), key=lambda each: len(each.mountpoint)).fstype in ("tmpfs", "ramfs")


def lack(nbytes: int) -> str | None:
    folder, needed = tempfile.gettempdir(), nbytes * (1 + _MARGIN)
    if nbytes > GIB // 4 and _is_memory(folder):
        return f"its file takes {needed / GIB:.1f} GiB, and the temporary folder lies in memory: set TMPDIR"
    free, largest = shutil.disk_usage(folder).free, resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    room = free if largest < 0 else min(free, largest)
    if needed > room:
        return f"its file takes {needed / GIB:.1f} GiB, and the temporary folder has room for {room / GIB:.1f} GiB"
    return None
