"""What the guard raises, or warns of. It can be imported without a library."""

from __future__ import annotations


class KnownFault(Exception):
    """A call was stopped before it ran, because it meets a known fault of the library."""

    def __init__(self, message: str, rules: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        #: The names of the rules that the call meets.
        self.rules = rules


class KnownFaultWarning(RuntimeWarning):
    """A call meets a known fault of the library, and runs all the same."""


KnownFault.__module__ = KnownFaultWarning.__module__ = "largetensor"  # as a traceback should name them
