"""`largetensor.guard`. It imports no library: it watches those that the program has imported, or comes to."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from largetensor import rules
from largetensor.guarding import deciding
from largetensor.guarding.importing import AfterImport
from largetensor.guarding.words import other_version
from largetensor.model import libraries
from largetensor.model.errors import BadParameters, suggestion


def _rule_names(allow: str | Iterable[str]) -> frozenset[str]:
    names = [allow] if isinstance(allow, str) else list(allow)
    for name in names:
        if not (isinstance(name, str) and rules.named(name)):
            nearest = suggestion(
                str(name), (rule.name for each in libraries.every() for rule in rules.every_rule(each))
            )
            raise BadParameters(f"there is no rule {name!r}{nearest}")
    return frozenset(names)


@contextmanager
def guard(*, warn: bool = False, allow: str | Iterable[str] = ()) -> Iterator[None]:
    """Raise `KnownFault` before any call that meets a known fault, in this thread and in those started since.

    With `warn`, give a `KnownFaultWarning` and let the call run. `allow` names rules that are to be let through.
    """
    allowed = _rule_names(allow)
    with ExitStack() as watched, deciding.guarded(warn, allowed):

        def watch(name: str) -> None:
            hooks = libraries.named(name).part("guard.hooks")
            if notice := other_version(libraries.named(name), hooks.version()):
                warnings.warn(notice, RuntimeWarning, stacklevel=4)
            watched.enter_context(hooks.watching(deciding.report))

        for name in sys.modules.keys() & libraries.NAMES:
            watch(name)
        sys.meta_path.insert(0, waiting := AfterImport(libraries.NAMES, watch))
        watched.callback(sys.meta_path.remove, waiting)
        yield
