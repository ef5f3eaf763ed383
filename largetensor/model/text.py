"""Making a line that is fit for a report out of whatever a library said."""

from __future__ import annotations

import re

_LONGEST = 600
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
#: The folders of an absolute path, up to a `src` if it has one. A report must not show the machine's paths.
_FOLDERS = re.compile(r"(?<![\w.<)\]])(?:\.\.)?/(?:[\w.@+-]+/)*?(?=src/)|(?<![\w.<)\]])/(?:[\w.@+-]+/)+")


def printable(text: str) -> str:
    """Control characters and lone surrogates, which no file or terminal can take, are spelt out."""
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)


def without_folders(text: str) -> str:
    """And without colours, whose codes would run into a path."""
    return _FOLDERS.sub("", _COLOUR.sub("", text))


def one_line(text: str) -> str:
    """Without colours or folders, and of a length that people read."""
    line = " ".join(_COLOUR.sub("", text).split())[: 10 * _LONGEST]
    line = printable(_FOLDERS.sub("", line))
    return line if len(line) <= _LONGEST else f"{line[:_LONGEST]}…"
