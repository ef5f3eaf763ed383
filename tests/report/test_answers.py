"""An operator's answer in words."""

from samples import header, passed

from largetensor.model.attempts import Kind
from largetensor.model.trust import CaseTrust, Fault
from largetensor.report import answers


def case(layout, result=None, fault=None):
    evidence = result and result.as_evidence("night", header().started)
    return CaseTrust(f"nd.a/{layout}", "nd.a", "shape", "forward", layout.partition("/")[0], evidence, fault)


def test_a_silent_fault_is_named_first_with_what_it_takes():
    cases = [
        case("square", fault=Fault(Kind.CRASH, 2**31 + 8, "")),
        case("long-last", fault=Fault(Kind.WRONG_VALUE, 2**32 + 8, "")),
        case("row", passed("a")),
        case("column", passed("a", checked="slices")),
        case("tall"),
    ]
    assert answers.in_words(cases) == (
        "Broken: silently wrong when the last axis passes 2^31; 1 more case fails. "
        "Right in 2 other cases (1 checked in full, 1 spot-checked); 1 unknown."
    )


def test_a_fault_at_any_size_in_one_dtype_and_no_evidence_at_all():
    assert answers.in_words([case("row/bfloat16", fault=Fault(Kind.ERROR, None, ""))]) == (
        "Broken: raises an error at any size, in bfloat16."
    )
    assert answers.in_words([case("row"), case("tall")]) == "Unknown: no evidence in 2 cases."
