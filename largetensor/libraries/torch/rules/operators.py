"""An operator of PyTorch's may also be a tensor's method, one that works in place, and a function of `torch` itself."""

from __future__ import annotations

from collections.abc import Sequence

from largetensor.rules import operators

_FUNCTIONAL = "torch.nn.functional."


def function(signature: str, *aliases: str, methods: Sequence[str] = ()) -> operators.Operator:
    """Of `torch`. Each of its `methods` takes the same arguments, with its own tensor first."""
    others = [*(f"torch.{alias}" for alias in aliases), *(f"torch.Tensor.{name}" for name in methods)]
    return operators.Operator(f"torch.{signature}", *others)


def functional(signature: str, *aliases: str, modules: Sequence[str] = ()) -> operators.Operator:
    """Of `torch.nn.functional`, with the `modules` of `torch.nn` that call it."""
    others = (f"torch.{alias}" for alias in aliases)
    return operators.Operator(_FUNCTIONAL + signature, *others, blocks=[f"torch.nn.{name}" for name in modules])
