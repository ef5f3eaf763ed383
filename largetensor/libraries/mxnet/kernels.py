"""Which kernel stands behind a name that users write, and which cases reach it. kernels.json is generated."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from largetensor.cases.inline import AnyCase
from largetensor.cases.records import Case

FILE = Path(__file__).with_name("kernels.json")
_WINDOWS = [f"{rank}D" for rank in (1, 2, 3)]
#: Gluon's layers that have no case of their own.
_LAYERS = {
    "RNN": ["rnn.RNN", "rnn.LSTM", "rnn.GRU"],
    "Convolution": [f"nn.Conv{rank}" for rank in _WINDOWS],
    "Deconvolution": [f"nn.Conv{rank}Transpose" for rank in _WINDOWS],
    "Pooling": [f"nn.{kind}Pool{rank}" for kind in ("Max", "Avg", "GlobalMax", "GlobalAvg") for rank in _WINDOWS],
    "LeakyReLU": ["nn.LeakyReLU", "nn.PReLU", "nn.ELU", "nn.SELU", "nn.GELU"],
    **{name: [f"nn.{name}"] for name in ("BatchNorm", "GroupNorm", "InstanceNorm", "Dropout")},
}


@cache
def _stored() -> dict[str, dict[str, list[str]]]:
    """For each kernel, the `names` that MXNet gives it and the `records` that reach it."""
    return json.loads(FILE.read_bytes())


@cache
def names() -> dict[str, str]:
    """The kernel behind each name."""
    layers = {f"gluon.{layer}": kernel for kernel, its_layers in _LAYERS.items() for layer in its_layers}
    return layers | {name: kernel for kernel, entry in _stored().items() for name in entry["names"]}


def behind(name: str) -> str:
    """The name may also be the kernel's own."""
    return names().get(name.removeprefix("mx.").removeprefix("mxnet."), name)


def record_name(case: Case) -> str:
    return f"{case.op}/{case.record.mode}".rstrip("/")


def reaching(kernel: str, cases: Iterable[AnyCase]) -> list[Case]:
    records = set(_stored().get(kernel, {}).get("records", []))
    return [case for case in cases if records and isinstance(case, Case) and record_name(case) in records]
