"""Samplers, judged block by block against their distributions, and the shuffle."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special, stats

from largetensor.cases.batches import N, batched, part
from largetensor.cases.kinds import (
    args,
    draws,
    gives,
)
from largetensor.cases.layouts import (
    SizedLayout,
)
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import (
    DIGITS,
    POSITIVE,
    SIGNED,
    ZEROS,
    Between,
    OneOf,
    Values,
)
from largetensor.oracle.chance import Drawn, DrawnInTurn
from largetensor.oracle.formulas import Array
from largetensor.oracle.orders import Shuffled

THREE_COINS, WEIGHTS = stats.binom(3, 0.5), (1 / 8, 3 / 8, 3 / 8, 1 / 8)


def switches(s: SizedLayout) -> np.ndarray:
    """One period of zeros and ones."""
    return s.indices((0, 1)).pattern


def samplers(op: str, law: Callable, **pairs: tuple[float, float]) -> list[Record]:
    """With numbers for parameters, and with tensors, which take another kernel.

    Each parameter has two values, far apart. The numbers are the first, and the tensors switch by position.
    """
    first = {name: pair[0] for name, pair in pairs.items()}

    def arguments(s: SizedLayout) -> Arguments:
        which = switches(s)
        return args(*(s.listed(np.take(pair, which).tolist(), s.shape, s.dtype) for pair in pairs.values()))

    def reference(*tensors: Array) -> DrawnInTurn:
        return DrawnInTurn.of(law, *tensors)

    return [draws(op, law(*first.values()), **first), gives(op, reference, arguments).named("tensor-parameters")]


def counts_of_failures(mean: float, alpha: float) -> Any:
    return stats.nbinom(1 / alpha, 1 / (1 + mean * alpha))


def sized(op: str, law: Any, size: str = "size", **parameters: float) -> Record:
    """`mx.np` has its own word for the shape."""
    return replace(draws(op, law, **parameters), arguments=lambda s: args(**{size: s.shape}), reference=drawn(law))


def drawn(law: Any) -> Callable:
    return lambda size=(), batch_shape=(): Drawn(size or batch_shape, law)


def like(name: str, law: Any, **parameters: float) -> Record:
    return gives(f"nd.random.{name}_like", lambda data: Drawn(data.shape, law), lambda s: args(data=s.x), **parameters)


def density(name: str, formula: Callable, samples: Values, *parameters: Values) -> Record:
    """Each row of samples has parameters of its own."""
    given = (part(N, 16, values=samples, constant=samples is DIGITS), *(part(N, values=each) for each in parameters))
    return batched(f"nd.random_pdf_{name}", lambda x, *rest: formula(x, *(each[:, None] for each in rest)), *given)


def named_rows(s: SizedLayout) -> Arguments:
    """A row's first element says which row it is, and the last 32 rows are the only ones of their kind."""
    x, rows = s.tensor(OneOf(range(s.scale.period))).as_constant(), s.shape[0]
    marks = {row * (s.size // rows): 256 + rows - row for row in range(max(0, rows - 32), rows)}
    return args(replace(x, needles=marks))


def one_certain_category(s: SizedLayout) -> Arguments:
    return args(replace(s.tensor(ZEROS), needles={s.far: 1}), dtype="float64")


def coin_tosses(s: SizedLayout) -> Arguments:
    """How often each row's coin is tossed, and to which side it leans, depend on the row's position."""
    tosses, leaning = np.take((2, 12), switches(s)), np.take([(1 / 16, 15 / 16), (15 / 16, 1 / 16)], switches(s), 0)
    return args(s.listed(tosses.tolist(), s.shape[:1], s.dtype), s.listed(leaning.ravel().tolist(), s.shape, s.dtype))


def one_distribution(s: SizedLayout) -> Arguments:
    return args(s.listed(WEIGHTS, dtype=s.dtype), shape=s.shape)


def many_distributions(s: SizedLayout) -> Arguments:
    """Each row is certain of one category, which depends on its position."""
    certain = np.eye(4)[s.indices(range(4)).pattern]
    return args(s.listed(certain.ravel().tolist(), (s.size // 4, 4), s.dtype))


OPERATORS = [
    *samplers("nd.random.uniform", lambda low, high: stats.uniform(low, high - low), low=(-1, 5), high=(3, 6)),
    draws("nd.random.randint", stats.randint(-3, 9), low=-3, high=9).typed("int32"),
    # SciPy's own randint overflows in a range so wide.
    draws("nd.random.randint", stats.uniform(0, 2**33), low=0, high=2**33, dtype="int64").named("wide").on("vector")
        .in_one_dtype(),
    *samplers("nd.random.exponential", lambda scale: stats.expon(scale=scale), scale=(2, 512)),
    *samplers("nd.random.gamma", lambda alpha, beta: stats.gamma(alpha, scale=beta), alpha=(3, 200), beta=(2, 64)),
    # By keyword, as the function of this name in an older build takes other arguments.
    gives("nd.random.multinomial", lambda n, p: DrawnInTurn.of(stats.binom, n[:, None], p),
          lambda s: args(**dict(zip("np", coin_tosses(s).positional, strict=True))))
        .on("long-first"),
    *samplers("nd.random.generalized_negative_binomial", counts_of_failures, mu=(0.5, 256), alpha=(0.5, 1 / 256)),
    *samplers("nd.random.negative_binomial", stats.nbinom, k=(2, 200), p=(0.75, 0.125)),
    *samplers("nd.random.normal", stats.norm, loc=(1, 64), scale=(2, 1 / 16)),
    *samplers("nd.random.poisson", stats.poisson, lam=(0.75, 64)),
    gives("nd.random.randn", lambda *shape: Drawn(shape, stats.norm()), lambda s: args(*s.shape)),
    gives("nd.random.shuffle", Shuffled, named_rows).on("square", "long-first", "tall", "vector")
        .otherwise_in("float16", "float64", "int64", "int32"),  # the others cannot hold the rows' names
    gives("nd.random.categorical", lambda p, shape: Drawn(shape, THREE_COINS), one_distribution).returning("int32"),
    gives("nd.random.categorical", lambda p: np.argmax(p, 1), many_distributions).named("many-rows")
        .returning("int32"),
    gives("nd.random.categorical", lambda p: np.argmax(p, 0), one_certain_category).named("many-categories"),
    *samplers("nd.random.binomial", stats.binom, n=(3, 12), p=(0.5, 1 - 2**-10)),
    like("uniform", stats.uniform(-1, 4), low=-1, high=3),
    like("normal", stats.norm(1, 2), loc=1, scale=2),
    like("exponential", stats.expon(scale=2), lam=0.5),
    like("gamma", stats.gamma(3, scale=2), alpha=3, beta=2),
    like("poisson", stats.poisson(0.75), lam=0.75),
    like("negative_binomial", stats.nbinom(2, 0.75), k=2, p=0.75),
    like("generalized_negative_binomial", stats.nbinom(2, 0.8), mu=0.5, alpha=0.5),
    sized("np.random.uniform", stats.uniform(-1, 4), low=-1, high=3),
    sized("np.random.normal", stats.norm(1, 2), loc=1, scale=2),
    sized("np.random.exponential", stats.expon(scale=2), scale=2),
    sized("np.random.gamma", stats.gamma(3, scale=2), shape=3, scale=2),
    sized("np.random.gumbel", stats.gumbel_r(1, 2), loc=1, scale=2),
    sized("np.random.laplace", stats.laplace(1, 2), loc=1, scale=2),
    sized("np.random.logistic", stats.logistic(1, 2), loc=1, scale=2),
    sized("np.random.pareto", stats.lomax(20), a=20),
    sized("np.random.power", stats.powerlaw(3), a=3),
    sized("np.random.rayleigh", stats.rayleigh(scale=2), scale=2),
    sized("np.random.weibull", stats.weibull_min(3), a=3),
    sized("np.random.choice", stats.randint(0, 9), a=9).returning("int64"),
    sized("npx.random.bernoulli", stats.bernoulli(0.25), prob=0.25),
    sized("npx.random.uniform_n", stats.uniform(-1, 4), "batch_shape", low=-1, high=3),
    sized("npx.random.normal_n", stats.norm(1, 2), "batch_shape", loc=1, scale=2),
    sized("npi.uniform_n", stats.uniform(-1, 4), low=-1, high=3),
    sized("npi.normal_n", stats.norm(1, 2), loc=1, scale=2),
    gives("np.random.multinomial", lambda n, p, size: Drawn((size, 2), stats.bernoulli(0.5)),
          lambda s: args(1, [0.5, 0.5], s.size // 2)).returning("int64"),
    gives("nd._internal._sample_unique_zipfian", lambda shape: Drawn(shape, stats.bernoulli(np.log2(4 / 3))),
          lambda s: args(shape=s.shape), range_max=2).on("column").written_as("out = {call}[0]").returning("int64"),
    density("uniform", lambda x, low, high: stats.uniform.pdf(x, low, high - low),
            SIGNED, Between(-3, -1), Between(1, 3)),
    density("normal", stats.norm.pdf, SIGNED, SIGNED, POSITIVE),
    density("exponential", lambda x, rate: rate * np.exp(-rate * x), POSITIVE, POSITIVE),
    density("gamma", lambda x, alpha, rate: stats.gamma.pdf(x, alpha, scale=1 / rate), POSITIVE, POSITIVE, POSITIVE),
    density("poisson", stats.poisson.pmf, DIGITS, POSITIVE),
    density("negative_binomial", stats.nbinom.pmf, DIGITS, POSITIVE, Between(0.25, 0.75)),
    density("generalized_negative_binomial", lambda x, mu, alpha: stats.nbinom.pmf(x, 1 / alpha, 1 / (1 + mu * alpha)),
            DIGITS, POSITIVE, POSITIVE),
    batched("nd.random_pdf_dirichlet", lambda x, a: (x ** (a - 1) / special.gamma(a)).prod(1) * special.gamma(a.sum(1)),
            part(N, 4, values=Between(0.125, 0.375)), part(N, 4, values=POSITIVE)),
]  # fmt: skip
