"""The opening examples say what this build did, whatever that was."""

import pytest

from largetensor.notebook import pictures


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        ({2**20: (0.5, 0.5), 2**28: (0.49, 0.5), 2**33: (0.03, 0.5)}, "At 268,435,456 elements"),
        ({2**33: (float("nan"), 0.5)}, "more than 1% off"),
        ({2**33: (0.499, 0.5)}, "This build gets it right"),
        ({2**20: (0.5, 0.5)}, "At this size it is right"),
        ("it crashed", "does not get that far: it crashed"),
    ],
)
def test_a_mean_is_called_wrong_from_the_first_length_at_which_it_is(capsys, answers, said):
    pictures.drift(answers)
    assert said in capsys.readouterr().out
