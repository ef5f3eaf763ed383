"""Every way to spell a call gets the same answer from the rules."""

import pytest

from largetensor import rules
from largetensor.rules import Input


def met(call):
    return [rule.name for rule in rules.met_by(call)]


@pytest.mark.parametrize(("row", "expected"), [(8_388_700, ["split-offset"]), (8_388_607, [])])
def test_a_split_is_judged_by_its_offset_in_bytes(row, expected):
    x = Input((8_400_064, 64))
    assert met(rules.call_of("np.split", [x, [row]])) == expected
    assert met(rules.call_of("np.vsplit", [x], {"indices_or_sections": [row]})) == expected
    assert met(rules.call_of_node("_npi_split", [x], {"indices": f"[0, {row}]", "axis": "0"})) == expected
    assert met(rules.call_of("np.split", [x, [row]], onednn=False)) == []


def test_take_is_sound_along_the_first_axis_only():
    table, indices = Input((2**31 + 2**15, 2)), Input((4,), "int64")
    assert met(rules.call_of("nd.take", [table, indices])) == []
    assert met(rules.call_of("np.take", [table, indices])) == []
    assert met(rules.call_of("NDArray.take", [table, indices, -1])) == ["take-outer"]


def test_a_call_that_makes_no_sense_meets_no_rule():
    assert met(rules.call_of("np.split", [Input((2**32,)), 2, 5])) == []
    assert met(rules.call_of("np.split", [])) == []
    assert met(rules.call_of("nd.nothing", [])) == []
