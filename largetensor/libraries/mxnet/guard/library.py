"""What the guard asks of MXNet: only what is known of an array without waiting for its values."""

from __future__ import annotations

import ctypes
import os
import threading
from functools import cache, reduce
from types import FunctionType
from typing import Any

import mxnet as mx
import numpy as np

from largetensor.rules import Input

Array = mx.nd.NDArray
#: The default of a generated function's options.
NOT_GIVEN = mx.base._Null
#: The library again, with calls that keep the interpreter's lock, which makes them quicker.
_LIBRARY = ctypes.PyDLL(mx.base._LIB._name, handle=mx.base._LIB._handle)
get_shape = getattr(_LIBRARY, "MXNDArrayGetShapeEx64", None) or _LIBRARY.MXNDArrayGetShape64  # the first is 1.x's
get_dtype = _LIBRARY.MXNDArrayGetDType
get_recording = _LIBRARY.MXAutogradIsRecording
_get_gradient, _free = _LIBRARY.MXNDArrayGetGrad, _LIBRARY.MXNDArrayFree

_HOMES = {
    "mxnet": mx,
    "nd": mx.nd,
    "np": mx.np,
    "npx": mx.npx,
    "npi": mx.nd.numpy._internal,
    "gluon": mx.gluon,
    "NDArray": Array,
}


class Slots:
    """Where the library's C functions leave their answers, with the pointers that they take made beforehand."""

    def __init__(self) -> None:
        self.rank, self.lengths = ctypes.c_int(), ctypes.POINTER(ctypes.c_int64)()
        self.dtype, self.recording = ctypes.c_int(), ctypes.c_bool()
        self.to_rank, self.to_lengths = ctypes.byref(self.rank), ctypes.byref(self.lengths)
        self.to_dtype, self.to_recording = ctypes.byref(self.dtype), ctypes.byref(self.recording)
        self.gradient = ctypes.c_void_p()
        self.to_gradient = ctypes.byref(self.gradient)
        #: Gluon is making a graph of a block. Nothing runs then, unless an array is asked for a shape that it lacks.
        self.is_tracing = False


class PerThread(threading.local):
    def __init__(self) -> None:
        self.slots = Slots()


def version() -> str:
    """As PyPI spells it."""
    return mx.__version__.replace("beta", "b")


def function(spelling: str) -> FunctionType | None:
    """Of a name such as `np.ndarray.take`. None if this build lacks it, or has not written it in Python."""
    home, *path = spelling.split(".")
    found = reduce(lambda owner, name: getattr(owner, name, None), path, _HOMES.get(home))
    return found if isinstance(found, FunctionType) else None


def dtype_name(dtype: Any) -> str:
    kind = np.dtype(dtype)
    return kind.names[0] if kind.names else kind.name  # MXNet's bfloat16 is a record with one field


def as_input(array: Any, wants_gradient: bool = False) -> Input:
    """Of one of MXNet's arrays, or of NumPy's. One that has no shape yet is taken to be empty."""
    if array.shape is None or (isinstance(array, Array) and Array.dtype.fget(array) is None):
        return Input((0,))
    return Input(array.shape, dtype_name(array.dtype), getattr(array, "stype", "default"), wants_gradient)


def shape_of(handle: Any, slots: Slots) -> tuple[int, ...]:
    """One that is not known yet has no axes."""
    get_shape(handle, slots.to_rank, slots.to_lengths)
    return tuple(slots.lengths[: slots.rank.value]) if slots.rank.value > 0 else ()


def dtype_of(handle: Any, slots: Slots) -> str:
    get_dtype(handle, slots.to_dtype)
    return dtype_name(mx.ndarray.ndarray._DTYPE_MX_TO_NP[slots.dtype.value])


def has_gradient_attached(array: Any, slots: Slots) -> bool:
    _get_gradient(array.handle, slots.to_gradient)
    if is_attached := bool(slots.gradient):
        _free(slots.gradient)
    return is_attached


def is_a_recorded_result(array: Any) -> bool:
    """Whether a backward pass goes on through it. It is slow to say no, which the library does with an error."""
    handle = ctypes.c_void_p()
    if _LIBRARY.MXAutogradGetSymbol(array.handle, ctypes.byref(handle)):
        return False
    return mx.sym.Symbol(handle).get_children() is not None  # a constant that the record has met has none


@cache
def _sums_as_onednn_does() -> bool:
    """oneDNN loses each 1 that it adds to 2^24, and MXNet's own kernel does not."""
    with mx.autograd.pause():
        terms = mx.nd.array([2**24] * 256 + [1] * 4096, mx.cpu())
        return bool(mx.nd.sum(terms).asscalar() != 2**32 + 4096)


def uses_onednn() -> bool:
    """MXNet reads its switch once, at its first operator, so a switch that was set after that is not believed."""
    if not any(name in ("ONEDNN", "MKLDNN") and each.enabled for name, each in mx.runtime.Features().items()):
        return False
    return "MXNET_ONEDNN_ENABLED" not in os.environ or _sums_as_onednn_does()


def cached_op_call() -> FunctionType | None:
    """What runs the graph of a hybridized block, or of a symbol's executor."""
    return function("nd.CachedOp.__call__") if hasattr(mx.nd.CachedOp, "get_optimized_symbol") else None


def parsed_graph(text: str) -> Any:
    return mx.sym.fromjson(text)


def array_constructor() -> FunctionType:
    """Every array passes through it, with its handle."""
    return mx._ctypes.ndarray.NDArrayBase.__init__


def invokers() -> tuple[FunctionType | None, FunctionType | None]:
    """Every operator goes through one of them: by its handle, as those of `nd` do, or as a packed function."""
    return function("nd._internal._imperative_invoke"), function("mxnet._ffi._ctypes.function.FunctionBase.__call__")


def registered_name(handle: int) -> str:
    name = ctypes.c_char_p()
    _LIBRARY.MXSymbolGetAtomicSymbolName(ctypes.c_void_p(handle), ctypes.byref(name))
    return (name.value or b"").decode()


@cache
def packed_names() -> dict[int, str]:
    """The registered names of the operators behind packed functions, by the functions' ids."""
    modules = {"_npi_": mx.nd.numpy._api_internal, "_npx_": mx.nd.numpy_extension._api_internal}
    return {id(each): prefix + name for prefix, module in modules.items() for name, each in vars(module).items()}
