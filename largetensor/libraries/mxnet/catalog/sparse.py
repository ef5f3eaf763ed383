"""Sparse storage. The sparse input is made from a dense one of zeros and needles, so few of its rows are stored."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.kinds import Builder, args, computes
from largetensor.cases.layouts import LAST_AXIS, PLANAR, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import POSITIVE, ZEROS, Tensor
from largetensor.oracle.formulas import Array, csr_parts, row_sparse_parts

#: Each stored row is a short one.
SHORT_ROWS = ("square", "tall", "long-first")


def stored(stype: str, names: str, op: str, reference: Callable, arguments: Builder, **options: Any) -> Record:
    """The inputs with these `names` are converted to `stype` first."""
    conversions = "".join(f"{name} = {name}.tostype({stype!r})\n" for name in names)
    record = computes(op, reference, arguments, **options).named(stype).forward_only()
    return record.on(*SHORT_ROWS).written_as(f"{conversions}out = {{call}}")


def densely(record: Record) -> Record:
    return record.written_as(f"{record.template}.tostype('default')")


def needles(s: SizedLayout) -> Tensor:
    return replace(s.tensor(ZEROS), needles={spot: 2 + rank for rank, spot in enumerate(s.anchors(s.size))})


def rows(s: SizedLayout) -> list[int]:
    return sorted({spot // s.shape[1] for spot in s.anchors(s.size)})


def adagrad(mean: Callable) -> Callable:
    def reference(w: Array, g: Array, history: Array) -> list[Array]:
        history = history + mean(g * g)
        return [w - g / (np.sqrt(history) + 1e-7) / 4, history]

    return reference


def stepped(state: Callable[[SizedLayout], tuple]) -> Builder:
    return lambda s: args(s.x.as_written(), needles(s), s.tensor(POSITIVE, state(s)).as_written())


def in_place(record: Record) -> Record:
    """Only the rows that the gradient stores are written."""
    return record.written_as(record.template.replace("{call}", f"{record.op}(x, y, z, lr=0.25, epsilon=1e-7, out=x)"))


def ring(s: SizedLayout) -> tuple[Tensor, list[int]]:
    """A graph's adjacency matrix, in which vertices past each limit form a ring, and those vertices."""
    side = max(s.shape)
    vertices = sorted({spot // side for spot in s.anchors(side * side)})
    edges = zip(vertices, np.roll(vertices, -1).tolist(), strict=True)
    ids = {start * side + end: number for number, (start, end) in enumerate(edges, 1)}
    return replace(s.tensor(ZEROS, (side, side)), needles=ids), vertices


def graphed(op: str, reference: Callable, more: Callable[[SizedLayout, list[int]], list], **options: Any) -> Record:
    def arguments(s: SizedLayout) -> Arguments:
        graph, vertices = ring(s)
        return args(graph, *more(s, vertices))

    record = stored("csr", "x", f"nd.contrib.{op}", reference, arguments, **options)
    return record.unnamed().on("square").typed("int64").in_one_dtype()  # a graph's edge ids are int64 by definition


def among(graph: Array, vertices: Array) -> Array:
    return np.take(graph[vertices], vertices, 1)


def samples(op: str, more: Callable[[SizedLayout, list[int]], list]) -> Record:
    """Each vertex has one neighbour, so chance has no choice."""
    options = {"num_hops": 1, "num_neighbor": 2, "max_num_vertices": 8}
    record = graphed(op, lambda graph, *given: graph[given[-1]], more, **options)
    return record.written_as(f"{record.template}[1].tostype('default')[: len(x.data)]")


def takes(mode: str, turns: int) -> Record:
    """The stored rows, by positions that are so many `turns` round the axis away."""

    def arguments(s: SizedLayout) -> Arguments:
        return args(needles(s), s.listed([row + turns * s.shape[0] for row in rows(s)]))

    record = stored("csr", "x", "nd.take", lambda x, wanted: x[wanted % x.shape[0]], arguments, mode=mode)
    return densely(record).named(f"csr-{mode}").in_one_dtype()


OPERATORS = [
    stored("row_sparse", "x", "nd.sparse.retain", lambda x, kept: [x[kept], kept],
           lambda s: args(needles(s), s.listed(rows(s)[1:]))).returning(None, "int64"),
    stored("row_sparse", "x", "nd._internal._square_sum", lambda x: np.sum(x * x, 1),
           lambda s: args(needles(s)), axis=1),
    stored("row_sparse", "xy", "nd.sparse.elemwise_add", lambda x, y: row_sparse_parts(x + y),
           lambda s: args(needles(s), needles(s))).returning(None, "int64"),
    densely(stored("csr", "xy", "nd.sparse.elemwise_mul", np.multiply, lambda s: args(needles(s), needles(s)))),
    stored("csr", "x", "nd.sparse.dot", lambda x, y: np.einsum("ij,jk->ik", x, y),
           lambda s: args(needles(s), s.tensor(POSITIVE, (s.shape[1], 1)))).on(*LAST_AXIS),
    stored("csr", "x", "nd.sparse.sum", np.sum, lambda s: args(needles(s), axis=s.axis)).on(*PLANAR),
    stored("csr", "x", "nd.contrib.getnnz", lambda x: np.sum(x != 0, 1), lambda s: args(needles(s)), axis=1)
        .returning("int64"),
    in_place(stored("row_sparse", "y", "nd.sparse.adagrad_update", adagrad(lambda g: g), stepped(lambda s: s.shape))),
    in_place(stored("row_sparse", "y", "nd.contrib.group_adagrad_update",
                    adagrad(lambda g: np.mean(g, 1, keepdims=True)), stepped(lambda s: (s.shape[0], 1)))),
    graphed("edge_id", lambda graph, u, v: np.diagonal(np.take(graph[u], v, 1)),
            lambda s, vertices: [s.listed(vertices), s.listed(np.roll(vertices, -1).tolist())]),
    graphed("dgl_adjacency", lambda graph: csr_parts(graph != 0), lambda s, vertices: []).returning("float32"),
    graphed("dgl_subgraph", among, lambda s, vertices: [s.listed(vertices)], return_mapping=True)
        .written_as("x = x.tostype('csr')\nout = {call}[1].tostype('default')"),
    samples("dgl_csr_neighbor_uniform_sample", lambda s, vertices: [s.listed(vertices)]),
    samples("dgl_csr_neighbor_non_uniform_sample",
            lambda s, vertices: [s.listed([1], (max(s.shape),), "float32"), s.listed(vertices)]),
    graphed("dgl_graph_compact", lambda graph, vertices: csr_parts(among(graph, vertices))[1],
            lambda s, vertices: [s.listed(vertices)]).written_as(
        "kept, sampled, _ = nd.contrib.dgl_csr_neighbor_uniform_sample(x.tostype('csr'), y, max_num_vertices=8)\n"
        "out = nd.contrib.dgl_graph_compact(sampled, kept, graph_sizes=(len(y),), return_mapping=False).indices"),
    stored("csr", "x", "nd.sparse.mean", np.mean, lambda s: args(needles(s), axis=s.axis)).on("long-last", "tall")
        .in_one_dtype(),
    takes("clip", 0),
    takes("wrap", -1),
    densely(stored("csr", "x", "nd.slice", lambda x, begin, end: x[begin[0] : end[0]],
                   lambda s: args(needles(s), begin=(s.shape[0] - 9,), end=s.shape[:1]))).in_one_dtype(),
    densely(stored("csr", "xy", "nd.concat", lambda x, y: np.concatenate([x, y]),
                   lambda s: args(needles(s), s.tensor(shape=(3, s.shape[1]))), dim=0)).in_one_dtype(),
    densely(stored("csr", "x", "nd.broadcast_mul", np.multiply,
                   lambda s: args(needles(s), s.tensor(POSITIVE, (1, s.shape[1]))))).in_one_dtype(),
    stored("csr", "x", "nd.norm", lambda x: np.sqrt(np.sum(x * x)), lambda s: args(needles(s))).in_one_dtype(),
]  # fmt: skip
