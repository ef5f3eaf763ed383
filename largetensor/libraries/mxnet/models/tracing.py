"""Asking MXNet for a block's graph, and for a node's shapes. Nothing is allocated."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any

from largetensor.libraries.mxnet.adapter import mx, numpys_dtype, own_dtype, parts
from largetensor.libraries.mxnet.models.nodes import Given, Spec
from largetensor.worker.library import Array

#: The attribute in which a traced parameter says whether it is trained. An exported file does not say.
GRAD_REQ = "__grad_req__"


def _symbol(nodes: list[dict[str, Any]]) -> Any:
    """Of all the outputs that the last node shows. A graph's file does not say how many there are."""
    version = {"mxnet_version": ["int", 20000], "is_np_shape": ["int", 1]}
    graph = {"nodes": nodes, "arg_nodes": [], "heads": [[len(nodes) - 1, 0, 0]], "attrs": version}
    first = getattr(mx.sym, "fromjson", None) or mx.sym.load_json
    internals = first(json.dumps(graph)).get_internals()
    return mx.sym.Group([internals[at] for at in range(len(nodes) - 1, len(internals))])


def inferred(nodes: list[dict[str, Any]], given: dict[str, Spec]) -> tuple[dict[str, Given], list[Given]]:
    """The shapes and dtypes of one node's inputs, which come before it, and of its outputs. Nothing is allocated."""
    mx.npx.set_np()
    symbol = _symbol(nodes)
    with warnings.catch_warnings(), redirect_stdout(None):  # on an error, MXNet prints its arguments
        warnings.simplefilter("ignore")
        shapes = symbol.infer_shape(**{name: spec.shape for name, spec in given.items() if spec.shape is not None})
        dtypes = symbol.infer_type(**{name: own_dtype(spec.dtype) for name, spec in given.items() if spec.dtype})
    if shapes[0] is None or dtypes[0] is None:
        raise ValueError("the shapes and dtypes that are known do not settle the others")
    arguments, outputs, states = (
        [Given(tuple(shape), numpys_dtype(dtype).name) for shape, dtype in zip(*pair, strict=True)]
        for pair in zip(shapes, dtypes, strict=True)
    )
    names = [*symbol.list_arguments(), *symbol.list_auxiliary_states()]
    return dict(zip(names, [*arguments, *states], strict=True)), outputs


def _unallocated(shape: tuple[int, ...], dtype: Any) -> Array:
    return mx.np.ndarray(mx.nd.ndarray._new_alloc_handle(shape, mx.cpu(), True, own_dtype(dtype)))


def _stand_in(parameter: Any) -> None:
    """In place of Gluon's initialization, which would allocate the parameter and its gradient."""
    if parameter._deferred_init:
        parameter._deferred_init, parameter._device_list, parameter._device_map = (), [mx.cpu()], [[], [0]]
        parameter._data = [_unallocated(parameter.shape, parameter.dtype)]


@contextmanager
def _initialized_for_now(block: Any) -> Iterator[None]:
    """A copy of the block would not do: it shares its children with the user's own."""
    unready = [each for each in block.collect_params().values() if each._data is None]
    touched = list(unready)
    block.apply(touched.append)  # each block remembers whether it has worked out its parameters' shapes
    before = [dict(vars(each)) for each in touched]
    try:
        for each in unready:
            each._finish_deferred_init = partial(_stand_in, each)
            each.initialize(force_reinit=True)
        yield
    finally:
        for each, attributes in zip(touched, before, strict=True):
            vars(each).pop("_finish_deferred_init", None)
            vars(each).update(attributes)


def exported(block: Any, inputs: dict[str, Given]) -> str:
    """A HybridBlock's graph. Its forward pass is only traced, on arrays that have a shape and no memory."""
    deferred, arrays = mx._deferred_compute, [_unallocated(each.shape, each.dtype) for each in inputs.values()]
    variables = [mx.sym.var(name).as_np_ndarray() for name in inputs]  # set_variable does not keep them alive
    deferred.set_variable(arrays, variables)
    with _initialized_for_now(block):
        with mx.autograd.pause(), deferred.context():
            outputs = parts(block(*arrays))
        graph = json.loads(deferred.get_symbol(outputs, sym_cls=mx.sym.np._Symbol).tojson(remove_amp_cast=False))
        deferred.clear(outputs)
        parameters = {each.var().name: (name, each.grad_req) for name, each in block.collect_params().items()}
    for node in (node for node in graph["nodes"] if node["name"] in parameters):
        node["name"], node["attrs"][GRAD_REQ] = parameters[node["name"]]
    return json.dumps(graph)
