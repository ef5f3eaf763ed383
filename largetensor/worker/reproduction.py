"""A case as a short script that needs only the library and NumPy, and keeps its tensors in ordinary memory."""

from __future__ import annotations

import itertools
import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.inline import AnyCase, InlineCheck
from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.cases.tensors import Banded, Tensor
from largetensor.model import libraries
from largetensor.model.attempts import Kind
from largetensor.model.sizes import GIB, near_power
from largetensor.oracle.chance import Drawn, DrawnInTurn
from largetensor.oracle.dtypes import BFLOAT16, is_float, tolerance_in
from largetensor.oracle.expectations import Equals, Expectation
from largetensor.oracle.precision import least_magnitude
from largetensor.oracle.samples import Fading
from largetensor.worker.requests import HowToRun
from largetensor.worker.trial import problem_of

_ORDINARY = '''
def tensor(shape, dtype, values, needles={}):
    """`values` over and over, but for the `needles` at their flat positions."""
    array = EMPTY
    flat, block = view(array).reshape(-1), numpy.tile(numpy.array(values, dtype), 2**20 // len(values) + 1)
    for start in range(0, flat.size, block.size):
        flat[start : start + block.size] = block[: flat.size - start]
    flat[list(needles)] = list(needles.values())
    return array

'''
_MAPPED = '''
import math
import mmap
import tempfile


def tensor(shape, dtype, values, needles={}):
    """`values` over and over, from one file that is mapped again and again. A page is copied when it is written to."""
    values, size = numpy.array(values, dtype), math.prod(shape)
    periods = 4096 // math.gcd(4096, values.nbytes)  # so many fill whole pages
    block = numpy.tile(values, periods * math.ceil(size / 4096 / periods / len(values)))
    private = mmap.MAP_PRIVATE | 0x4000  # MAP_NORESERVE
    flat = numpy.frombuffer(mmap.mmap(-1, math.ceil(size / block.size) * block.nbytes, private), dtype)
    with tempfile.TemporaryFile() as file:
        block.tofile(file)
        for address in range(flat.ctypes.data, flat.ctypes.data + flat.nbytes, block.nbytes):
            place = ctypes.c_void_p(address), ctypes.c_size_t(block.nbytes)
            ctypes.CDLL(None).mmap(*place, 3, private | 0x10, file.fileno(), ctypes.c_long(0))  # MAP_FIXED
    flat[list(needles)] = list(needles.values())
    return WRAPPED(flat[:size].reshape(shape))

'''
#: NumPy lacks this dtype. A value is given by its bits.
_BFLOAT16 = 'numpy.dtype([("bfloat16", "uint16")])'
#: An output of no more elements is compared whole.
_FEW = 64
_AS_FOUND = ".astype(found.dtype)"
_FINITE = "assert numpy.isfinite([got.min(), got.max()]).all(), (got.min(), got.max())"
_INLINE_HELPERS = """
import math
import operator

random = numpy.random.default_rng({seed})


def pattern(shape, low=-1, high=1, dtype="float32", needles={{}}):
    return tensor(shape if isinstance(shape, tuple) else (shape,), dtype, random.uniform(low, high, 251), needles)


def probes(size, stride=1):
    around = (numpy.array([0, *{limits}, size])[:, None] + numpy.arange(-8, 8)).ravel()
    return numpy.unique(around[(around >= 0) & (around < size)] // stride)

"""


def _own() -> Any:
    """The parts of a script that are the library's."""
    return libraries.current().part("scripts")


def _wrapped(line: str) -> str:
    return textwrap.fill(line, 120, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)


def _spelt(dtype: np.dtype) -> str:
    return _BFLOAT16 if dtype == BFLOAT16 else repr(str(dtype))


def _values(values: Any, dtype: np.dtype) -> list:
    array = np.array(values, dtype)
    if dtype == BFLOAT16:
        return [(bits,) for bits in array.view(np.uint16).tolist()]
    return [float(str(value)) for value in array] if dtype == np.float32 else array.tolist()  # the shortest spelling


def _pattern(tensor: Tensor) -> str:
    values = _values(tensor.pattern, tensor.dtype)
    if not isinstance(tensor, Banded):
        return repr(values)
    return " + ".join(f"[{value}] * {len(list(run))}" for value, run in itertools.groupby(values))


def _made(tensor: Tensor, problem: Problem) -> str:
    heights = _values(list(tensor.needles.values()), tensor.dtype)
    needles = f", {dict(zip(tensor.needles, heights, strict=True))}" if tensor.needles else ""
    made = f"tensor({tensor.shape}, {_spelt(tensor.dtype)}, {_pattern(tensor)}{needles})"
    return f"view({made})" if tensor.host else _own().operand(made, problem.case.op)


def _looks_drawn(law: Any) -> str:
    return (
        f"assert abs(tail.mean() - {law.mean():.6g}) < {law.std() / 5:.3g} and tail.std() > {law.std() / 2:.3g}, tail"
    )


def _within_a_share(share: float, least: float) -> list[str]:
    return [
        f"allowed = {share:g} * numpy.maximum(abs(expected), {least:.9g})",
        "is_off = ~((found == expected) | (abs(found - expected) <= allowed))",
        f'assert not is_off.any(), f"{Kind.IMPRECISE.value}: {{found[is_off][0]:g}}, not {{expected[is_off][0]:g}}"',
    ]


def _asserts(name: str, expected: Expectation, dtype: np.dtype, problem: Problem, suspects: Sequence[int]) -> list[str]:
    size, limits = math.prod(expected.shape), problem.scale.limits
    lines = [f"got = view({name})", f"assert (got.shape or (1,)) == {expected.shape or (1,)}, got.shape"]
    lines += [f"assert got.dtype == {_spelt(dtype)}, got.dtype"]
    # A bfloat16 is the upper half of a float32.
    as_numbers = '({}.view("uint16").astype("uint32") << 16).view("float32")' if dtype == BFLOAT16 else "{}"
    edges = (2, limits[0] // 4, limits[0] // 2, *limits, size // 2)
    at = {position for edge in edges for position in range(edge - 1, edge + 2)} | {0}
    at |= set(range(0, size, size // 31 + 1))
    # A stretch of the end, since a fault may spare some of the values, as a mask that is not applied does.
    at |= set(range(size - (_FEW if size <= _FEW else 24), size))
    at |= {position for suspect in suspects for position in range(suspect - 8, suspect + 9)}
    if isinstance(expected, Equals):
        # Where the answer is largest and smallest: most often that is where the needles went.
        values = expected.values
        for slot in (values.core.argmax(), values.core.argmin()):
            slots = zip(values.folds, np.unravel_index(slot, values.core.shape), strict=True)
            at.add(int(np.ravel_multi_index([fold.positions[each] for fold, each in slots], values.shape)))
    positions = np.array(sorted(position for position in at if 0 <= position < size))
    if (right := expected.at(positions)) is not None:
        tolerance = tolerance_in(dtype, problem.case.tolerance) if is_float(dtype) else 0
        ordinary = expected.values.core if isinstance(expected, Equals) else right
        typical = float(np.median(np.abs(np.nan_to_num(ordinary, neginf=0, posinf=0))))
        slack = f"rtol={tolerance:g}, atol={tolerance * typical:.2g}"
        values_text = ", ".join(f"{value:.9g}" if tolerance else repr(value) for value in right.tolist())
        comparison = [f"numpy.testing.assert_allclose(found, expected, {slack})"]
        if problem.case.is_ordinary:
            comparison = _within_a_share(problem.case.tolerance, least_magnitude(expected, dtype))
        return [
            *lines,
            _wrapped(f"at = {positions.tolist()}"),
            f"found = {as_numbers.format('got.flat[at]')}",
            _wrapped(f"expected = numpy.array([{values_text}]){'' if problem.case.is_ordinary else _AS_FOUND}"),
            *comparison,
        ]
    if dtype == BFLOAT16:
        lines.append(f"got = {as_numbers.format('got')}")
    if isinstance(expected, Drawn):
        return [*lines, _FINITE, "tail = got.reshape(-1)[-2048:]", _looks_drawn(expected.distribution)]
    if isinstance(expected, DrawnInTurn):
        lines += [_FINITE, _wrapped(f"turns = numpy.array({expected.turns.tolist()})")]
        lines += ["last = numpy.arange(got.size - 8192, got.size)"]
        for number, law in enumerate(expected.distributions):
            lines += [f"tail = got.reshape(-1)[last[turns[last % len(turns)] == {number}]]", _looks_drawn(law)]
        return lines
    return [*lines, "# More than one answer is right, so only the shape is checked here."]


def _body(problem: Problem, suspects: Sequence[int], mapped: bool) -> list[str]:
    lines = [_wrapped(f"{name} = {_made(tensor, problem)}") for name, tensor in problem.inputs.items()]
    if wrt := problem.case.wrt:
        heads = [_wrapped(f"heads.append({_made(head, problem)})") for head in problem.heads]
        stale = replace(problem.inputs[wrt], pattern=np.array([99], problem.inputs[wrt].dtype), needles={})
        recorded, backward = _own().passes(problem, _made(stale, problem) if mapped else None)
        gradient = _asserts("gradient", problem.expected[0], problem.inputs[wrt].dtype, problem, suspects)
        is_kept = 'assert view(heads[0]).flat[0] == first, "it wrote to an input"'
        kept = ["first = view(heads[0]).flat[0]", *backward, is_kept]
        return [*lines, *recorded, "heads = []", *heads, *kept, "", *gradient]
    written = [name for name, tensor in problem.inputs.items() if tensor.written]
    written.sort(key=lambda name: name != "out")
    returned = len(problem.forward) - len(written)
    names = ["out"] if returned == 1 else [f"out[{number}]" for number in range(returned)]
    unpacked = _own().unpacking(problem, returned)
    pairs = zip([*names, *written], problem.expected, problem.dtypes, strict=False)
    return [
        *lines,
        problem.code,
        *unpacked,
        "",
        *(line for pair in pairs for line in _asserts(*pair, problem, suspects)),
    ]


def memory_needed(problem: Problem) -> int:
    """What the tensors take in ordinary memory, without the operator's workspace."""
    outputs = [
        math.prod(out.shape) * dtype.itemsize for out, dtype in zip(problem.forward, problem.dtypes, strict=True)
    ]
    gradient = problem.inputs[problem.case.wrt].nbytes if problem.case.wrt else 0
    given = [tensor for tensor in (*problem.inputs.values(), *problem.heads) if not tensor.written]
    return sum(tensor.nbytes for tensor in given) + sum(outputs) + gradient


def _problem(case: Case, setup: HowToRun) -> Problem:
    """With a short period, so that the values are few. A fading state needs the long one, and so does rounding."""
    keeps_period = case.is_ordinary or isinstance(case.record.reference, Fading)
    return problem_of(case, setup if keeps_period else replace(setup, scale=replace(setup.scale, least_period=11)))


def _call_alone(case: Case, setup: HowToRun) -> list[str]:
    """For a call that the library fails at any size, so that it cannot be asked what to expect."""
    problem = Problem(case, replace(setup.scale, least_period=11), setup.dtype, setup.seed)
    made = [_wrapped(f"{name} = {_made(tensor, problem)}") for name, tensor in problem.inputs.items()]
    return [*made, *_own().call_alone(problem)]


def _environment(case: AnyCase) -> list[str]:
    """What must be set before the library loads."""
    lines = _own().environment(case.native)
    if isinstance(case, Case) and case.is_ordinary:
        lines.append('os.environ.setdefault("OMP_NUM_THREADS", "2")  # more threads may each add up fewer terms')
    return lines


def script(
    case: AnyCase, setup: HowToRun, suspects: Sequence[int] = (), mapped: bool = False, asks: bool = True
) -> str:
    """Without `asks`, the script makes the call and checks nothing."""
    scale, seed = setup.scale, setup.seed
    title, own = libraries.current().title, _own()
    opening = [f"# {case.id} at {near_power(scale.size)} elements. It ends quietly if {title} is right."]
    if isinstance(case, InlineCheck):
        helpers = _INLINE_HELPERS.format(seed=seed, limits=scale.limits)
        called = [f"returned = {case.name}({scale.size})", "assert returned is None or numpy.all(returned), returned"]
        body = [helpers, case.source, "", "", *called]
    elif asks:
        problem = _problem(case, setup)
        opening.append(f"# Its tensors take {memory_needed(problem) / GIB:.1f} GiB.")
        loading = [each.text for each in case.scripts]
        body = ["", *loading, own.seeding(seed), *_body(problem, suspects, mapped)]
    else:
        body = ["", own.seeding(seed), *_call_alone(case, setup)]
    if settings := _environment(case):
        opening += ["import os", "", *settings]
    tensors = (_MAPPED if mapped else _ORDINARY).replace("EMPTY", own.EMPTY).replace("WRAPPED", own.WRAPPED)
    return "\n".join([*opening, own.PRELUDE + tensors.removesuffix("\n"), *own.settings(case.native, mapped), *body])
