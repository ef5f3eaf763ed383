"""What a cell shows. A script has no cells, and gets the text."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jinja2
from IPython import get_ipython
from IPython.display import display
from markupsafe import Markup

from largetensor.report import fragments

_TEMPLATES = fragments.TEMPLATES.overlay(
    loader=jinja2.ChoiceLoader([jinja2.PackageLoader(f"largetensor.{name}") for name in ("notebook", "report")])
)


def piece(name: str, *arguments: Any) -> Markup:
    """The HTML of a macro in cells.html.j2."""
    return Markup(getattr(_TEMPLATES.get_template("cells.html.j2").module, name)(*arguments))


def show(html: str, text: str = "") -> None:
    if get_ipython():
        display({"text/html": html, "text/plain": text}, raw=True)
    elif text:
        print(text, flush=True)


def tell(text: str) -> None:
    show(piece("note", text), text)


def warn(text: str) -> None:
    show(piece("warning", text), text)


@contextmanager
def brief_interrupts() -> Iterator[None]:
    """IPython shows one line for an interrupt, in place of a traceback through our insides."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        line = "Interrupted. The cases that had finished are kept: run the cell again to go on."
        vars(interrupt)["_render_traceback_"] = lambda: [line]
        raise
