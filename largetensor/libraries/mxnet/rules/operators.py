"""An operator of MXNet's also goes by its name in the registry, and by Gluon's layers."""

from __future__ import annotations

from collections.abc import Sequence

from largetensor.rules import operators

#: How a name in each module begins in MXNet's registry, and so in a graph.
_REGISTERED = {
    "nd.contrib.": "_contrib_",
    "nd.image.": "_image_",
    "nd.linalg.": "_linalg_",
    "nd.sparse.": "_sparse_",
    "nd._internal.": "",
    "nd.": "",
    "npi.": "_npi_",
    "np.random.": "_npi_",
    "np.linalg.": "_npi_",
    "np.": "_npi_",
    "npx.image.": "_npx__image_",
    "npx.": "_npx_",
}


class Operator(operators.Operator):
    def __init__(self, signature: str, *aliases: str, blocks: Sequence[str] = ()) -> None:
        super().__init__(signature, *aliases, blocks=[f"gluon.{block}" for block in blocks])

    def registered(self, name: str) -> list[str]:
        module = name[: name.rfind(".") + 1]
        return [_REGISTERED[module] + name.removeprefix(module)] if module in _REGISTERED else []
