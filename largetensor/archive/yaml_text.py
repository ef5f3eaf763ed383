"""Editing a YAML file that a person keeps. ruamel.yaml holds on to its order, quotes, anchors and comments."""

from __future__ import annotations

import difflib
import io
import json
import re
import sys
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import yaml
from ruamel.yaml import YAML, CommentedMap, CommentedSeq
from ruamel.yaml.resolver import VersionedResolver

from largetensor.model.yaml_files import IMPLICIT_TAGS


class _AsTyped(VersionedResolver):
    """As for the reader, `010` and `1.10` are text, so they are written back as they stand."""

    versioned_resolver = IMPLICIT_TAGS


def written(value: Any, levels_in_lines: int = 0) -> Any:
    """Plain data, to go into a file. So many levels of it have a line for each item, and the rest are in brackets."""
    if isinstance(value, dict):
        node: Any = CommentedMap({str(key): written(item, levels_in_lines - 1) for key, item in value.items()})
    elif isinstance(value, list | tuple):
        node = CommentedSeq(written(item, levels_in_lines - 1) for item in value)
    else:
        return value if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    if levels_in_lines <= 0:
        node.fa.set_flow_style()
    return node


def _pieces(text: str) -> list[str]:
    """The text cut into what lies between its tokens, which is space and comments, and the tokens, by turns."""
    marks = (mark for token in yaml.scan(text, yaml.CSafeLoader) for mark in (token.start_mark, token.end_mark))
    edges = [0, *(mark.index for mark in marks), len(text)]
    return [text[start:stop] for start, stop in pairwise(edges)]


def _comments(text: str) -> list[tuple[int, str]]:
    """Each with the number of its line."""
    found, line = [], 0
    for number, piece in enumerate(_pieces(text)):
        # The line that opens a block of text may end in a comment.
        lines = piece.split("\n")[: None if number % 2 == 0 else piece.startswith(("|", ">"))]
        found += [(line + i, each[each.index("#") :].rstrip()) for i, each in enumerate(lines) if "#" in each]
        line += piece.count("\n")
    return found


def _lines_that_open_with_a_token(text: str) -> list[int]:
    """A comment can stand above these, and not above a line that goes on with a long value."""
    found, line, is_bare = [], 0, True
    for number, piece in enumerate(_pieces(text)):
        found += [line] * bool(number % 2 and piece and is_bare)
        line += piece.count("\n")
        is_bare = (is_bare or "\n" in piece) and not piece.rpartition("\n")[2].strip()
    return found


def _with_all_comments(old: str, new: str) -> str:
    """ruamel.yaml drops those in and after an item that is removed. Each goes back where its line used to be."""
    lines, starts = new.split("\n"), _lines_that_open_with_a_token(new)
    matcher = difflib.SequenceMatcher(None, [*map(str.strip, old.split("\n"))], [*map(str.strip, lines)])
    changes = [opcode[1:4] for opcode in matcher.get_opcodes() if opcode[0] != "equal"]
    moved_to = {line: place for start, stop, place in changes for line in range(start, stop)}
    kept, above = Counter(comment for _, comment in _comments(new)), [""] * len(lines)
    for line, comment in sorted(_comments(old), key=lambda each: each[0] in moved_to):
        kept[comment] -= 1
        if kept[comment] < 0:
            place = next((start for start in starts if start >= moved_to.get(line, 0)), -1)
            above[place] += f"{' ' * (len(lines[place]) - len(lines[place].lstrip()))}{comment}\n"
    return "\n".join(comments + line for comments, line in zip(above, lines, strict=True))


def _for_ruamel(text: str) -> str:
    """It refuses a tab in place of a space, and mangles a list with a comment or an empty line after its anchor."""
    pieces = _pieces(text)
    for number, piece in enumerate(pieces):
        if piece.startswith(("|", ">")):
            opening, newline, rest = piece.partition("\n")
            pieces[number] = opening.replace("\t", " ") + newline + rest
        elif number and pieces[number - 1].startswith("&"):
            pieces[number] = re.sub("(?s).*\n", "\n", piece).replace("\t", " ")
        elif not piece.startswith(("'", '"')):
            pieces[number] = piece.replace("\t", " ")
    return "".join(pieces)


def _editor(text: str) -> YAML:
    editor = YAML()
    editor.Resolver, editor.preserve_quotes, editor.width = _AsTyped, True, sys.maxsize
    dash = re.search(r"^failures:.*\n(?: *(?:#.*)?\n)*( *)- +", text, re.MULTILINE)
    editor.indent(
        mapping=2, sequence=len(dash[0].rpartition("\n")[2]) if dash else 4, offset=len(dash[1]) if dash else 2
    )
    return editor


def edited(text: str, change: Callable[[dict], None]) -> str:
    """The text, after `change` has had the mapping at its top. JSON stays JSON."""
    mark, newline = "\ufeff" * text.startswith("\ufeff"), "\r\n" if "\r\n" in text else "\n"
    text = re.sub("\r\n?", "\n", text.removeprefix(mark)).replace("\N{NO-BREAK SPACE}", " ")
    try:
        document = json.loads(text, parse_float=str) or {}
    except ValueError:
        editor = _editor(text)
        change(document := editor.load(_for_ruamel(text)) or CommentedMap())
        editor.dump(document, stream := io.StringIO())
        text = _with_all_comments(text, stream.getvalue())
    else:
        change(document)
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    return mark + text.replace("\n", newline)
