"""What the guard raises, or warns of. It can be imported without MXNet."""

from __future__ import annotations


class KnownFault(Exception):
    """A call was stopped before it ran, because it meets a known fault of MXNet."""

    def __init__(self, message: str, rules: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        #: The names of the rules that the call meets.
        self.rules = rules


class KnownFaultWarning(RuntimeWarning):
    """A call meets a known fault of MXNet, and runs all the same."""


KnownFault.__module__ = KnownFaultWarning.__module__ = "largetensor"  # as a traceback should name them
