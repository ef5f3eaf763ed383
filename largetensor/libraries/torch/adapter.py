"""Everything that a worker asks of PyTorch. `worker/library.py` says what each function is for."""

from __future__ import annotations

import hashlib
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import reduce
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import torch
from packaging.version import Version

from largetensor.cases.problem import Gradient
from largetensor.oracle.dtypes import BFLOAT16
from largetensor.worker import launch, shim
from largetensor.worker.library import CASE_FILE, Array, Unanswered
from largetensor.worker.requests import Build

FILLS_GIVEN_GRADIENTS, HAS_SCALARS = False, True
#: An input can also be singular, or out of range, once it is rounded to that dtype.
REFUSES_A_DTYPE = re.compile(
    r"(?i)not implemented for|dtype|scalar type|floating.point|integral|can't be cast|support|unsigned type"
    r"|cannot be converted to type|singular|positive-definite|ZeroDivisionError"
)
_NO_SUCH_OPTION = re.compile("unexpected keyword argument|invalid combination of arguments")
#: The fewest elements that an elementwise loop gives to a thread.
_GRAIN = 2**15
_HOME = Path(torch.__file__).parent


def _fingerprint() -> str:
    """Of its kernels, the Python in front of them, and the user's switches."""
    digest = hashlib.sha256(repr((str(torch.__version__), launch.switches())).encode())
    for pattern in ("lib/libtorch_cpu.so", "*.py", "nn/functional.py"):
        for path in sorted(_HOME.glob(pattern)):
            with path.open("rb") as file:
                while block := file.read(2**20):
                    digest.update(block)
    return digest.hexdigest()[:12]


def version() -> str:
    """Without the `+cpu` or `+cu126` of a wheel."""
    return Version(torch.__version__).public


def build() -> Build:
    backends = {"MKL": torch.backends.mkl, "ONEDNN": torch.backends.mkldnn, "OPENMP": torch.backends.openmp}
    features = [name for name, backend in backends.items() if backend.is_available()]
    description = {"version": version(), "commit": torch.version.git_version, "features": features}
    return Build(description, _fingerprint(), launch.switches(), None)


def has(op: str) -> bool:
    first, *rest = op.split(".")
    return first == "torch" and callable(reduce(lambda owner, name: getattr(owner, name, None), rest, torch))


def start(native: bool) -> None:
    torch.backends.mkldnn.enabled = not native
    shim.note_peaks()


def why_not_here(native: bool) -> str | None:
    if native != torch.backends.mkldnn.enabled:
        return None
    return f"needs oneDNN {'off' if native else 'on'}: set torch.backends.mkldnn.enabled = {not native}"


def begin(seed: int) -> None:
    torch.default_generator.manual_seed(seed)


@contextmanager
def on_one_thread() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def parts_at_work(shapes: Iterable[tuple[int, ...]], team: int) -> set[float]:
    """`at::parallel_for` rounds each share up, so the last threads get nothing. It may go over any run of axes."""

    def part(count: int, least: int) -> float:
        return count / (team * math.ceil(count / min(team, math.ceil(count / least))))

    shapes = list(shapes)
    runs = {math.prod(shape[start:stop]) for shape in shapes for start, stop in combinations(range(len(shape) + 1), 2)}
    parts = {part(count, 1) for count in runs if count} | {part(max(1, math.prod(each)), _GRAIN) for each in shapes}
    return {each for each in parts if each < 1 - 1 / (16 * team)}


def operand(array: np.ndarray, op: str) -> Array:
    if array.dtype == BFLOAT16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def view(array: Array) -> np.ndarray:
    if isinstance(array, np.ndarray):
        return array
    if array.dtype == torch.bfloat16:
        return array.detach().view(torch.int16).numpy(force=True).view(BFLOAT16)
    return array.numpy(force=True)


def is_array(value: object) -> bool:
    return isinstance(value, torch.Tensor)


def _parts(out: Any) -> list[Array]:
    """A complex tensor has one more axis, for the two parts of each number."""
    if isinstance(out, list | tuple):
        return [part for item in out for part in _parts(item)]
    if isinstance(out, bool | int | float):
        return [torch.tensor(out)]
    return [] if out is None else [torch.view_as_real(out.resolve_conj()) if out.is_complex() else out]


def execute(code: str, variables: dict[str, Any]) -> list[Array]:
    namespace = {"torch": torch, "inf": float("inf")} | variables
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the last lines of a worker's log should be about its crash
            exec(compile(code, CASE_FILE, "exec"), namespace)
        return _parts(namespace["out"])
    finally:
        namespace.clear()


def settle(arrays: Iterable[Array]) -> None:
    """Every call on the CPU has ended when it returns."""


def recording(variables: Sequence[Array], buffers: Sequence[Array]) -> AbstractContextManager:
    for variable in variables:
        variable.requires_grad_()
    return torch.enable_grad()


def between_the_passes() -> None:
    """No workspace is shared between calls."""


def gradients(outputs: Sequence[Array], heads: Sequence[Array], variables: Sequence[Array]) -> list[Array]:
    """As autograd hands them on. `backward` would copy each into `.grad`, which is a case of its own."""
    pairs = [pair for pair in zip(outputs, heads, strict=True) if pair[0].requires_grad]  # positions have none
    return list(torch.autograd.grad([out for out, _ in pairs], variables, [head for _, head in pairs]))


def _answers(code: str, variables: dict[str, Array], written: list[str], gradient: Gradient | None) -> list[Array]:
    if not gradient:
        returned = execute(code, variables)
        return [*returned, *(variables[name] for name in written if all(variables[name] is not r for r in returned))]
    wanted = [variables[name] for name in gradient[0]]
    with recording(wanted, []):
        results = execute(code, variables)
    heads = (
        torch.tensor(head).to(out.dtype).reshape(out.shape) for head, out in zip(gradient[1], results, strict=True)
    )
    return gradients(results, list(heads), wanted)


def small_answers(
    op: str, code: str, arrays: dict[str, np.ndarray], written: list[str], gradient: Gradient | None
) -> list[np.ndarray]:
    begin(0)
    variables = {name: operand(array.copy(), op) for name, array in arrays.items()}
    try:
        return [view(each).copy() for each in _answers(code, variables, written, gradient)]
    except Exception as error:
        raise Unanswered(error) from None


def raises_from_no_frame(error: BaseException, is_in_a_case: bool) -> bool:
    """A case's code calls nothing else. In an inline check, NumPy has the other kinds of error too."""
    return isinstance(error, (RuntimeError, IndexError, ValueError, TypeError) if is_in_a_case else RuntimeError)


def says_it_lacks(error: BaseException) -> bool:
    is_a_name = isinstance(error, AttributeError) and "torch" in str(error)
    return is_a_name or (isinstance(error, TypeError) and bool(_NO_SUCH_OPTION.search(str(error))))


def is_of_an_earlier_generation() -> bool:
    return Version(torch.__version__).major < 2


def claims_lack_of_memory(error: BaseException) -> bool:
    signs = ("can't allocate memory", "bad_alloc", "could not create", "could not execute", "not enough memory")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)
