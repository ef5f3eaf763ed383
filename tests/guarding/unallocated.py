"""Arrays of any size that take no memory, for calls that the guard should stop before they run."""

import math
from contextlib import contextmanager

import mxnet as mx
import numpy

from largetensor.libraries.mxnet.guard import library
from largetensor.libraries.mxnet.guard.patching import Patches


class Reached(Exception):
    """The call got past the guard, and was about to run."""


def nd_array(*shape, dtype="float32", gradient=False, kind=mx.nd.NDArray):
    dtype = numpy.dtype([("bfloat16", numpy.uint16)] if dtype == "bfloat16" else dtype)
    array, room = (kind(mx.nd.ndarray._new_alloc_handle(shape, mx.cpu(), True, dtype)) for _ in range(2))
    if gradient:
        mx.autograd.mark_variables([array], [room])
    return array


def np_array(*shape, **options):
    return nd_array(*shape, kind=mx.np.ndarray, **options)


def _sizes(value):
    """Of the arrays among some arguments, and of what may be the shape of an output."""
    if isinstance(value, mx.nd.NDArray):
        return [math.prod(value.shape)]
    if not isinstance(value, list | tuple):
        return [value] if isinstance(value, int) else []
    is_a_shape = all(isinstance(item, int) for item in value)
    return [math.prod(value)] if is_a_shape else [size for item in value for size in _sizes(item)]


@contextmanager
def nothing_large_runs(from_size=2**22):
    """Raises `Reached` in place of an operator on so many elements, which may take gigabytes."""

    def stop(operator, *args):
        if max(_sizes(args), default=0) >= from_size:
            raise Reached

    with Patches() as patches:
        for invoker in library.invokers():
            patches.before(invoker, stop)
        yield
