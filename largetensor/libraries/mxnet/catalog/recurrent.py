"""Recurrent layers, attention and sequence losses, on a long batch of short sequences, and on long ones."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from largetensor.cases.batches import N, batched, inside, part, weights
from largetensor.cases.kinds import args, computes
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import BITS, POSITIVE, ZEROS, Between, OneOf
from largetensor.oracle.folded import Shape
from largetensor.oracle.formulas import Array, affine

STEPS, WIDTH, STATE = 4, 16, 2
GATES = {"rnn_relu": 1, "rnn_tanh": 1, "gru": 3, "lstm": 4}
#: For each step and sample: a query, a key and a value side by side; a key and a value; a query alone.
QKV, KV, Q = (part(STEPS, N, count * 8) for count in (3, 2, 1))
SCORES = part(N, STEPS, STEPS)
#: Batch, position, head, channel.
TOKENS, WINDOWS, DILATION = part(N, 8, 2, 4), part(N, 8, 2, 3), part(2, values=[1], dtype="int32")
SLIDING = {"w": 1, "symmetric": True}


def recurs(mode: str, gates: int) -> Record:
    shared = part(gates * STATE * (WIDTH + STATE + 2), values=Between(-0.5, 0.5))
    states = [part(1, N, STATE)] * (2 if mode == "lstm" else 1)
    sizes = {"state_size": STATE, "num_layers": 1}
    # There is one path only: with oneDNN off, MXNet refuses the call at any size.
    return batched("nd.RNN", None, part(2, N, WIDTH), shared, *states, mode=mode, **sizes)


def recurs_for_long(mode: str, gates: int) -> Record:
    """2^28 steps of a batch of 4. With such small weights, the state forgets within a period."""
    small = weights(gates * STATE * (4 + STATE + 2), values=Between(-0.25, 0.25))
    states = [part(1, 4, STATE)] * (2 if mode == "lstm" else 1)
    return inside(
        batched("nd.RNN", None, part(N, 4, 4), small, *states, mode=mode, state_size=STATE, num_layers=1), "time"
    )


def one_step(mode: str, x: Array, flat: Array, state: Array, cell: Array = None) -> Array:
    width, gates = state.shape[2], GATES[mode]
    sizes = np.cumsum([x.shape[2], width, 1]) * gates * width
    from_x, from_state, bias_x, bias_state = np.split(flat, sizes.tolist())
    new = np.split(affine(x[0], np.reshape(from_x, (gates * width, -1)), bias_x), gates, 1)
    old = np.split(affine(state[0], np.reshape(from_state, (gates * width, -1)), bias_state), gates, 1)
    both = [a + b for a, b in zip(new, old, strict=True)]
    if mode == "lstm":
        kept = expit(both[1]) * cell[0] + expit(both[0]) * np.tanh(both[2])
        return (expit(both[3]) * np.tanh(kept))[None]
    if mode == "gru":
        return ((1 - expit(both[1])) * np.tanh(new[2] + expit(both[0]) * old[2]) + expit(both[1]) * state[0])[None]
    return (np.tanh(both[0]) if mode == "rnn_tanh" else np.maximum(both[0], 0))[None]


def recurs_widely(mode: str, gates: int) -> Record:
    """One step of a state so wide that the weights have the full size. It is 0 but for its two ends."""

    def arguments(s: SizedLayout) -> Arguments:
        width = math.isqrt(s.size // gates) + 1
        state = replace(s.tensor(ZEROS, (1, 1, width)), needles={0: 0.5, width - 1: -0.75})
        cell = [s.tensor(shape=state.shape)] if mode == "lstm" else []
        flat = s.tensor(shape=(gates * width * (2 + width + 2),))
        return args(s.tensor(shape=(1, 1, 2)), flat, state, *cell, state_size=width)

    record = computes("nd.RNN", partial(one_step, mode), arguments, num_layers=1).on("vector").forward_only()
    return replace(record, options=record.options | {"mode": mode}).named(f"{mode}-hidden")


def slides(shape: Shape) -> list[Record]:
    tokens, windows = part(*shape), part(*shape[:3], 3)
    dilation = part(shape[2], values=[1], dtype="int32")
    return [
        batched("nd.contrib.sldwin_atten_score", None, tokens, tokens, dilation, **SLIDING),
        batched("nd.contrib.sldwin_atten_context", None, windows, tokens, dilation, **SLIDING),
    ]


def scores(queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return np.einsum("qnc,knc->nqk", queries, keys) / np.sqrt(queries.shape[2])


def attended(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("knc,nqk->qnc", values[..., -8:], weights)


OPERATORS = [
    *(recurs(mode, gates) for mode, gates in GATES.items()),
    batched("nd.contrib.interleaved_matmul_selfatt_qk", lambda x: scores(x[..., :8], x[..., 8:16]), QKV, heads=1),
    batched("nd.contrib.interleaved_matmul_selfatt_valatt", attended, QKV, SCORES, heads=1),
    batched("nd.contrib.interleaved_matmul_encdec_qk", lambda q, kv: scores(q, kv[..., :8]), Q, KV, heads=1),
    batched("nd.contrib.interleaved_matmul_encdec_valatt", attended, KV, SCORES, heads=1),
    batched("nd.contrib.div_sqrt_dim", lambda x: x / 4, part(N, 16)),
    batched("nd.contrib.sldwin_atten_score", None, TOKENS, TOKENS, DILATION, **SLIDING),
    batched("nd.contrib.sldwin_atten_context", None, WINDOWS, TOKENS, DILATION, **SLIDING),
    batched("nd.contrib.sldwin_atten_mask_like", None, WINDOWS, DILATION,
            part(N, values=OneOf(range(1, 9)), dtype="int32"), **SLIDING).forward_only(),
    batched("nd.CTCLoss", None, part(STEPS, N, WIDTH), part(N, 2, values=OneOf(range(1, 8)), constant=True)),
    batched("nd.contrib.hawkesll", None, part(N, 2, values=Between(1 / 128, 5 / 128)), part(2, values=[0.2, 0.3]),
            part(2, values=[1 / 2, 1]), part(N, 2, values=POSITIVE, constant=True),
            part(N, 16, values=POSITIVE, constant=True), part(N, 16, values=BITS, dtype="int32"),
            part(N, values=[16]), part(N, values=[80])),
    *(make(mode, gates) for make in (recurs_for_long, recurs_widely) for mode, gates in GATES.items()),
    *(inside(record, "time") for record in slides((2, N, 2, 4))),
    *(inside(record, "heads") for record in slides((2, 4, N, 4))),
]  # fmt: skip
