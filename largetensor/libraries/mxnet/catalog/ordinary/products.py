"""Products over one long axis, forward, and backward where the output has the long axis."""

from collections.abc import Callable
from typing import Any

import numpy as np

from largetensor.cases.kinds import Builder, args, computes
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.ordinary import adds_up, in_both_floats, ordinary
from largetensor.cases.records import Arguments, Record
from largetensor.libraries.mxnet.catalog.convolution import TRAINING, many_channels
from largetensor.libraries.mxnet.catalog.layers import GLUON_DENSE, contracted, dot
from largetensor.libraries.mxnet.catalog.linalg import fitted, kron, product
from largetensor.libraries.mxnet.catalog.sparse import densely, stored
from largetensor.oracle.formulas import Array, affine

#: BLAS takes one way for a matrix, and another for a single row.
ROWS = ("long-last", "row")


def vectors(*leading: Any) -> Builder:
    return lambda s: args(*leading, s.x, s.tensor())


def inner(*given: Any) -> Array:
    return np.sum(given[-2] * given[-1])


def multiplies(op: str, *leading: Any, **options: Any) -> list[Record]:
    """A few long rows times as many long columns, and the gradient of a small matrix that multiplies many rows."""

    def reference(*given: Any) -> Array:
        return product(*given[-2:])

    def few_rows(s: SizedLayout) -> Arguments:
        return args(*leading, s.x, s.tensor(shape=s.shape[::-1]))

    def many_rows(s: SizedLayout) -> Arguments:
        return args(*leading, s.x, s.tensor(shape=(s.shape[1], 2)))

    return [
        *in_both_floats(adds_up(op, reference, few_rows, *ROWS, **options), growth=1),
        adds_up(op, reference, many_rows, "long-first", **options).gradients_of("y"),
    ]


def of_one_pair(op: str, reference: Callable, operands: int, **options: Any) -> Record:
    """For an operator on batches of matrices: a batch of one."""

    def arguments(s: SizedLayout) -> Arguments:
        shapes = [s.shape, s.shape[::-1], s.others * 2]
        return args(*(s.tensor(shape=(1, *shape)) for shape in shapes[:operands]))

    return adds_up(op, reference, arguments, "long-last", **options)


def in_batches(x: Array, y: Array) -> Array:
    return np.einsum("nij,njk->nik", x, y)


def connects(op: str) -> list[Record]:
    """The features, the batch and the units are the long axis in turn."""

    def layer(s: SizedLayout, x: tuple[int, ...], units: int) -> Arguments:
        data, weight = s.tensor(shape=x), s.tensor(shape=(units, x[1]))
        return args(data, weight=weight, bias=s.tensor(shape=(units,)), num_hidden=units)

    features = adds_up(op, affine, lambda s: layer(s, s.shape, s.shape[0]), *ROWS)
    batch = adds_up(op, affine, lambda s: layer(s, s.shape, 2), "long-first", "tall").gradients_of("weight", "bias")
    units = adds_up(op, affine, lambda s: layer(s, (2, 2), s.length), "long-first").gradients_of("x")
    return [
        *in_both_floats(features.both_paths(), growth=1),
        *in_both_floats(batch.both_paths()),
        units.named("ordinary-units").both_paths(),
    ]


def blocks(s: SizedLayout) -> Arguments:
    rows, columns = s.blocked()
    return args(s.shaped((rows * columns,)).tensor(shape=(rows, columns)), s.tensor(shape=(2, 2)))


RECORDS = {
    "layers": [
        *multiplies("nd.dot"),
        *in_both_floats(adds_up("nd.dot", inner, vectors(), "vector"), growth=1),
        ordinary(computes("nd.dot", dot, contracted), "tall"),
        *connects("nd.FullyConnected"),
        connects("gluon.nn.Dense")[2].written_as(GLUON_DENSE).on("long-first"),
    ],
    "linalg": [
        *multiplies("np.dot"),
        *multiplies("np.matmul"),
        *multiplies("np.tensordot", axes=1),
        *multiplies("np.einsum", "ij,jk->ik"),
        *multiplies("nd.linalg.gemm2"),
        *(adds_up(op, inner, vectors(), "vector") for op in ("np.dot", "np.matmul", "np.inner", "np.vdot")),
        adds_up("np.einsum", inner, vectors("i,i->"), "vector"),
        adds_up("np.einsum", lambda _, x: np.sum(x, 1), lambda s: args("ij->i", s.x), "long-last")
            .named("ordinary-sum"),
        *in_both_floats(of_one_pair("nd.batch_dot", in_batches, 2).both_paths(), growth=1),
        of_one_pair("nd.linalg.gemm", lambda x, y, z: in_batches(x, y) + z, 3),
        of_one_pair("nd.linalg.syrk", lambda x: np.einsum("nij,nkj->nik", x, x), 1),
        adds_up("np.linalg.lstsq", fitted, lambda s: args(s.x, s.tensor(shape=(s.length,))), "long-first")
            .written_as("out = {call}[0]"),
        adds_up("np.kron", kron, blocks, "square").gradients_of("y"),
    ],
    "convolution": [
        ordinary(computes("nd.Convolution", lambda x, weight: np.einsum("nchw,fchw->nfhw", x, weight), many_channels,
                          kernel=(1, 1), num_filter=2, no_bias=True).named("channels"), "long-last")
            .both_paths().written_as(TRAINING),
    ],
    "sparse": [
        ordinary(densely(stored("csr", "x", "nd.sparse.dot", dot, contracted)), "long-last", "tall"),
    ],
}  # fmt: skip
