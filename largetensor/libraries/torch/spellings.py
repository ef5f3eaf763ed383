"""Which of PyTorch's names are one operator: its aliases, and the modules that call a function."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from largetensor import rules
from largetensor.cases.inline import AnyCase
from largetensor.libraries.torch import LIBRARY
from largetensor.libraries.torch.names import usual

_F = "torch.nn.functional."
_OF_TORCH = {
    **{"absolute": "abs", "clip": "clamp", "concat": "cat", "concatenate": "cat", "divide": "div", "fix": "trunc"},
    **{"greater": "gt", "greater_equal": "ge", "less": "lt", "less_equal": "le", "not_equal": "ne", "ger": "outer"},
    **{"multiply": "mul", "negative": "neg", "subtract": "sub", "moveaxis": "movedim", "row_stack": "vstack"},
    **{"swapaxes": "transpose", "swapdims": "transpose", "trapz": "trapezoid", "linalg.matmul": "matmul"},
    **{"det": "linalg.det", "inverse": "linalg.inv", "slogdet": "linalg.slogdet", "pinverse": "linalg.pinv"},
    **{"matrix_power": "linalg.matrix_power", "matrix_exp": "linalg.matrix_exp", "special.expit": "sigmoid"},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    **{f"special.{name}": name for name in ("erf", "erfc", "erfinv", "exp2", "expm1", "log1p", "logit", "sinc", "i0")},
    **{f"special.{name}": name for name in ("digamma", "logsumexp", "softmax", "log_softmax", "xlogy", "round")},
    **{f"nn.functional.{name}": name for name in ("softmax", "log_softmax", "sigmoid", "tanh")},
    **{f"Tensor.__{name}__": name for name in ("add", "sub", "mul", "pow", "neg", "matmul")},
    **{f"Tensor.__{name}__": name for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    **{"Tensor.__truediv__": "div", "Tensor.__floordiv__": "floor_divide", "Tensor.__mod__": "remainder"},
    **{f"Tensor.{name}": "Tensor.to" for name in ("float", "half", "bfloat16", "double", "long", "int", "bool")},
    **{"relu": "nn.functional.relu", "nn.Softmax": "softmax", "nn.LogSoftmax": "log_softmax", "nn.Tanh": "tanh"},
    "nn.Sigmoid": "sigmoid",
}
_MODULES = {
    **{name: name.lower() for name in ("ReLU", "ReLU6", "GELU", "SiLU", "ELU", "SELU", "CELU", "GLU", "PReLU", "Mish")},
    **{name: name.lower() for name in ("Softplus", "Hardswish", "Hardtanh", "Linear", "Bilinear", "Embedding")},
    **{"LeakyReLU": "leaky_relu", "Dropout": "dropout", "EmbeddingBag": "embedding_bag", "Upsample": "interpolate"},
    **{"LayerNorm": "layer_norm", "RMSNorm": "rms_norm", "GroupNorm": "group_norm", "PixelShuffle": "pixel_shuffle"},
    **{"MSELoss": "mse_loss", "L1Loss": "l1_loss", "CrossEntropyLoss": "cross_entropy", "NLLLoss": "nll_loss"},
    **{"BCELoss": "binary_cross_entropy", "BCEWithLogitsLoss": "binary_cross_entropy_with_logits"},
}
#: These come in one, two and three dimensions.
_IN_EACH_RANK = {
    **{"Conv": "conv{}d", "ConvTranspose": "conv_transpose{}d", "MaxPool": "max_pool{}d", "AvgPool": "avg_pool{}d"},
    **{"AdaptiveAvgPool": "adaptive_avg_pool{}d", "AdaptiveMaxPool": "adaptive_max_pool{}d"},
    **{"BatchNorm": "batch_norm", "InstanceNorm": "instance_norm", "ReflectionPad": "pad", "ReplicationPad": "pad"},
}


@cache
def names() -> dict[str, str]:
    """The catalogue's name for each other one."""
    ranked = {f"{module}{n}d": function.format(n) for module, function in _IN_EACH_RANK.items() for n in (1, 2, 3)}
    modules = {f"torch.nn.{module}": _F + function for module, function in (_MODULES | ranked).items()}
    return modules | {f"torch.{alias}": f"torch.{name}" for alias, name in _OF_TORCH.items()}


def cases_behind(name: str, cases: Iterable[AnyCase]) -> list[AnyCase]:
    op = names().get(usual(name), usual(name))
    return [case for case in cases if case.op in (op, op.replace(".Tensor.", "."))]


def cases_by_kernel(wanted: Iterable[str], cases: Iterable[AnyCase]) -> dict[str, list[str]]:
    """No case is known to reach an operator but its own."""
    return {}


def kernels_by_name(ops: Iterable[str]) -> dict[str, str]:
    """For these operators and every other name that is known. Names of one operator have the same value."""
    found = names() | {op: op for op in ops}
    for name, operator in rules.spellings(LIBRARY).items():
        for each in (name, *operator.blocks):
            found.setdefault(each, found.get(operator.name, operator.name))
    return found
