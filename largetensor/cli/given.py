"""The parameters that the flags, the params file and an earlier run add up to."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import Any

from largetensor.model import libraries, shipped_files
from largetensor.model.errors import BadParameters, validated
from largetensor.model.parameters import Parameters
from largetensor.model.yaml_files import read_mapping

_PROFILES = ("quick", "sweep", "nightly", "smoke")


def profile(arguments: Namespace) -> dict[str, Any]:
    name, library = arguments.params or "quick", validated(Parameters, {"library": arguments.library}).library
    if name not in _PROFILES or Path(name).is_file():
        return read_mapping(Path(name))
    own = libraries.named(library).profiles / f"{name}.yaml"
    return read_mapping(own if own.exists() else shipped_files.PROFILES / own.name)


def flags(arguments: Namespace) -> dict[str, Any]:
    return {
        key: value for key, value in vars(arguments).items() if key in Parameters.model_fields and value is not None
    }


def parameters(arguments: Namespace) -> Parameters:
    """Of a new run. `earlier.parameters` also heeds --resume and --failed."""
    if arguments.shape and arguments.model is None:
        raise BadParameters("--shape needs --model")
    asked = validated(Parameters, profile(arguments) | flags(arguments))
    libraries.use(asked.library)
    return asked
