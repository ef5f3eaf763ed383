"""Reading the YAML files that users write. Every value stays the text that was typed, for our own parsers to read."""

from __future__ import annotations

import codecs
import re
from pathlib import Path
from typing import Any

import yaml

from largetensor.model.errors import BadParameters

_MOST_BYTES, _MOST_VALUES, _DEEPEST = 2**24, 10**6, 16
#: By the character at which YAML gave up, which its own message does not name.
_HINTS = {"\t": ": indent with spaces, not tabs", "`": ": remove the backticks"}


class _Loader(yaml.CSafeLoader):
    """YAML's own guesses would read `010` as 8, `6:00` as 360 and `1.10` as 1.1."""

    yaml_implicit_resolvers: dict = {}

    def construct_mapping(self, node: Any, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be plain text", problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("(~|null|Null|NULL|None|)$"), [*"~nN", ""])
_Loader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile("<<$"), ["<"])


#: By the first character of a value. Whatever writes these files must go by the same.
IMPLICIT_TAGS = _Loader.yaml_implicit_resolvers


def encoding_of(stored: bytes) -> str:
    """YAML is UTF-8, unless it starts with the mark of UTF-16."""
    return {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(stored[:2], "utf-8")


def _refuse_too_much(text: str) -> None:
    """Count the values that the file stands for, with its aliases written out, before any is built."""
    count, open_since, sizes = 0, [], dict[str, int]()
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_since.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_since.pop()
            sizes[anchor or ""] = count - start
        elif isinstance(event, yaml.AliasEvent):
            is_inside_itself = any(anchor == event.anchor for anchor, _ in open_since)
            count += _MOST_VALUES if is_inside_itself else sizes.get(event.anchor or "", 0)
        count += 1
        if count > _MOST_VALUES or len(open_since) > _DEEPEST:
            problem = f"past the limit of {_MOST_VALUES:,} values, nested {_DEEPEST} deep"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]


def _where_and_what(error: yaml.MarkedYAMLError, text: str) -> str:
    if not (mark := error.problem_mark):
        return f": {error.problem}"
    line = "".join(text.splitlines()[mark.line : mark.line + 1]).lstrip("\ufeff")
    hint = ""
    if "alias" in f"{error.context} {error.problem}":
        hint = ": put a value that starts with `*` in quotes"
    elif isinstance(error, yaml.scanner.ScannerError):
        hint = _HINTS.get(line[mark.column : mark.column + 1], "")
    return f", line {mark.line + 1}: {error.problem}{hint}"


def read_mapping(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            stored = file.read(_MOST_BYTES + 1)
        if len(stored) > _MOST_BYTES:
            raise BadParameters(f"{path} is past the limit of {_MOST_BYTES // 2**20} MiB")
        # Lines pasted from a web page or a chat come with no-break spaces.
        _refuse_too_much(text := stored.decode(encoding_of(stored)).replace("\N{NO-BREAK SPACE}", " "))
        content = yaml.load(text, _Loader)
    except OSError as error:
        raise BadParameters(f"cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        raise BadParameters(f"{path}{_where_and_what(error, text)}") from None
    except BadParameters:
        raise
    except UnicodeError:
        raise BadParameters(f"{path} is not YAML text: save it as UTF-8") from None
    except (yaml.YAMLError, ValueError) as error:  # a value that does not fit its explicit tag is a ValueError
        raise BadParameters(f"{path} is not YAML text: {str(error).splitlines()[0]}") from None
    if not isinstance(content, dict | None):
        raise BadParameters(f"{path} must hold lines of `key: value`")
    return {str(key): value for key, value in (content or {}).items()}
