"""Editing a YAML file as text, so that all else in it stays as its owner wrote it: order, quotes and comments."""

from __future__ import annotations

import math
import re
import textwrap
from typing import Any

import yaml


class OneLine(dict):
    """A mapping that is written in braces."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(OneLine, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True))
_Dumper.add_representer(tuple, lambda dumper, data: dumper.represent_sequence("tag:yaml.org,2002:seq", data, True))


def _dumped(value: Any, in_braces: bool = False) -> str:
    return yaml.dump(value, Dumper=_Dumper, default_flow_style=in_braces, sort_keys=False, width=math.inf)


def child(mapping: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = mapping.value if isinstance(mapping, yaml.MappingNode) else []
    return next((value for name, value in pairs if name.value == key), None)


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


class YamlText:
    """The edits are all to the text as it was given, so finish with `edited` before asking for more."""

    def __init__(self, text: str) -> None:
        self._text, self._newline = text, "\r\n" if "\r\n" in text else "\n"
        readable = text.replace("\N{NO-BREAK SPACE}", " ")
        self.root: yaml.Node | None = yaml.compose(readable, yaml.BaseLoader)
        self._tokens = [token for token in yaml.scan(readable) if token.start_mark.index < token.end_mark.index]
        self._edits: list[tuple[int, int, str]] = []

    def _end_of(self, node: yaml.Node) -> int:
        """A block's own end takes in the comments that follow it."""
        if not _is_block(node):
            return len(self._text[: node.end_mark.index].rstrip())
        return self._end_of(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])

    def _end_of_line(self, index: int) -> int:
        return index + len(re.split(r"(?<=\n)", self._text[index:], maxsplit=1)[0])

    def remove(self, collection: yaml.Node, item: Any) -> None:
        """An item of a list, or a pair of a mapping. Any comment on its lines stays."""
        first, last = item if isinstance(item, tuple) else (item, item)
        start, stop = first.start_mark.index, self._end_of(last)
        if not _is_block(collection):
            following = next(token for token in self._tokens if token.start_mark.index >= stop)
            has_comma = isinstance(following, yaml.FlowEntryToken)
            self._edits.append((start, following.end_mark.index if has_comma else stop, ""))
            return
        if isinstance(collection, yaml.SequenceNode):
            dashes = (token.start_mark.index for token in self._tokens if isinstance(token, yaml.BlockEntryToken))
            start = max(dash for dash in dashes if dash < start)
        indent = start - self._text.rfind("\n", 0, start) - 1
        start, stop = start - indent, self._end_of_line(stop)
        inside = [token for token in self._tokens if start <= token.start_mark.index < stop]
        edges = [start, *(mark.index for token in inside for mark in (token.start_mark, token.end_mark)), stop]
        gaps = (self._text[begin:end] for begin, end in zip(edges[::2], edges[1::2], strict=True))
        comments = [comment for gap in gaps for comment in re.findall(r"#[^\r\n]*", gap)]
        self._edits.append((start, stop, "".join(f"{' ' * indent}{comment}\n" for comment in comments)))

    def _insert_lines(self, index: int, lines: str, indent: int) -> None:
        at = self._end_of_line(index)
        is_mid_line = self._text[:at].lstrip("\ufeff")[-1:] not in ("", "\n")
        self._edits.append((at, at, "\n" * is_mid_line + textwrap.indent(lines, " " * indent)))

    def _add_to(self, collection: yaml.Node, items: list | dict) -> None:
        if _is_block(collection):
            # A list under a key starts at its first dash, which may stand directly under that key.
            first = next(token for token in self._tokens if token.end_mark.index >= collection.start_mark.index)
            column = (first if isinstance(first, yaml.BlockEntryToken) else collection).start_mark.column
            self._insert_lines(self._end_of(collection), _dumped(items), column)
        else:
            at, inner = collection.start_mark.index + 1, _dumped(items, in_braces=True).strip()[1:-1]
            self._edits.append((at, at, inner + ", " * bool(collection.value)))

    def extend(self, key: str, items: list | dict) -> None:
        """Add to the list or the mapping under a key at the top of the file."""
        node = child(self.root, key)
        if not isinstance(self.root, yaml.MappingNode):
            self._insert_lines(len(self._text), f"{key}:\n{textwrap.indent(_dumped(items), '  ')}", 0)
        elif not node:
            self._add_to(self.root, {key: items})
        elif (isinstance(node, yaml.CollectionNode) and node.value) or not _is_block(self.root):
            self._add_to(node, items)
        else:  # nothing, `null` or empty brackets
            self._edits.append((node.start_mark.index, node.end_mark.index, ""))
            self._insert_lines(node.end_mark.index, _dumped(items), self.root.start_mark.column + 2)

    def edited(self) -> str:
        text = self._text
        for start, stop, new in sorted(self._edits, key=lambda edit: edit[:2], reverse=True):
            text = text[:start] + new.replace("\n", self._newline) + text[stop:]
        return text
