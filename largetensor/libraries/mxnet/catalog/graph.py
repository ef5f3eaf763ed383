"""Operators that steer a graph or its gradient, and the fused ones that oneDNN's graph pass puts in."""

from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.batches import N, batched, part
from largetensor.cases.kinds import args, elementwise, filled, gives, rearranges
from largetensor.cases.layouts import VECTOR, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import BITS, FLOATS, POSITIVE, SIGNED, Between
from largetensor.libraries.mxnet.catalog import blocks
from largetensor.libraries.mxnet.catalog.convolution import FILTERS, IMAGES, convolved
from largetensor.oracle.formulas import same

UNIT = Between(0, 1)
NUMBERS = (*FLOATS, "int64", "int32", "int8", "uint8")


def passes_on(op: str, **options: Any) -> Record:
    return rearranges(op, same, **options).on(*VECTOR).typed("float32")


def compiled(record: Record, graph: str, backend: str = "") -> Record:
    """`graph` is made of the symbols a and b, which stand for the inputs x and y."""
    optimized = f".optimize_for({backend!r})" if backend else ""
    return record.forward_only().written_as(
        "a, b = mxnet.sym.var('x'), mxnet.sym.var('y')\n"
        f"graph = ({graph}){optimized}\n"
        "out = nd.CachedOp(graph)(*map(eval, graph.list_inputs()))"
    )


def last_is_false(s: SizedLayout) -> Arguments:
    return args(replace(s.listed([1], s.shape, "bool"), needles={s.size - 1: 0}))


OPERATORS = [
    *(passes_on(op) for op in ("nd.identity", "np.copy")),
    passes_on("nd.BlockGrad").with_gradient(lambda head, x: filled(x.shape, 0)),
    *(passes_on(op).with_gradient(lambda head, x: filled(x.shape, 1)) for op in ("nd.make_loss", "nd.MakeLoss")),
    passes_on("nd.contrib.gradientmultiplier", scalar=2).with_gradient(lambda head, x: 2 * head),
    rearranges("nd._internal._identity_with_attr_like_rhs", same, lambda s: args(s.x, s.tensor().as_constant()))
        .on(*VECTOR),
    batched("mxnet.sym.IdentityAttachKLSparseReg", same, part(N, 4, values=UNIT), part(4, values=[0.5])).forward_only()
        .written_as("out = nd.CachedOp(mxnet.sym.IdentityAttachKLSparseReg(mxnet.sym.var('x')))(x, y)"),
    elementwise("nd.LinearRegressionOutput", same, SIGNED, SIGNED).forward_only(),
    elementwise("nd.MAERegressionOutput", same, SIGNED, SIGNED).forward_only(),
    elementwise("nd.LogisticRegressionOutput", lambda x, y: 1 / (1 + np.exp(-x)), SIGNED, BITS).forward_only(),
    batched("nd.SVMOutput", same, part(N, 4), part(N, values=BITS, constant=True)),
    compiled(batched("mxnet.sym.FullyConnected", lambda x, y: np.maximum(x @ y.T, 0), part(N, 64), part(4, 64)),
             "mxnet.sym.relu(mxnet.sym.FullyConnected(a, b, num_hidden=4, no_bias=True))", "ONEDNN").named("fused"),
    compiled(batched("mxnet.sym.FullyConnected", lambda x, y: np.maximum(x @ y.T, 0), part(N, 2), part(2, 2)),
             "mxnet.sym.relu(mxnet.sym.FullyConnected(a, b, num_hidden=2, no_bias=True))", "ONEDNN")
        .named("fused-rows"),
    compiled(batched("mxnet.sym.Convolution", lambda x, y: np.maximum(convolved(x, y), 0), IMAGES, FILTERS),
             "mxnet.sym.Activation(mxnet.sym.Convolution(a, b, kernel=(3, 3), num_filter=2, no_bias=True), 'relu')",
             "ONEDNN").named("fused"),
    compiled(batched("mxnet.sym.batch_dot", np.matmul, part(N, 8, 8), part(N, 8, 8)), "mxnet.sym.batch_dot(a, b)",
             "ONEDNN").named("fused"),
    batched("nd._internal._sg_onednn_selfatt_qk", None, part(N, 4, 24), heads=2).forward_only(),
    batched("nd._internal._sg_onednn_selfatt_valatt", None, part(N, 2, 4, 4), part(N, 4, 24), heads=2).forward_only(),
    compiled(elementwise("mxnet.sym.contrib.cond", np.subtract, SIGNED, POSITIVE),
             "mxnet.sym.contrib.cond(mxnet.sym.ones(1), lambda: a - b, lambda: b - a)"),
    compiled(rearranges("mxnet.sym.contrib.foreach", np.negative).on("long-last").otherwise_in(*NUMBERS),
             "mxnet.sym.contrib.foreach(lambda row, state: (-row, state), a, [])[0]"),
    compiled(elementwise("mxnet.sym.contrib.while_loop", np.negative),
             "mxnet.sym.contrib.while_loop(lambda v: mxnet.sym.ones(1), lambda v: ([], [-v]), [a], 1)[1][0]"),
    compiled(rearranges("mxnet.sym.np._op.reshape", lambda x: np.reshape(x, -1)).on("square"),
             "mxnet.sym.np._op.reshape(a.as_np_ndarray(), -1).as_nd_ndarray()"),
    elementwise("npx.cond", np.negative).forward_only()
        .written_as("out = npx.cond(lambda a, b: b > 0, lambda a, b: -a, lambda a, b: a + 1, [x, np.ones(1)])"),
    rearranges("npx.foreach", np.negative).on("long-last").typed("float32").forward_only()
        .written_as("out = npx.foreach(lambda row, state: (-row, state), x, np.ones(1))[0]"),
    elementwise("npx.while_loop", np.negative).forward_only()
        .written_as("out = npx.while_loop(lambda v: np.ones(1), lambda v: ([], [-v]), [x], 1)[1][0]"),
    gives("npx.constraint_check", lambda x: np.min(x, keepdims=True), last_is_false).typed("bool").returning("float32")
        .written_as("try:\n    out = {call}.asnumpy().astype('float32')\nexcept ValueError:\n    out = np.zeros(1)"),
    *blocks.OPERATORS,
]  # fmt: skip
