"""Getting a check from the process in which it was written to the worker, whole."""

from __future__ import annotations

import io
import linecache
import sys
from types import CodeType
from typing import Any

import cloudpickle

from largetensor.cases.inline import InlineCheck
from largetensor.model.errors import BadParameters
from largetensor.model.text import one_line


def require_asserts() -> None:
    if sys.flags.optimize:
        raise BadParameters(
            "this Python drops every assert, so no check could fail: start it without -O or PYTHONOPTIMIZE"
        )


class _Packer(cloudpickle.Pickler):
    """Notes the cells whose code goes to the worker."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO())
        self.files: dict[str, None] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            self.files[value.co_filename] = None
        return super().reducer_override(value)


def code_behind(check: InlineCheck) -> str:
    """Its own cell, after those that define what it uses. Refuses a check that cannot be sent."""
    try:
        (packer := _Packer()).dump(check.function)
    except Exception as error:
        raise BadParameters(
            f"{check.name} runs in another process, and uses something that cannot be sent there, as `run` or an "
            f"open file cannot: {one_line(str(error))}"
        ) from None
    texts = ("".join(linecache.getlines(file)) for file in packer.files if not file.startswith(sys.base_prefix))
    return "\n\n".join([*(text for text in texts if text and text != check.source), check.source])
