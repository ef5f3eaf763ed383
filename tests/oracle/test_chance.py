"""The checks of random operators."""

import numpy as np
import pytest
from scipy import stats

from largetensor.oracle.chance import Drawn, Dropped
from largetensor.oracle.expectations import WhatToCheck
from largetensor.oracle.folded import Folded

SIZE, LIMITS = 2**20 + 2**16, (2**19, 2**20)
SCOPE = WhatToCheck([(0, SIZE)], LIMITS, 0)


@pytest.mark.parametrize("law", [stats.norm(1, 2), stats.uniform(-1, 4), stats.poisson(0.75), stats.gamma(3)])
def test_draws_from_a_slightly_different_law_past_the_limit_are_rejected(law):
    draws = law.rvs(SIZE, random_state=0).astype("float32")
    assert Drawn((SIZE,), law).check(draws, SCOPE) is None
    draws[LIMITS[1] :] = np.maximum(draws[LIMITS[1] :], law.ppf(0.5))
    assert Drawn((SIZE,), law).check(draws, SCOPE).index == LIMITS[1]


def test_a_dropout_gradient_must_have_the_forward_mask():
    kept = Folded.repeating(np.array([1.0, 2, 3]), (SIZE,))
    masks = np.random.default_rng(0).integers(2, size=(2, SIZE))
    forward, other = (masks * kept.dense()).astype("float32")
    expected = Dropped(kept, 0.5).after([forward])
    assert expected.check(forward, SCOPE) is None
    assert expected.check(other, SCOPE).index == np.flatnonzero(masks[0] != masks[1])[0]
