"""`largetensor.guard`. MXNet is imported only when one is entered, as a program may have switches to set first."""

from __future__ import annotations

import importlib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from largetensor import rules
from largetensor.guarding.words import other_version
from largetensor.model.errors import BadParameters, suggestion


def _rule_names(allow: str | Iterable[str]) -> frozenset[str]:
    names = [allow] if isinstance(allow, str) else list(allow)
    for name in names:
        if not (isinstance(name, str) and rules.named(name)):
            nearest = suggestion(str(name), (rule.name for rule in rules.every_rule()))
            raise BadParameters(f"there is no rule {name!r}{nearest}")
    return frozenset(names)


@contextmanager
def guard(*, warn: bool = False, allow: str | Iterable[str] = ()) -> Iterator[None]:
    """Raise `KnownFault` before any MXNet call that meets a known fault, in this thread and in those started since.

    With `warn`, give a `KnownFaultWarning` and let the call run. `allow` names rules that are to be let through.
    """
    allowed = _rule_names(allow)
    importlib.import_module("mxnet")  # first, as under `--guard` that import loads the modules below
    from largetensor.guarding import deciding, library

    if notice := other_version(library.version()):
        warnings.warn(notice, RuntimeWarning, stacklevel=3)
    with deciding.guarded(warn, allowed):
        yield
