"""Sequences, recurrent layers and attention."""

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.libraries.mxnet.rules.usual import NEGATIVE_LENGTH, in_parts
from largetensor.rules.calls import Call
from largetensor.rules.rule import ERROR, INT, SHAPE, STRAY, VALUE, Rule, WayRound

SEQUENCE_LAST = Operator(
    "nd.SequenceLast(data, sequence_length, use_sequence_length=False, axis=0)", "npx.sequence_last"
)
SEQUENCE_MASK = Operator(
    "nd.SequenceMask(data, sequence_length, use_sequence_length=False, value, axis=0)", "npx.sequence_mask"
)
RNN = Operator("nd.RNN(data, parameters)", "npx.rnn", blocks=["rnn.RNN", "rnn.LSTM", "rnn.GRU"])
HAWKES = Operator("nd.contrib.hawkesll(lda, alpha, beta, state, lags)")


def _attention(signature: str) -> Operator:
    return Operator(f"nd.contrib.{signature}", f"npx.{signature.partition('(')[0]}")


SELF_VALUES = _attention("interleaved_matmul_selfatt_valatt(queries_keys_values, attention)")
CROSS_SCORES = _attention("interleaved_matmul_encdec_qk(queries, keys_values)")
WINDOW_SCORE = _attention("sldwin_atten_score(query, key, dilation, w, symmetric=True)")
WINDOW_CONTEXT = _attention("sldwin_atten_context(score, value, dilation, w, symmetric=True)")
WINDOW_MASK = _attention("sldwin_atten_mask_like(score, dilation, valid_length, w, symmetric=True)")


def wants_the_second_alone(c: Call) -> bool:
    return c.inputs[1].wants_gradient and not c.x.wants_gradient


def largest_in_windows(c: Call) -> int:
    scores = c.x.before(-1) * ((2 if c.symmetric else 1) * c.w + 1)
    return max(scores, *(each.size for each in c.inputs))


BOTH_GRADIENTS = "Attach a gradient to the first input too."
IN_BATCHES = "Work on parts of the batch."

RULES = [
    Rule("last-workspace", [SEQUENCE_LAST], "no lengths are given",
         lambda c: not c.use_sequence_length,
         kinds=STRAY, backward=True, at_any_size=True, undefined=True, source="src/operator/sequence_last-inl.h:228",
         why="Without lengths, the backward pass reads them from a workspace that it never fills.",
         safe_side="It is right if no other operator has used the workspace since the forward pass.",
         instead=WayRound("Give the lengths.",
                          "lengths = nd.full(len(x), x.shape[1])\n"
                          "out = nd.SequenceLast(x, lengths, use_sequence_length=True, axis=1)",
                          "nd.SequenceLast/square/backward")),
    Rule("last-batch", [SEQUENCE_LAST], "the batch has 2^31 sequences or more",
         lambda c: c.x.shape[1 - c.axis] >= INT,
         kinds=ERROR + SHAPE, says=(NEGATIVE_LENGTH,), source="src/operator/sequence_last-inl.h:280",
         why="The length of the batch is an `int`.",
         instead=WayRound("Index the last step, or with lengths, use `nd.pick`.", "out = x[-1].copy()",
                          "nd.SequenceLast/long-last-across")),
    Rule("mask-length", [SEQUENCE_MASK], "lengths are given, and a sequence has 2^31 steps or more",
         lambda c: c.use_sequence_length and c.x.shape[c.axis] >= INT,
         kinds=STRAY, source="src/operator/sequence_mask.cc:41", why="The length of a sequence is cast to `int`.",
         safe_side="It is right if every length is under 2^31.",
         instead=WayRound("Assign the value to the tail of each sequence with a slice.",
                          "out = x.copy()\n"
                          "for row, length in enumerate(y.asnumpy().tolist()):\n"
                          "    out[row, length:] = 126",
                          "nd.SequenceMask/lengths/row")),
    Rule("mask-batch", [SEQUENCE_MASK], "lengths are given, and the batch has more than 2^31 sequences",
         lambda c: c.use_sequence_length and c.x.shape[1 - c.axis] > INT,
         kinds=STRAY, source="src/operator/sequence_mask.cc:34",
         why="The kernel takes its place in the batch as an `int`.",
         instead=WayRound(IN_BATCHES,
                          "out = nd.empty(x.shape, dtype=x.dtype)\n"
                          "cuts = [len(y) * n // 16 for n in range(17)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    out[:, a:b] = nd.SequenceMask(x[:, a:b], y[a:b], value=126, use_sequence_length=True)",
                          "nd.SequenceMask/lengths/long-last-across")),
    Rule("rnn-parameters", [RNN], "the layer has 2^31 weights or more",
         lambda c: c.parameters.size >= INT,
         kinds=ERROR, says=("Shape inconsistent, Provided", NEGATIVE_LENGTH), source="src/operator/rnn.cc:90",
         why="The number of weights is an `int`.",
         instead=WayRound("Run the layers one at a time, or write the cell out with `nd.FullyConnected`, as "
                          "`gluon.rnn.RNNCell` does.",
                          "units, inputs = z.shape[2], x.shape[2]\n"
                          "first, second = units * inputs, units * (inputs + units)\n"
                          "of_x = y[:first].reshape((units, inputs)), y[second : second + units]\n"
                          "of_state = y[first:second].reshape((units, units)), y[second + units :]\n"
                          "out = nd.FullyConnected(x[0], *of_x, num_hidden=units)\n"
                          "out = nd.relu(out + nd.FullyConnected(z[0], *of_state, num_hidden=units)).expand_dims(0)",
                          "nd.RNN/rnn_relu-hidden/vector")),
    Rule("hawkes-offset", [HAWKES], "the batch has more than 2^31 events, or more than 2^31 intensities",
         lambda c: max(c.lda.size, c.lags.size) > INT,
         kinds=STRAY, source="src/operator/contrib/hawkes_ll-inl.h:143",
         why="The offset of a sequence in the batch is computed in `int`.",
         instead=WayRound(IN_BATCHES,
                          "cuts = [len(x) * n // 16 for n in range(17)]\n"
                          "each = []\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    batched = [array[a:b] for array in (w, x4, x5, x6, x7)]\n"
                          "    each.append(nd.contrib.hawkesll(x[a:b], y, z, *batched))\n"
                          "out = [nd.concat(*parts, dim=0) for parts in zip(*each)]",
                          "nd.contrib.hawkesll/vector")),
    Rule("valatt-request", [SELF_VALUES], "the attention's gradient is wanted without that of the first input",
         wants_the_second_alone,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/contrib/transformer.cc:367",
         why="The backward pass returns at once unless the first input's gradient is wanted.",
         instead=WayRound(BOTH_GRADIENTS,
                          "x.attach_grad()\nout = nd.contrib.interleaved_matmul_selfatt_valatt(x, y, heads=1)",
                          "nd.contrib.interleaved_matmul_selfatt_valatt/vector/backward-y")),
    Rule("encdec-request", [CROSS_SCORES], "the gradient of the keys is wanted without that of the queries",
         wants_the_second_alone,
         kinds=VALUE, backward=True, at_any_size=True, source="src/operator/contrib/transformer.cc:489",
         why="The backward pass returns at once unless the first input's gradient is wanted.",
         instead=WayRound(BOTH_GRADIENTS,
                          "x.attach_grad()\nout = nd.contrib.interleaved_matmul_encdec_qk(x, y, heads=1)",
                          "nd.contrib.interleaved_matmul_encdec_qk/vector/backward-y")),
    Rule("sliding-count", [WINDOW_SCORE, WINDOW_CONTEXT], "an input or the output has 2^31 elements or more",
         lambda c: largest_in_windows(c) >= INT,
         kinds=STRAY, in_gradient=True, source="src/operator/contrib/transformer-inl.h:217",
         why="The number of elements and the kernel's offsets are `int`. The gradients use the same kernel.",
         instead=in_parts("nd.contrib.sldwin_atten_score/symmetric/vector",
                          "nd.contrib.sldwin_atten_score(x[part], y[part], z, w=1, symmetric=True)",
                          "nd.empty((*x.shape[:3], 3))", IN_BATCHES)),
    Rule("sliding-mask-count", [WINDOW_MASK], "the scores have 2^31 elements or more",
         lambda c: c.x.size >= INT,
         kinds=VALUE, source="src/operator/contrib/transformer-inl.h:119",
         why="The number of elements is an `int`, so past 2^31 none is written.",
         instead=in_parts("nd.contrib.sldwin_atten_mask_like/symmetric/vector",
                          "nd.contrib.sldwin_atten_mask_like(x[part], y, z[part], w=1, symmetric=True)",
                          words=IN_BATCHES)),
]  # fmt: skip
