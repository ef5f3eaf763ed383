"""Optimizer steps. Each gives the new weight and writes its state in place, and both are checked.

One rule serves all its spellings: `mp_` keeps a float32 copy of a float16 weight, `multi_` takes lists of tensors.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from largetensor.cases.kinds import args, computes, elementwise, filled, gives
from largetensor.cases.layouts import VECTOR, SizedLayout
from largetensor.cases.records import Arguments, Record
from largetensor.cases.tensors import LOUD, POSITIVE, SIGNED, SPARSE, UNTIED, WIDE, Between, Values, loud
from largetensor.oracle.expectations import ACCUMULATED, ELEMENTWISE
from largetensor.oracle.formulas import Array

#: Far from the defaults, so that every term moves the answer by much more than the tolerance.
RATE, KEEP, EPS = 0.25, 0.75, 0.125
MOMENTS = (SIGNED, POSITIVE)
#: LOUD, scaled down until float16 holds its needles.
LOUD_HALF = Between(-(2**-11), 2**-11, lambda length: loud(length) * 2**-11)
ONE: dict[str, Any] = {"lr": RATE}
MANY = {"lrs": (RATE,), "wds": (0,), "num_weights": 1}
ADAM: dict[str, Any] = {"beta1": KEEP, "beta2": KEEP, "epsilon": EPS}
CENTRED: dict[str, Any] = {"rho": KEEP, "momentum": KEEP, "epsilon": EPS, **ONE}
LAYERWISE = {"learning_rates": (RATE,), "wds": (0,), "step_count": (1,), "num_tensors": 1, **ADAM}


def steps(
    op: str,
    rule: Callable,
    state: Sequence[Values] = (),
    tail: Sequence[float] = (),
    weights: Values = SIGNED,
    gradients: Values = SIGNED,
    **options: Any,
) -> Record:
    """The arguments are the weight, its gradient, the state, and then a tensor of one element for each of `tail`."""
    is_mixed = "mp_" in op
    updates_copy = is_mixed and "phase1" not in op

    def arguments(s: SizedLayout) -> Arguments:
        weight, gradient = (s.tensor(values, dtype="float16" if is_mixed else None) for values in (weights, gradients))
        kept = [s.tensor(values).as_written() for values in state]
        copy = [replace(s.tensor(weights), written=updates_copy)] if is_mixed else []
        numbers = (s.listed([number], dtype="float32") for number in tail)
        # Given lists, MXNet cannot work out the shapes of the outputs by itself.
        out = {"out": s.tensor(WIDE, dtype=weight.dtype).as_written()} if "multi_" in op else {}
        return args(weight, gradient, *kept, *copy, *numbers, **out)

    def reference(weight: Array, gradient: Array, *rest: Array) -> list[Array]:
        answers = rule(rest[len(state)] if is_mixed else weight, gradient, *rest[: len(state)])
        return [*answers, answers[0]] if updates_copy else answers

    return gives(op, reference, arguments, **options).unnamed().within(ELEMENTWISE)


def spellings(names: str, *arguments: Any, **options: Any) -> list[Record]:
    return [steps(f"nd.{name}", *arguments, **options) for name in names.split()]


def averaged(old: Array, new: Array) -> Array:
    return KEEP * old + (1 - KEEP) * new


def sgd(w: Array, g: Array) -> list[Array]:
    return [w - RATE * g]


def momentum(w: Array, g: Array, m: Array) -> list[Array]:
    return [w + (m := KEEP * m - RATE * g), m]


def nesterov(w: Array, g: Array, m: Array) -> list[Array]:
    return [w + KEEP * (m := KEEP * m - RATE * g) - RATE * g, m]


def signum(w: Array, g: Array, m: Array) -> list[Array]:
    return [w + RATE * np.sign(m := averaged(m, -g)), m]


def direction(g: Array, m: Array, v: Array, unbias: float = 1) -> list[Array]:
    m, v = averaged(m, g), averaged(v, g * g)
    return [m * unbias / (np.sqrt(v * unbias) + EPS), m, v]


def adam(w: Array, g: Array, m: Array, v: Array) -> list[Array]:
    step, m, v = direction(g, m, v)
    return [w - RATE * step, m, v]


def adabelief(w: Array, g: Array, m: Array, v: Array) -> list[Array]:
    m = averaged(m, g)
    v = averaged(v, (g - m) * (g - m)) + EPS
    return [w - RATE * m / (np.sqrt(v) + EPS), m, v]


def rmsprop(w: Array, g: Array, n: Array) -> list[Array]:
    return [w - RATE * g / (np.sqrt(n := averaged(n, g * g)) + EPS), n]


def centred_rmsprop(w: Array, g: Array, n: Array, m: Array, d: Array) -> list[Array]:
    n, m = averaged(n, g * g), averaged(m, g)
    return [w + (d := KEEP * d - RATE * g / np.sqrt(n - m * m + EPS)), n, m, d]


def centred_rmsprop_swapped(w: Array, g: Array, m: Array, n: Array, d: Array) -> list[Array]:
    w, n, m, d = centred_rmsprop(w, g, n, m, d)
    return [w, m, n, d]


def ftml(w: Array, g: Array, d: Array, v: Array, z: Array) -> list[Array]:
    v = averaged(v, g * g)
    new_d = (1 - KEEP) / RATE * (np.sqrt(v / (1 - KEEP)) + EPS)
    z = averaged(z, g) - (new_d - KEEP * d) * w
    return [-z / new_d, new_d, v, z]


def ftrl(w: Array, g: Array, z: Array, n: Array) -> list[Array]:
    z, n = z + g - (np.sqrt(n + g * g) - np.sqrt(n)) * w / RATE, n + g * g
    return [-z * RATE / (1 + np.sqrt(n)), z, n]


def trusted(w: Array, step: Array) -> Array:
    """The step, scaled to the length of the weight."""
    return step * np.sqrt(np.sum(w * w) / np.sum(step * step))


def lamb(w: Array, g: Array, m: Array, v: Array) -> list[Array]:
    step, m, v = direction(g, m, v, 1 / (1 - KEEP))
    return [w - RATE * trusted(w, step), m, v]


def lans(w: Array, g: Array, m: Array, v: Array) -> list[Array]:
    g = g / np.sqrt(np.sum(g * g))
    step, m, v = direction(g, m, v, 1 / (1 - KEEP))
    plain = g / (np.sqrt(v / (1 - KEEP)) + EPS)
    return [w - RATE * averaged(trusted(w, step), trusted(w, plain)), m, v]


def layerwise(name: str, rule: Callable, gradients: Values) -> list[Record]:
    """These rules take norms of whole tensors. Needles must outweigh the rest of each, as in any long sum."""
    names = f"_internal._multi_{name}_update _internal._multi_mp_{name}_update"
    records = spellings(names, rule, (LOUD, POSITIVE), weights=LOUD_HALF, gradients=gradients, **LAYERWISE)
    return [record.within(ACCUMULATED) for record in records]


def second_phase(op: str) -> Record:
    is_mixed = "mp_" in op

    def arguments(s: SizedLayout) -> Arguments:
        norms = (s.listed([norm], dtype="float32") for norm in (3, 2))
        weight = s.tensor(dtype="float16" if is_mixed else None)
        step, master = s.tensor(), [s.tensor()] if is_mixed else []
        return args(weight, step, *norms, *master)

    def reference(w: Array, g: Array, r1: Array, r2: Array, *master: Array) -> Array:
        return (master[0] if master else w) - RATE * g * r1 / r2

    return gives(op, reference, arguments, **ONE).within(ELEMENTWISE)


def first_phase(w: Array, g: Array, m: Array, v: Array) -> list[Array]:
    return direction(g, m, v, 1 / (1 - KEEP))


OPERATORS = [
    *spellings("sgd_update mp_sgd_update", sgd, **ONE),
    *spellings("multi_sgd_update multi_mp_sgd_update", sgd, **MANY),
    *spellings("preloaded_multi_sgd_update preloaded_multi_mp_sgd_update", sgd, tail=(RATE, 0), num_weights=1),
    *spellings("sgd_mom_update mp_sgd_mom_update", momentum, [SIGNED], momentum=KEEP, **ONE),
    *spellings("multi_sgd_mom_update multi_mp_sgd_mom_update", momentum, [SIGNED], momentum=KEEP, **MANY),
    *spellings("preloaded_multi_sgd_mom_update preloaded_multi_mp_sgd_mom_update", momentum, [SIGNED], (RATE, 0),
               momentum=KEEP, num_weights=1),
    *spellings("nag_mom_update mp_nag_mom_update", nesterov, [SIGNED], momentum=KEEP, **ONE),
    steps("nd.signsgd_update", lambda w, g: [w - RATE * np.sign(g)], **ONE),
    steps("nd.signum_update", signum, [UNTIED], momentum=KEEP, **ONE),
    steps("nd.adam_update", adam, MOMENTS, **ONE, **ADAM),
    *spellings("_internal._adamw_update _internal._mp_adamw_update", adam, MOMENTS, [1], eta=1, **ONE, **ADAM),
    *spellings("_internal._multi_adamw_update _internal._multi_mp_adamw_update", adam, MOMENTS, [1],
               etas=(1,), **MANY, **ADAM),
    *spellings("_internal._adabelief_update _internal._mp_adabelief_update", adabelief, MOMENTS, [1],
               eta=1, **ONE, **ADAM),
    *spellings("_internal._multi_adabelief_update _internal._multi_mp_adabelief_update", adabelief, MOMENTS, [1],
               etas=(1,), **MANY, **ADAM),
    steps("nd.rmsprop_update", rmsprop, [POSITIVE], rho=KEEP, epsilon=EPS, **ONE),
    steps("nd.rmspropalex_update", centred_rmsprop, [Between(2, 6), SIGNED, SIGNED], **CENTRED),
    # The kernel takes `n` and `g` the other way round than its signature says, which the case above shows.
    steps("nd.rmspropalex_update", centred_rmsprop_swapped, [SIGNED, Between(2, 6), SIGNED], **CENTRED)
        .named("swapped"),
    steps("nd.ftml_update", ftml, [POSITIVE, POSITIVE, SIGNED], t=1, **ONE, **ADAM),
    replace(steps("nd.ftrl_update", ftrl, MOMENTS, lamda1=0, **ONE), rounding_decides=True),
    steps("nd.lamb_update_phase1", first_phase, MOMENTS, t=1, wd=0, **ADAM),
    steps("nd.mp_lamb_update_phase1", first_phase, MOMENTS, t=1, wd=0, **ADAM).returning("float32"),
    *map(second_phase, ("nd.lamb_update_phase2", "nd.mp_lamb_update_phase2")),
    *layerwise("lamb", lamb, SIGNED),
    *layerwise("lans", lans, LOUD_HALF),
    elementwise("nd.multi_lars", lambda rate, w, g, decay: rate * w**0.5 / (g**0.5 + decay * w**0.5 + EPS),
                *[POSITIVE] * 4, eta=1, eps=EPS).forward_only(),
    computes("nd.multi_sum_sq", lambda x: np.sum(x * x), lambda s: args(s.tensor(LOUD)), num_arrays=1)
        .on(*VECTOR).forward_only().returning("float32").in_one_dtype(),
    # A narrow dtype cannot hold those needles, so the other dtypes get low ones among zeros.
    computes("nd.multi_sum_sq", lambda x: np.sum(x * x), lambda s: args(s.tensor(SPARSE)), num_arrays=1)
        .named("needles").on(*VECTOR).forward_only().returning("float32"),
    gives("nd.reset_arrays", lambda x: filled(x.shape, 0), lambda s: args(s.x.as_written()), num_arrays=1)
        .written_as("{call}\nout = None"),
]  # fmt: skip
