"""Why a mutant may survive."""

from __future__ import annotations

from mutation.fates import Planted


def reason_for(each: Planted) -> str | None:
    return None
