"""Where in the user's code a call into a library was made."""

from __future__ import annotations

import sys
from types import FrameType

from largetensor.model import libraries

_NOT_THE_USERS = (
    *(f"{name}." for name in libraries.NAMES),
    "numpy.",
    "largetensor.guarding.",
    "largetensor.libraries.",
)


def _is_the_users(frame: FrameType) -> bool:
    is_numpys_dispatch = frame.f_code.co_filename == "<__array_function__ internals>"
    return not (is_numpys_dispatch or f"{frame.f_globals.get('__name__')}.".startswith(_NOT_THE_USERS))


def users_frame() -> FrameType:
    frame = sys._getframe()
    while frame.f_back and not _is_the_users(frame):
        frame = frame.f_back
    return frame
