"""`--model`: check an exported model."""

from __future__ import annotations

from argparse import Namespace

from largetensor.cli import given
from largetensor.model import libraries


def act(arguments: Namespace) -> int:
    return libraries.named(given.parameters(arguments).library).part("models").command(arguments)
