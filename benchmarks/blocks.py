"""The Gluon models that networks.py checks."""

from __future__ import annotations

from typing import Any

from mxnet import gluon, nd, np, npx
from mxnet.gluon import nn

Array = Any


def chain(*layers: Any) -> Any:
    net = nn.HybridSequential()
    net.add(*layers)
    return net


class SparseEmbedding(nn.Embedding):
    """Gluon 2's own block refuses `sparse_grad`, as `npx.embedding` does. `nd.Embedding` still takes it."""

    def forward(self, ids: Array) -> Array:
        ids, table = ids.as_nd_ndarray(), self.weight.data().as_nd_ndarray()
        return nd.Embedding(ids, table, *table.shape, sparse_grad=True).as_np_ndarray()


class Recommender(gluon.HybridBlock):
    def __init__(self, table: Any = nn.Embedding) -> None:
        super().__init__()
        self.table = table(1000, 64)
        self.bottom = chain(nn.Dense(256, "relu"), nn.Dense(64, "relu"))
        self.top = chain(nn.Dense(512, "relu"), nn.Dense(256, "relu"), nn.Dense(1, "sigmoid"))

    def forward(self, dense: Array, ids: Array) -> Array:
        return self.top(np.concatenate([self.bottom(dense), npx.batch_flatten(self.table(ids))], 1))


class Transformer(gluon.HybridBlock):
    def __init__(self, heads: int = 4, units: int = 256) -> None:
        super().__init__()
        self.heads, self.scale = heads, (units // heads) ** 0.5
        self.query, self.key, self.value, self.out = (nn.Dense(units, flatten=False) for _ in range(4))
        self.wide = chain(nn.Dense(4 * units, flatten=False), nn.GELU(), nn.Dense(units, flatten=False))
        self.first, self.second, self.dropout = nn.LayerNorm(), nn.LayerNorm(), nn.Dropout(0.1)

    def forward(self, x: Array, mask: Array = None) -> Array:
        q, k, v = (
            np.swapaxes(npx.reshape(layer(x), (-2, -2, self.heads, -1)), 1, 2)
            for layer in (self.query, self.key, self.value)
        )
        scores = npx.batch_dot(q, k, transpose_b=True) / self.scale
        weights = npx.softmax(scores) if mask is None else npx.masked_softmax(scores, np.expand_dims(mask, 1))
        mixed = npx.reshape(np.swapaxes(npx.batch_dot(self.dropout(weights), v), 1, 2), (-2, -2, -1))
        x = self.first(x + self.out(mixed))
        return self.second(x + self.wide(x))


def volume() -> Any:
    first = nn.Conv3D(32, 3, padding=1), nn.BatchNorm(), nn.Activation("relu"), nn.MaxPool3D(2)
    second = nn.Conv3D(64, 3, padding=1), nn.BatchNorm(), nn.Activation("relu"), nn.Dropout(0.25)
    return chain(*first, *second, nn.GlobalAvgPool3D(), nn.Dense(2))


class UNet(gluon.HybridBlock):
    def __init__(self) -> None:
        super().__init__()
        self.down = chain(nn.Conv2D(16, 3, padding=1), nn.GroupNorm(4), nn.LeakyReLU(0.1))
        self.low = chain(nn.MaxPool2D(2), nn.Conv2D(32, 3, padding=2, dilation=2), nn.Conv2DTranspose(16, 2, 2))
        self.last = nn.Conv2D(3, 1)

    def forward(self, x: Array) -> Array:
        skipped = self.down(x)
        return npx.log_softmax(self.last(np.concatenate([skipped, self.low(skipped)], 1)), axis=1)


class LanguageModel(gluon.HybridBlock):
    def __init__(self, words: int = 33278) -> None:
        super().__init__()
        self.net = chain(nn.Embedding(words, 64), gluon.rnn.LSTM(64, 2, dropout=0.2), nn.Dense(words, flatten=False))

    def forward(self, words: Array, following: Array) -> Array:
        return -npx.pick(npx.log_softmax(self.net(words)), following).mean()


class DetectionHead(gluon.HybridBlock):
    def __init__(self) -> None:
        super().__init__()
        self.tower = chain(nn.Conv2D(32, 3, 2, 1, activation="relu"))
        self.classes, self.boxes = nn.Conv2D(9 * 80, 1), nn.Conv2D(9 * 4, 3, padding=1)

    def forward(self, x: Array) -> tuple[Array, Array, Array]:
        x = self.tower(x)
        scores = npx.sigmoid(npx.reshape(np.transpose(self.classes(x), (0, 2, 3, 1)), (-2, -1, 80)))
        return scores.max(-1), np.argmax(scores, -1), np.exp(self.boxes(x))
