"""What `guarding` asks of this folder. All open guards share one set of hooks, which holds for every thread."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from largetensor.guarding.findings import Finding
from largetensor.libraries.mxnet.guard import library
from largetensor.libraries.mxnet.guard.large import LargeCalls, Listener
from largetensor.libraries.mxnet.guard.watching import Watcher

version = library.version
_lock = threading.Lock()
#: The same one, once for each that is watching.
_watchers: list[Watcher] = []


@contextmanager
def watching(report: Callable[[Sequence[Finding]], None], on_large: Listener | None = None) -> Iterator[None]:
    with _lock:
        _watchers.append(watcher := _watchers[0] if _watchers else Watcher(report))
        if on_large:
            LargeCalls(watcher, on_large)
    try:
        yield
    finally:
        with _lock:
            _watchers.pop()
            if not _watchers:
                watcher.close()
