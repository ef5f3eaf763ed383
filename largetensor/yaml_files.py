"""Reading the files that users write, with errors of one line that name the cause."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)


class BadParameters(ValueError):
    """Something that the user gave cannot be used. The message says what, in one line."""


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> dict:
        keys = [key.value for key, _ in node.value]
        if twice := next((key for key, _ in reversed(node.value) if keys.count(key.value) > 1), None):
            raise yaml.MarkedYAMLError(problem=f"{twice.value!r} is given twice", problem_mark=twice.start_mark)
        return super().construct_mapping(node, deep)


def read_mapping(path: Path) -> dict[str, Any]:
    try:
        # Lines pasted from a web page or a chat come with no-break spaces.
        content = yaml.load(path.read_bytes().replace("\N{NO-BREAK SPACE}".encode(), b" "), _Loader)
    except OSError as error:
        raise BadParameters(f"cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadParameters(f"{path}{line}: {error.problem}") from None
    except yaml.YAMLError as error:
        raise BadParameters(f"{path} is not YAML text: {str(error).splitlines()[0]}") from None
    if not isinstance(content, dict | None):
        raise BadParameters(f"{path} must hold lines of `key: value`")
    return {str(key): value for key, value in (content or {}).items()}


def suggestion(word: str, choices: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(word, list(choices), n=1, cutoff=0.5)
    return f"; did you mean {nearest[0]}?" if nearest else ""


def validated(model: type[Model], values: dict[str, Any], origin: str = "") -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        place = ".".join(map(str, first["loc"]))
        if first["type"] == "extra_forbidden":
            raise BadParameters(f"{origin}unknown key {place!r}{suggestion(place, model.model_fields)}") from None
        text = first["msg"].removeprefix("Value error, ")
        raise BadParameters(f"{origin}{place}: {text}" if place else f"{origin}{text}") from None
