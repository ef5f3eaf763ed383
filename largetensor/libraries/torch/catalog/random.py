"""Random draws. Every one must be possible, and each block of them must have the right mean and variance."""

from dataclasses import replace
from typing import Any

from scipy import stats

from largetensor.cases.kinds import args, gives
from largetensor.cases.layouts import SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import POSITIVE, ZEROS, OneOf
from largetensor.libraries.torch.catalog.kinds import F
from largetensor.oracle.chance import Drawn, DrawnInTurn, Dropped
from largetensor.oracle.expectations import ELEMENTWISE
from largetensor.oracle.folded import Folded

#: A narrow float has too few values for its draws to have a distribution's moments.
WIDE = ("float64",)


def draws(op: str, law: Any, *leading: int) -> Record:
    def reference(*given: Any) -> Drawn:
        return Drawn(given[-1], law)

    return gives(op, reference, lambda s: args(*leading, s.shape, dtype=s.dtype)).otherwise_in(*WIDE)


def draws_like(op: str, law: Any, **options: float) -> Record:
    return gives(op, lambda x: Drawn(x.shape, law), lambda s: args(s.x.as_constant()), **options).otherwise_in(*WIDE)


def overwrites(method: str, law: Any, **options: float) -> Record:
    record = gives(
        f"torch.Tensor.{method}_", lambda x: Drawn(x.shape, law), lambda s: args(s.x.as_written()), **options
    )
    return record.otherwise_in(*WIDE)


def draws_by(op: str, law: Any, *parameters: float) -> Record:
    def reference(x: Any) -> DrawnInTurn:
        return DrawnInTurn.of(law, x)

    return gives(op, reference, lambda s: args(s.tensor(OneOf(parameters)))).otherwise_in(*WIDE)


def only_the_last(s: SizedLayout) -> Arguments:
    return args(replace(s.tensor(ZEROS), needles={s.length - 1: 1, s.size - 1: 1}), 1)


OPERATORS = [
    draws("torch.randn", stats.norm()),
    draws("torch.rand", stats.uniform()),
    draws("torch.randint", stats.randint(0, 100), 100).otherwise_in("int64", "uint8"),
    gives(F + "dropout", lambda x: Dropped(2 * x, 0.5), lambda s: args(s.tensor(POSITIVE)), p=0.5)
        .within(ELEMENTWISE).with_gradient(lambda head, x: Dropped(2 * head, 0.5)).otherwise_in(*WIDE),
    draws_like("torch.randn_like", stats.norm()),
    draws_like("torch.rand_like", stats.uniform()),
    overwrites("normal", stats.norm(2, 0.5), mean=2, std=0.5),
    overwrites("uniform", stats.uniform()),
    overwrites("bernoulli", stats.bernoulli(0.25), p=0.25),
    overwrites("exponential", stats.expon()),
    draws_by("torch.bernoulli", stats.bernoulli, 2**-10, 1 - 2**-10),
    # Only the last category has any weight.
    gives("torch.multinomial", lambda x, count: Folded.of([[x.shape[1] - 1]] * x.shape[0]), only_the_last)
        .on("long-last").returning("int64").in_one_dtype(),
    draws_by("torch.normal", stats.norm, -8, 0, 8),
]  # fmt: skip
