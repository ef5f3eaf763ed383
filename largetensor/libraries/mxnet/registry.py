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
#: How users spell an operator that is registered with one of these beginnings.
_SPELLINGS = {
    "_npi_": ("np.", "np.random.", "np.linalg."),
    "_np_": ("np.",),
    "_npx_": ("npx.",),
    "_npx__image_": ("npx.image.",),
    "_contrib_": ("nd.contrib.",),
    "_image_": ("nd.image.",),
    "_linalg_": ("nd.linalg.",),
    "_random_": ("nd.random.",),
    "_sparse_": ("nd.sparse.",),
    "_": ("nd._internal._",),
    "": ("nd.",),
}


def namespace_of(name: str) -> str:
    return next(namespace for namespace, start in _NAMESPACES.items() if re.match(start, name))


def spellings(name: str) -> list[str]:
    """The public names that may stand for a registered one. The build says which of them it has."""
    start = max((start for start in _SPELLINGS if name.startswith(start)), key=len)
    return [module + name.removeprefix(start) for module in _SPELLINGS[start] if "_internal" not in module]


def generated_function(name: str) -> str:
    """The function that MXNet generates for a registered name, which passes its keywords on as they are."""
    if name.startswith("_npi_"):
        return f"npi.{name.removeprefix('_npi_')}"
    modules = {"_np_": "mxnet.nd.numpy._op.", "_npx_": "mxnet.nd.numpy_extension._op."}
    for start, module in modules.items():
        if name.startswith(start):
            return module + name.removeprefix(start)
    start = max((start for start in _SPELLINGS if name.startswith(start)), key=len)
    return _SPELLINGS[start][0] + name.removeprefix(start)


def reasons() -> dict[str, str]:
    """Why an operator has no case, by its registered name."""
    return {
        name: entry["why"]
        for entry in read_mapping(Path(__file__).with_name("reasons.yaml")).values()
        for name in entry["operators"]
    }
