"""Samplers, judged block by block against their distributions, and the shuffle."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from largetensor.cases.kinds import args, draws, draws_by_element, gives
from largetensor.cases.layouts import Setting
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import ZEROS, OneOf
from largetensor.oracle.chance import Drawn
from largetensor.oracle.orders import Shuffled

THREE_COINS, WEIGHTS = stats.binom(3, 0.5), (1 / 8, 3 / 8, 3 / 8, 1 / 8)


def samplers(op: str, law: Any, **parameters: float) -> list[Record]:
    return [draws(op, law, **parameters), draws_by_element(op, law, **parameters)]


def named_rows(s: Setting) -> Arguments:
    """A row's first element says which row it is, and the last 32 rows are the only ones of their kind."""
    x, rows = s.tensor(OneOf(range(s.scale.period))).as_constant(), s.shape[0]
    marks = {row * (s.size // rows): 256 + rows - row for row in range(max(0, rows - 32), rows)}
    return args(replace(x, needles=marks))


def one_certain_category(s: Setting) -> Arguments:
    return args(replace(s.tensor(ZEROS), needles={s.far: 1}), dtype="float64")


def coin_tosses(s: Setting) -> Arguments:
    return args(s.listed([1], s.shape[:1], s.dtype), s.listed([0.5], s.shape, s.dtype))


def one_distribution(s: Setting) -> Arguments:
    return args(s.listed(WEIGHTS, dtype=s.dtype), shape=s.shape)


def many_distributions(s: Setting) -> Arguments:
    """Each row is certain of one category, which depends on its position."""
    certain = np.eye(4)[s.indices(range(4)).pattern]
    return args(s.listed(certain.ravel().tolist(), (s.size // 4, 4), s.dtype))


OPERATORS = [
    *samplers("nd.random.uniform", stats.uniform(-1, 4), low=-1, high=3),
    draws("nd.random.randint", stats.randint(-3, 9), low=-3, high=9).typed("int32"),
    *samplers("nd.random.exponential", stats.expon(scale=2), scale=2),
    *samplers("nd.random.gamma", stats.gamma(3, scale=2), alpha=3, beta=2),
    gives("nd.random.multinomial", lambda n, p: Drawn(p.shape, stats.bernoulli(0.5)), coin_tosses).on("long-first"),
    *samplers("nd.random.generalized_negative_binomial", stats.nbinom(2, 0.8), mu=0.5, alpha=0.5),
    *samplers("nd.random.negative_binomial", stats.nbinom(2, 0.75), k=2, p=0.75),
    *samplers("nd.random.normal", stats.norm(1, 2), loc=1, scale=2),
    *samplers("nd.random.poisson", stats.poisson(0.75), lam=0.75),
    gives("nd.random.randn", lambda *shape: Drawn(shape, stats.norm()), lambda s: args(*s.shape)),
    gives("nd.random.shuffle", Shuffled, named_rows).on("square", "long-first", "tall", "vector"),
    gives("nd.random.categorical", lambda p, shape: Drawn(shape, THREE_COINS), one_distribution),
    gives("nd.random.categorical", lambda p: np.argmax(p, 1), many_distributions).named("many-rows"),
    gives("nd.random.categorical", lambda p: np.argmax(p, 0), one_certain_category).named("many-categories"),
]
