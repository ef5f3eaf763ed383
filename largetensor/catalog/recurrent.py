"""Recurrent layers, attention and sequence losses, on a long batch of short sequences."""

import numpy as np

from largetensor.cases.batches import N, batched, part
from largetensor.cases.records import Record
from largetensor.cases.tensors import BITS, POSITIVE, Between, OneOf

STEPS, WIDTH, STATE = 4, 16, 2
GATES = {"rnn_relu": 1, "rnn_tanh": 1, "gru": 3, "lstm": 4}
#: For each step and sample: a query, a key and a value side by side; a key and a value; a query alone.
QKV, KV, Q = (part(STEPS, N, count * 8) for count in (3, 2, 1))
SCORES = part(N, STEPS, STEPS)
#: Batch, position, head, channel.
TOKENS, WINDOWS, DILATION = part(N, 8, 2, 4), part(N, 8, 2, 3), part(2, values=[1], dtype="int32")
SLIDING = {"w": 1, "symmetric": True}


def recurs(mode: str, gates: int) -> Record:
    weights = part(gates * STATE * (WIDTH + STATE + 2), values=Between(-0.5, 0.5))
    states = [part(1, N, STATE)] * (2 if mode == "lstm" else 1)
    sizes = {"state_size": STATE, "num_layers": 1}
    # There is one path only: with oneDNN off, MXNet refuses the call at any size.
    return batched("nd.RNN", None, part(2, N, WIDTH), weights, *states, mode=mode, **sizes)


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
    batched("nd.contrib.hawkesll", None, part(N, 2, values=POSITIVE), part(2, values=[0.2, 0.3]),
            part(2, values=[1 / 32, 1 / 16]), part(N, 2, values=POSITIVE, constant=True),
            part(N, 16, values=POSITIVE, constant=True), part(N, 16, values=BITS, dtype="int32"),
            part(N, values=[16]), part(N, values=[80])),
]  # fmt: skip
