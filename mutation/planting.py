"""One case against every mutant. This runs in a process that is set up as a worker is."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from largetensor.cases.problem import Problem
from largetensor.cases.records import Case
from largetensor.cases.tensors import Tensor
from largetensor.model.scale import TINY, Scale
from largetensor.oracle.dtypes import is_float, tolerance_in
from largetensor.oracle.expectations import WhatToCheck
from largetensor.worker import inputs, shares
from largetensor.worker.guard import Guard
from largetensor.worker.library import Unanswered
from largetensor.worker.requests import HowToRun
from largetensor.worker.trial import Trial, problem_of
from mutation.fates import Fate, Planted
from mutation.mutants import Misreading, misreadings, miswritings, saturating_sums, without_the_last_terms
from mutation.reasons import SATURATES, unexplained

#: Slices look at the ends and the limits, and make no claim about these.
_ANYWHERE = ("one element is wrong", "two rows are swapped", "a block of the input is skipped")


class _Mutated(Trial):
    """A trial that shares its problem with the others of its case, and may hand the library an altered input."""

    def __init__(self, first: Trial, tensor: Tensor | None = None, misreading: Misreading | None = None) -> None:
        vars(self).update(vars(first), _given=[], _own=[], _pooled=[])
        self._guard = Guard(first.setup.budget, first.problem.poison)
        self._tensor, self._misreading = tensor, misreading
        self.on_slices: shares.Shares | None = None

    def __enter__(self) -> _Mutated:
        return self

    def _input(self, tensor: Tensor) -> np.ndarray:
        if tensor is not self._tensor or not self._misreading:
            return super()._input(tensor)
        array = self._real(tensor) if tensor.written else inputs.dense(tensor).array
        array.reshape(-1)[self._misreading.where] = self._misreading.values
        return array

    def scope(self, output: np.ndarray) -> WhatToCheck:
        whole = super().scope(output)
        return replace(whole, spans=self.on_slices.spans(output.size)) if self.on_slices else whole

    def fate(self, kind: str, windows: shares.Shares | None) -> Fate:
        if not self.judge():
            return Fate.SURVIVED
        self.on_slices = None if kind in _ANYWHERE else windows
        try:
            return Fate.REJECTED if not self.on_slices or self.judge() else Fate.SURVIVED_SLICES
        finally:
            self.on_slices = None

    def answer(self) -> list[bytes]:
        """A zero's sign is no part of it."""
        return [
            (output + output.dtype.type(0) if is_float(output.dtype) else output).tobytes() for output in self.outputs
        ]


def _tensors(problem: Problem) -> dict[str, Tensor]:
    return problem.inputs | {f"head{number or ''}": head for number, head in enumerate(problem.heads)}


def _stand_ins(flat: np.ndarray, where: slice) -> list[np.ndarray]:
    """Quite other values for a part of an input. Whole numbers may be positions, so they keep to those that it has."""
    extremes = (-1000, 1000) if is_float(flat.dtype) else (flat.min(), flat.max())
    return [np.full_like(flat[where], value) for value in extremes]


class _Experiment:
    def __init__(self, case: Case, dtype: str, seed: int) -> None:
        self._first = Trial(case, HowToRun(Scale.of(TINY), dtype, seed, budget=2**31))
        self.problem, self._random = self._first.problem, np.random.default_rng(seed)
        is_local = all(expected.local for expected in self.problem.expected)
        self._windows = next(shares.choices(self.problem)) if is_local and not case.is_ordinary else None
        self._right: list[bytes] = []

    def _planted(self, kind: str, target: object, fate: Fate, is_same: bool = False) -> Planted:
        is_drawn = any(expected.statistical for expected in self.problem.expected)
        return Planted(self.problem.case.id, self.problem.dtype, kind, str(target), fate, is_same, is_drawn)

    def _misread(self, tensor: Tensor, misreading: Misreading) -> tuple[Fate, bool]:
        with _Mutated(self._first, tensor, misreading) as trial:
            try:
                trial.call()
            except Exception:
                return Fate.REJECTED, False
            is_same = trial.answer() == self._right
            return Fate.SURVIVED if is_same else trial.fate(misreading.kind, self._windows), is_same

    def _is_unused(self, tensor: Tensor, flat: np.ndarray, where: slice) -> bool:
        others = (Misreading("", where, values) for values in _stand_ins(flat, where))
        return all(self._misread(tensor, other)[1] for other in others)

    def _of_inputs(self) -> Iterator[Planted]:
        for name, tensor in _tensors(self.problem).items():
            flat = inputs.dense(tensor).array.reshape(-1)
            is_all_unused = cache(partial(self._is_unused, tensor, flat, slice(None)))
            for misreading in misreadings(flat, self.problem.scale.limits):
                fate, is_same = self._misread(tensor, misreading)
                if is_same and (is_all_unused() or self._is_unused(tensor, flat, misreading.where)):
                    fate = Fate.HARMLESS
                elif (
                    is_same
                    and misreading.shift
                    and len(tensor.pattern) > 1
                    and not misreading.shift % len(tensor.pattern)
                ):
                    fate = Fate.SHIFTED_BY_PERIODS
                yield self._planted(misreading.kind, name, fate, is_same)

    def _of_outputs(self, trial: _Mutated) -> Iterator[Planted]:
        problem, right = self.problem, list(trial.outputs)
        for number, (output, expected) in enumerate(zip(right, problem.expected, strict=True)):
            tolerance = tolerance_in(output.dtype, problem.case.tolerance)
            for kind, plant in miswritings(
                output, problem.scale.limits, problem.poison, tolerance, expected, self._random
            ):
                plant(wrong := output.copy())
                trial.outputs = [*right[:number], wrong, *right[number + 1 :]]
                is_same = wrong.tobytes() == output.tobytes()
                yield self._planted(
                    kind, number, Fate.HARMLESS if is_same else trial.fate(kind, self._windows), is_same
                )
        trial.outputs = right

    def _of_dtypes(self, trial: _Mutated) -> Iterator[Planted]:
        """A gradient's buffer is the caller's, so there it is the forward pass that can have the wrong one."""
        returned = trial._forward if self.problem.case.wrt else trial.outputs
        for number, output in enumerate(list(returned)):
            returned[number] = output.astype("float32" if output.dtype == "float64" else "float64")
            yield self._planted("the dtype is wrong", number, trial.fate("the dtype is wrong", self._windows))
            returned[number] = output

    def _of_writes(self, trial: _Mutated) -> Iterator[Planted]:
        for name, tensor in _tensors(self.problem).items():
            raw = trial.inputs[name].reshape(-1).view(np.uint8)
            places = [] if tensor.written else [int(self._random.integers(tensor.size)), *list(tensor.needles)[-1:]]
            for place in places:
                raw[place * tensor.dtype.itemsize] ^= 1
                yield self._planted("an input is written to", name, trial.fate("an input is written to", self._windows))
                raw[place * tensor.dtype.itemsize] ^= 1

    def _saturated(self, trial: _Mutated) -> Iterator[Planted]:
        """The outputs of a kernel whose long sums stop growing, if the reference has sums that can be made to."""
        right, spots = trial.outputs, [np.arange(output.size) for output in trial.outputs]
        with saturating_sums():
            expected = problem_of(self.problem.case, self._first.setup).expected
            wrong = [np.asarray(each.at(at)) for each, at in zip(expected, spots, strict=True)]
        sound = (np.asarray(each.at(at)) for each, at in zip(self.problem.expected, spots, strict=True))
        if all(map(np.array_equal, wrong, sound)):
            return
        trial.outputs = [values.astype(out.dtype).reshape(out.shape) for values, out in zip(wrong, right, strict=True)]
        yield self._planted(SATURATES, "reference", trial.fate(SATURATES, None))
        trial.outputs = right

    def _cut_short(self) -> Planted:
        """For any other reference, such as a running sum's: the last terms add nothing."""
        name = "head" if self.problem.case.wrt else "x"
        tensor = _tensors(self.problem)[name]
        flat = inputs.dense(tensor).array.reshape(-1)
        fate, is_same = self._misread(tensor, without_the_last_terms(SATURATES, flat))
        is_harmless = is_same and self._is_unused(tensor, flat, slice(None))
        return self._planted(SATURATES, name, Fate.HARMLESS if is_harmless else fate, is_same)

    def run(self) -> Iterator[Planted]:
        with _Mutated(self._first) as trial:
            if not trial.run().passed:
                return
            self._right = trial.answer()
            yield from (*self._of_outputs(trial), *self._of_dtypes(trial), *self._of_writes(trial))
            saturated = list(self._saturated(trial)) if self.problem.case.is_ordinary else []
        yield from self._of_inputs()
        if self.problem.case.is_ordinary:
            yield from saturated or [self._cut_short()]


def against_every_mutant(case: Case, dtype: str, seed: int) -> list[Planted]:
    """Empty if the case fails, or is not supported, with no mutant in it."""
    try:
        planted = list(_Experiment(case, dtype, seed).run())
    except Unanswered:
        return []
    if not (left := unexplained(planted)):
        return planted
    again = _Experiment(case, dtype, seed + 1).run()
    rejected = {(each.kind, each.target) for each in again if each.fate is Fate.REJECTED}
    return [
        replace(each, fate=Fate.BY_CHANCE) if each in left and (each.kind, each.target) in rejected else each
        for each in planted
    ]
