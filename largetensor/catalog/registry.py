"""What the catalogue knows of the names in MXNet's registry of operators."""

from __future__ import annotations

import re
from pathlib import Path

from largetensor.model.yaml_files import read_mapping

#: An operator belongs to the first of these whose pattern its registered name starts with.
_NAMESPACES = {
    "np": "_npi?_",
    "npx": "_npx_",
    "nd.contrib": "_contrib_",
    "nd.image": "_image_|_cv",
    "nd.linalg": "_linalg_",
    "nd.random": "_random_|_sample_|_shuffle",
    "nd.sparse": "_sparse_",
    "nd": "",
}


def namespace_of(name: str) -> str:
    return next(namespace for namespace, start in _NAMESPACES.items() if re.match(start, name))


def reasons() -> dict[str, str]:
    """Why an operator has no case, by its registered name."""
    return {
        name: entry["why"]
        for entry in read_mapping(Path(__file__).with_name("reasons.yaml")).values()
        for name in entry["operators"]
    }
