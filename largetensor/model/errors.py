"""Refusing bad input in one line that names the cause."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)


class BadParameters(ValueError):
    """Something that the user gave cannot be used. The message says what, in one line."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback through our insides."""
        return [f"{type(self).__name__}: {self}"]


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
