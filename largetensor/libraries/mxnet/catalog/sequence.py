"""Sequence operators, with and without lengths. The layout's axis is time, and the other is the batch."""

import numpy as np

from largetensor.cases.kinds import along, args, moves, whole
from largetensor.cases.layouts import FIRST_AXIS, PLANAR, SizedLayout
from largetensor.cases.records import Arguments
from largetensor.oracle.formulas import Array, before, cut, picked, same

WITH_LENGTHS = {"use_sequence_length": True}


def with_lengths(s: SizedLayout) -> Arguments:
    return args(s.x, s.picks(1), axis=s.axis)


def with_one_length(s: SizedLayout) -> Arguments:
    return args(s.x, s.listed([s.length - s.length // 2**20 - (s.length > 2)], s.others))


def reversed_within(x: Array, lengths: Array) -> Array:
    length = int(lengths.core.max())
    return np.concatenate([np.flip(x[:length], 0), x[length:]]) if length < x.shape[0] else np.flip(x, 0)


OPERATORS = [
    moves("nd.SequenceMask", lambda x, lengths, axis: np.where(before(lengths, x.shape[axis], axis), x, 126),
          with_lengths, value=126, **WITH_LENGTHS).named("lengths").on(*PLANAR),
    moves("nd.SequenceMask", same, along).on(*PLANAR),
    moves("nd.SequenceReverse", lambda x: np.flip(x, 0), whole).on(*FIRST_AXIS),
    moves("nd.SequenceReverse", reversed_within, with_one_length, **WITH_LENGTHS).named("lengths").on(*FIRST_AXIS),
    moves("nd.SequenceLast", lambda x, axis: cut(x, axis, -1), along).on(*PLANAR),
    moves("nd.SequenceLast", lambda x, lengths, axis: picked(x, lengths - 1, axis), with_lengths, **WITH_LENGTHS)
        .named("lengths").on(*PLANAR),
]  # fmt: skip
