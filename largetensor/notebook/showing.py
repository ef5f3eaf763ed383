"""What a cell shows. A script has no cells, and gets the text."""

from __future__ import annotations

from IPython import get_ipython
from IPython.display import display


def show(html: str, text: str = "") -> None:
    if get_ipython():
        display({"text/html": html, "text/plain": text}, raw=True)
    elif text:
        print(text, flush=True)
