"""An operator's answer in words."""

from samples import MARKUP, header, passed

from largetensor.model.attempts import Kind
from largetensor.model.trust import CaseTrust, WhyBroken
from largetensor.report import answers, seen_right

SIZE = 2**32 + 2**16


def case(layout, result=None, fault=None):
    evidence = result and result.as_evidence("night", header().started)
    return CaseTrust(f"nd.a/{layout}", "nd.a", "shape", "forward", layout.partition("/")[0], evidence, fault)


def test_a_fault_with_no_rule_gets_no_condition_from_its_layout():
    cases = [
        case("square", fault=WhyBroken(Kind.CRASH, None, f"\x1b[2J {MARKUP}")),
        case("long-last", fault=WhyBroken(Kind.WRONG_VALUE, 2**32 + 8, "got 1")),
    ]
    answer = answers.Answer("nd.a", cases, SIZE).in_full()
    words = " ".join(answer.split())
    assert "1. no rule says when. nd.a/long-last fails: wrong values, silently, at 2^32 + 8 elements" in words
    assert "2. no rule says when. nd.a/square fails: crash, at any size" in words
    assert "axis" not in words and "\x1b" not in answer


def test_a_pass_is_left_out_only_for_one_as_large_and_as_thorough():
    cases = [
        case("row", passed("a", elements=2**31 + 8, reduced=True)),
        case("column", passed("a", checked="slices")),
        case("row/int8", passed("a", dtype="int8")),
        case("column/int8", passed("a", dtype="int8", checked="slices")),
        case("tall"),
    ]
    assert seen_right.sentences(cases, SIZE) == [
        "Forward, past 2^32 elements: every element in int8; slices in float32.",
        "Forward, past 2^31 elements: every element in float32.",
        "Of 5 cases: 1 checked in full, 3 spot-checked, 1 unknown. As of 2020-01-01.",
    ]
