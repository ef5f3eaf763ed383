"""Which of the catalogue's operators are one, and every other name that users have for each."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cache

from largetensor import rules
from largetensor.cases.inline import AnyCase
from largetensor.cases.records import Case
from largetensor.libraries.mxnet import kernels

_BY_THE_SAME_NAME = ("Activation", "Embedding", "LayerNorm", "Flatten")
#: Names that MXNet's registry lacks, with a name that stands for the same kernel.
_ALIASES = {
    **{f"gluon.nn.{name}": f"nd.{name}" for name in _BY_THE_SAME_NAME},
    "gluon.nn.Dense": "nd.FullyConnected",
    "gluon.nn.ReflectionPad2D": "nd.pad",
    "gluon.nn.SyncBatchNorm": "nd.contrib.SyncBatchNorm",
    "gluon.nn.DeformableConvolution": "npx.deformable_convolution",
    "gluon.nn.ModulatedDeformableConvolution": "npx.modulated_deformable_convolution",
    "gluon.loss.CTCLoss": "nd.CTCLoss",
    "gluon.Trainer": "gluon.Trainer.step",
    "gluon.Block.load_parameters": "gluon.Block.save_parameters",
    "NDArray.tostype": "nd.cast_storage",
    "mxnet.image.copyMakeBorder": "_cvcopyMakeBorder",
    "nd.load": "nd.save",
    "npx.load": "npx.savez",
    "nd.random.shuffle": "nd.shuffle",
    "nd.histogram": "np.histogram",
    "nd.split_v2": "np.split",
    "np.vsplit": "np.split",
    "np.abs": "np.absolute",
    "np.amax": "np.max",
    "np.amin": "np.min",
    "np.concat": "np.concatenate",
    "np.deg2rad": "np.radians",
    "np.rad2deg": "np.degrees",
    "np.divide": "np.true_divide",
    "np.invert": "np.bitwise_not",
    "np.quantile": "np.percentile",
    "np.median": "np.percentile",
    "np.remainder": "np.mod",
    "np.round": "np.around",
    "np.row_stack": "np.vstack",
}
#: Python's operators, by the functions of `nd` and of `np` that they call.
_OPERATORS = {
    **{"add": ("add", "add"), "sub": ("subtract", "subtract"), "mul": ("multiply", "multiply")},
    **{"truediv": ("divide", "true_divide"), "mod": ("modulo", "mod"), "pow": ("power", "power")},
    **{"eq": ("equal", "equal"), "ne": ("not_equal", "not_equal"), "gt": ("greater", "greater")},
    **{"ge": ("greater_equal", "greater_equal"), "lt": ("lesser", "less"), "le": ("lesser_equal", "less_equal")},
}
#: These call another kernel than the one that MXNet registers under their names.
_MISLED = {"np.repeat": "_npi_repeats", "np.random.power": "_npi_powerd"}


@cache
def _stored() -> dict[str, dict[str, list[str]]]:
    return json.loads(kernels.FILE.read_bytes())


def _records_reaching(kernel: str) -> list[str]:
    return _stored().get(kernel, {}).get("records", [])


names = kernels.names


def cases_behind(name: str, cases: Iterable[AnyCase]) -> list[Case]:
    """Those that reach the kernel of a name which has no case of its own."""
    return kernels.reaching(kernels.behind(name), cases)


def cases_by_kernel(wanted: Iterable[str], cases: Iterable[AnyCase]) -> dict[str, list[str]]:
    by_record: dict[str, list[str]] = {}
    for case in cases:
        if isinstance(case, Case):
            by_record.setdefault(kernels.record_name(case), []).append(case.id)
    return {
        kernel: [case_id for record in _records_reaching(kernel) for case_id in by_record.get(record, [])]
        for kernel in wanted
    }


def _aliases() -> dict[str, str]:
    of_nd = {f"nd.{legacy}": f"NDArray.__{method}__" for method, (legacy, _) in _OPERATORS.items()}
    of_np = {f"np.ndarray.__{method}__": f"np.{function}" for method, (_, function) in _OPERATORS.items()}
    return _ALIASES | of_nd | of_np


def _kernel(name: str, aliases: dict[str, str]) -> str:
    """Or with none that is known, the name itself."""
    name = aliases.get(name, name).replace("mxnet.sym.", "nd.")
    internal = name.removeprefix("nd._internal.").replace("npi.", "_npi_")
    return _MISLED.get(name) or kernels.names().get(name, internal)


def kernels_by_name(ops: Iterable[str]) -> dict[str, str]:
    """For these operators and every other name that is known. Names of one operator have the same value."""
    aliases, own = _aliases(), list(dict.fromkeys(ops))
    found = {name: _kernel(name, aliases) for name in (*own, *kernels.names(), *aliases)}
    found |= {kernel: kernel for kernel in _stored() if kernel not in found}
    for name, operator in rules.spellings().items():
        for each in (name, *operator.blocks):
            found.setdefault(each, found.get(operator.name, operator.name))
    return found
