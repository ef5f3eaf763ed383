"""Everything that a worker asks of MXNet. `worker/library.py` says what the functions that it shares are for."""

from __future__ import annotations

import ctypes
import hashlib
import json
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from packaging.version import Version

from largetensor.cases.problem import Gradient
from largetensor.oracle.dtypes import BFLOAT16
from largetensor.worker import launch, memory, shim
from largetensor.worker.library import CASE_FILE, Array, Unanswered
from largetensor.worker.requests import Build

with warnings.catch_warnings():
    # MXNet flushes subnormals to zero, and NumPy remarks on it once for each float type.
    warnings.filterwarnings("ignore", "The value of the smallest subnormal")
    import mxnet as mx

    _FLOAT_LIMITS = [np.finfo(kind) for kind in (np.float32, np.float64)]

FILLS_GIVEN_GRADIENTS, HAS_SCALARS = True, False
#: In MXNet's words and oneDNN's. An input can also be singular once it is rounded to that dtype.
REFUSES_A_DTYPE = re.compile(
    r"(?i)type(?!Error)|float|FP\d|int\d|support|not impl|could not create|Incompatible attr|numpy\.void"
    r"|Invalid Input: 'bool'|MXNET_BYTEORDER|is exactly zero"
)

_WIDE = "INT64_TENSOR_SIZE"
#: A buffer of this many bytes may be mostly scratch, and so larger than the machine's memory.
_LARGE = 2**25
#: How MXNet spells a dtype that NumPy lacks.
_BFLOAT16 = np.dtype([("bfloat16", np.uint16)])
_NO_SUCH_OPTION = re.compile(
    "unexpected keyword argument|required positional argument|Cannot find argument|valid values are|is not registered"
    "|only 1D or 2D Deconvolution|only supports uint8"
)

# DLPack's codes for the dtypes that `from_numpy` has left out. MXNet 1.x keeps the table in another module.
getattr(mx, "dlpack", mx.nd.ndarray).DLDataType.TYPE_MAP.update({"int8": (0, 8, 1), "bfloat16": (4, 16, 1)})

_MODULES = {
    "mxnet": mx,
    "nd": mx.nd,
    "npi": mx.nd.numpy._internal,
    "np": mx.np,
    "npx": mx.npx,
    "gluon": mx.gluon,
    "autograd": mx.autograd,
    "NDArray": mx.nd.NDArray,
}


def own_dtype(dtype: Any) -> Any:
    return _BFLOAT16 if np.dtype(dtype) == BFLOAT16 else dtype


def numpys_dtype(dtype: Any) -> np.dtype:
    return np.dtype(BFLOAT16 if dtype == _BFLOAT16 else dtype)


def start(native: bool) -> None:
    if native:
        # Read at the first operator, not at import. The second is the name in MXNet 1.x.
        os.environ.update(MXNET_ONEDNN_ENABLED="0", MXNET_MKLDNN_ENABLED="0")


@contextmanager
def on_one_thread() -> Iterator[None]:
    """MXNet still counts on all its threads, so it picks the same loops, and cuts them the same way."""
    if not hasattr(openmp := mx.base._LIB, "omp_get_max_active_levels"):  # a build without OpenMP
        yield
        return
    before = openmp.omp_get_max_active_levels()
    openmp.omp_set_max_active_levels(0)
    try:
        yield
    finally:
        openmp.omp_set_max_active_levels(before)


def parts_at_work(shapes: Iterable[tuple[int, ...]], team: int) -> set[float]:
    """OpenMP shares its loops out evenly."""
    return set()


def why_not_here(native: bool) -> str | None:
    if native == (os.environ.get("MXNET_ONEDNN_ENABLED") == "0"):
        return None
    return f"needs oneDNN {'off: start Jupyter with' if native else 'on: start Jupyter without'} MXNET_ONEDNN_ENABLED=0"


def takes_np(op: str) -> bool:
    """Whether the operator takes `mx.np` arrays rather than `mx.nd` ones."""
    return op.startswith(("np.", "npx.", "npi.", "gluon.", "mxnet.nd.numpy"))


def _fingerprint() -> str:
    """Of the library, its Python package and the user's switches. A fork keeps its version from commit to commit."""
    digest = hashlib.sha256(repr((mx.__version__, launch.switches())).encode())
    for path in [Path(mx.base._LIB._name), *sorted(Path(mx.__file__).parent.rglob("*.py"))]:
        with path.open("rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    return digest.hexdigest()[:12]


def build() -> Build:
    commit = ctypes.c_char_p()
    if hasattr(mx.base._LIB, "MXGetCommitHash"):
        mx.base._LIB.MXGetCommitHash(ctypes.byref(commit))
    features = sorted(name for name, feature in mx.runtime.Features().items() if feature.enabled)
    version = str(Version(mx.__version__))  # "2.0.0beta1" is "2.0.0b1" on PyPI
    description = {"version": version, "commit": (commit.value or b"").decode().strip(), "features": features}
    narrow = f"MXNet {version} lacks {_WIDE}, which this size needs: build it with -DUSE_{_WIDE}=ON"
    return Build(description, _fingerprint(), launch.switches(), None if _WIDE in features else narrow)


def has(op: str) -> bool:
    first, *rest = op.split(".")
    try:
        return callable(reduce(getattr, rest, _MODULES[first]))
    except (KeyError, AttributeError):
        return False


def registered() -> dict[str, list[str]]:
    """The build's forward operators, each under its own name, with its aliases."""
    library, aliases = mx.base._LIB, defaultdict(list)
    count, listed = ctypes.c_uint(), ctypes.POINTER(ctypes.c_char_p)()
    mx.base.check_call(library.MXListAllOpNames(ctypes.byref(count), ctypes.byref(listed)))
    for alias in listed[: count.value]:
        handle, name, unused = ctypes.c_void_p(), ctypes.c_char_p(), ctypes.byref(ctypes.c_void_p())
        mx.base.check_call(library.NNGetOpHandle(alias, ctypes.byref(handle)))
        mx.base.check_call(library.MXSymbolGetAtomicSymbolInfo(handle, ctypes.byref(name), *[unused] * 7))
        aliases[(name.value or b"").decode()].append(alias.decode())
    return {name: aliases[name] for name in sorted(aliases) if "backward" not in name.lower()}


def kernels_reached(code: str, variables: dict[str, Any]) -> list[str]:
    """The operators that the profiler sees while `code` runs, whether or not it ends in an error."""
    # MXNet deletes the file that is named here, so it must not be the null device.
    mx.profiler.set_config(profile_memory=False, profile_api=False, aggregate_stats=True, filename="")
    mx.profiler.set_state("run")
    with suppress(Exception):
        execute(code, variables)
    mx.profiler.set_state("stop")
    seen = json.loads(mx.profiler.dumps(format="json", reset=True))["Time"].get("operator", {})
    return re.findall(r"\w+", " ".join(seen))  # a graph's operators are run, and named, several at a time


def begin(seed: int) -> None:
    """Put this thread in the state that `import mxnet` leaves the main thread in, with a known seed."""
    mx.npx.set_np()
    mx.autograd.set_recording(False)
    mx.autograd.set_training(False)
    mx.random.seed(seed)


def wrap(array: np.ndarray, as_np: bool = False) -> Array:
    """An MXNet array on the same memory."""
    # Not from_dlpack: NumPy 1.23's deleter aborts if MXNet calls it without the GIL, as it does to free a view.
    wrapped = mx.nd.from_numpy(array.view())
    return wrapped.as_np_ndarray() if as_np else wrapped


def operand(array: np.ndarray, op: str) -> Array:
    return wrap(array, takes_np(op))


def is_array(value: object) -> bool:
    return isinstance(value, mx.nd.NDArray)


def copied(array: np.ndarray, as_np: bool) -> Array:
    """In MXNet's own memory, whose alignment some kernels need."""
    own = mx.nd.empty(array.shape, dtype=own_dtype(array.dtype))
    view(own)[...] = array
    return own.as_np_ndarray() if as_np else own


def view(array: Array) -> np.ndarray:
    """A NumPy view of an MXNet array's own memory. MXNet's slicing and copying play no part, as they are under test."""
    if isinstance(array, np.ndarray):
        return array.view(BFLOAT16) if array.dtype == _BFLOAT16 else array
    array.wait_to_read()
    dtype = numpys_dtype(array.dtype)
    if not array.size:
        return np.empty(array.shape, dtype)
    address = ctypes.c_void_p()
    mx.base.check_call(mx.base._LIB.MXNDArrayGetData(array.handle, ctypes.byref(address)))
    return memory.array_at(address.value or 0, array.shape, dtype, owner=array)


def settle(arrays: Iterable[Array]) -> None:
    """oneDNN may leave a gradient or a weight in an order of its own, which MXNet undoes when asked for the data."""
    wait()
    for array in arrays:
        view(array)


def parts(out: Any) -> list[Array]:
    """The dense arrays in a call's result. A sparse array has its values, its indices and any row pointers."""
    if isinstance(out, list | tuple):
        return [part for item in out for part in parts(item)]
    storage = getattr(out, "stype", "default")
    if storage != "default":
        return [out.data, out.indices, *([out.indptr] if storage == "csr" else [])]
    return [] if out is None else [out]


def wait() -> None:
    """Errors surface here, not at the call."""
    mx.nd.waitall()


def execute(code: str, variables: dict[str, Any]) -> list[Array]:
    namespace = _MODULES | variables
    try:
        exec(compile(code, CASE_FILE, "exec"), namespace)
        wait()
        return parts(namespace["out"])
    finally:
        namespace.clear()  # a lambda in the code would keep every tensor alive until the next garbage collection


def recording(variables: Sequence[Array], buffers: Sequence[Array]) -> AbstractContextManager:
    mx.autograd.mark_variables(list(variables), list(buffers))
    return mx.autograd.record()


def between_the_passes() -> None:
    """Any operator may overwrite the workspace. The worker's one would else favour the gradient."""
    mx.nd.SequenceLast(mx.nd.ones((1, 2**14))).wait_to_read()  # fills it with ones


def backward(outputs: Sequence[Array], heads: Sequence[Array], keeps_graph: bool = False) -> None:
    mx.autograd.backward(list(outputs), list(heads), retain_graph=keeps_graph)
    wait()


def gradients(outputs: Sequence[Array], heads: Sequence[Array], variables: Sequence[Array]) -> list[Array]:
    backward(outputs, heads)
    return []


def marked(variable: Array, is_sparse: bool) -> Array:
    """The gradient that a backward pass will fill. Unlike `attach_grad`'s, a dense one is not cleared first."""
    if is_sparse:
        gradient = mx.nd.sparse.zeros("row_sparse", variable.shape, dtype=variable.dtype)
    else:
        view(gradient := mx.nd.empty(variable.shape, dtype=variable.dtype))
    mx.autograd.mark_variables([variable], [gradient])
    return gradient


def mode(is_training: bool, is_recorded: bool) -> AbstractContextManager:
    return (mx.autograd.record if is_recorded else mx.autograd.pause)(train_mode=is_training)


def _outputs(code: str, variables: dict[str, Array], written: list[str]) -> list[np.ndarray]:
    returned = [view(part) for part in execute(code, variables)]
    others = (view(variables[name]) for name in written)
    return [*returned, *(each for each in others if not any(np.may_share_memory(each, out) for out in returned))]


def _gradients(code: str, variables: dict[str, Array], gradient: Gradient, as_np: bool) -> list[np.ndarray]:
    """They are taken together, as in training: some kernels skip one gradient unless another is wanted too."""
    names, heads = gradient
    for name in names:
        variables[name].attach_grad()
    with mx.autograd.record():
        results = execute(code, variables)
    shaped = (
        head.astype(numpys_dtype(out.dtype), "C").reshape(out.shape) for head, out in zip(heads, results, strict=True)
    )
    backward(results, [wrap(head, as_np) for head in shaped])
    return [view(variables[name].grad) for name in names]


def small_answers(
    op: str, code: str, arrays: dict[str, np.ndarray], written: list[str], gradient: Gradient | None
) -> list[np.ndarray]:
    """What `code` gives in ordinary memory, or with inputs' names and head gradients, the gradient of each."""
    begin(0)
    variables = {name: copied(array, takes_np(op)) for name, array in arrays.items()}
    try:
        if gradient:
            return [each.copy() for each in _gradients(code, variables, gradient, takes_np(op))]
        return [each.copy() for each in _outputs(code, variables, written)]
    except Exception as error:
        raise Unanswered(error) from None


def pooled_buffer(nbytes: int) -> np.ndarray:
    """Bytes from MXNet's pool. Once dropped, they go to the next array of that size, contents and all."""
    with shim.addresses_only(_LARGE):
        return view(mx.nd.empty((nbytes,), dtype="uint8"))


def empty_pool() -> None:
    mx.nd.empty((1,))  # there is no pool to empty before the first allocation
    mx.cpu().empty_cache()


def raises_from_no_frame(error: BaseException, is_in_a_case: bool) -> bool:
    """All its errors pass through its own Python."""
    return False


def says_it_lacks(error: BaseException) -> bool:
    """Whether the build has no such name or option, as an older or a leaner one may not."""
    owner = error.obj if isinstance(error, AttributeError) else None
    home = getattr(owner, "__module__", None) or getattr(owner, "__name__", "")
    return home.partition(".")[0] == "mxnet" or bool(_NO_SUCH_OPTION.search(str(error)))


def is_of_an_earlier_generation() -> bool:
    """In 1.x many operators take other arguments, or have no gradient."""
    return Version(mx.__version__).major < 2


def claims_lack_of_memory(error: BaseException) -> bool:
    """oneDNN has the last of these for a fault of its own too."""
    signs = ("allocation failed", "Failed to allocate", "could not allocate", "AlignedMallocPitch failed", "bad_alloc")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in (*signs, "could not create"))
