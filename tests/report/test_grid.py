"""An operator's grid of dtypes by directions."""

from samples import failed, header, passed, result, suspect

from largetensor.model.attempts import Kind
from largetensor.model.trust import CaseTrust, WhyBroken
from largetensor.report import grid

REFUSED = result("a", obstacle={"kind": "unsupported", "text": "not supported"})


def case(seen=None, fault=None, direction="forward", **fields):
    seen = seen or (fault and failed("a"))
    evidence = seen and seen.as_evidence("night", header().started)
    return CaseTrust("nd.a/vector", "nd.a", "shape", direction, "vector", evidence, fault, **fields)


def table(*cases):
    rows = grid.of(cases)
    said = [[[f"{line.modes}: {line.words}".lstrip(": ") for line in cell] for cell in row.cells] for row in rows]
    return {", ".join(row.dtypes): cells for row, cells in zip(rows, said, strict=True)}


def test_modes_are_named_only_where_they_differ_and_like_dtypes_share_a_row():
    modes = ("elu", "gelu", "selu")
    assert table(
        *(case(passed("a"), mode=mode) for mode in modes),
        *(case(passed("a", checked="slices"), direction="backward", mode=mode) for mode in modes[:2]),
        case(fault=WhyBroken(Kind.WRONG_VALUE, None, ""), direction="backward", mode="selu"),
        *(case(REFUSED, dtype=dtype, mode=mode) for dtype in ("bool", "int8") for mode in modes),
        case(passed("a", dtype="float16"), dtype="float16", mode="elu"),
    ) == {
        "float32": [["checked in full past 2^32"], ["selu: broken, at any size", "elu, gelu: spot-checked past 2^32"]],
        "float16": [["elu: checked in full past 2^32"], []],
        "int8, bool": [["not supported"], ["not supported"]],
    }


def test_it_says_to_which_size_the_evidence_goes_and_how_many_cases_have_none():
    half = passed("a", elements=2**31 + 8, reduced=True)
    assert table(case(half), case())["float32"][0] == ["spot-checked past 2^31 in 1 of 2 cases"]
    assert table(case(half), case(passed("a")))["float32"][0] == [
        "spot-checked past 2^32 in 1 of 2 cases, and in 1 only past 2^31"
    ]
    assert table(case(passed("a", elements=8320)))["float32"][0] == ["checked in full only up to 8,320"]


def test_a_pass_in_a_smaller_dtype_says_nothing_of_the_one_that_was_asked_for():
    assert list(table(case(passed("a", dtype="int8", reduced=True)))) == ["int8"]


def test_a_fault_of_one_path_names_it():
    (words,), _ = table(case(fault=WhyBroken(Kind.CRASH, 2**31 + 8, "")), case(passed("a"), native=True))["float32"]
    assert " ".join(words.split()) == "broken in 1 of 2 cases, with oneDNN on, seen at 2^31 + 8"


def test_a_suspect_is_not_hidden_by_a_pass_beside_it():
    assert table(case(suspect("a")), case(passed("a")))["float32"][0] == ["suspect in 1 of 2 cases"]


def test_a_sum_of_ordinary_values_is_named_only_where_it_differs():
    usual = [case(passed("a"), mode=mode) for mode in ("avg", "max")]
    assert table(*usual, case(passed("a"), mode="ordinary-avg"))["float32"][0] == ["checked in full past 2^32"]
    assert table(*usual, case(fault=WhyBroken(Kind.IMPRECISE, 2**26, ""), mode="ordinary-avg"))["float32"][0] == [
        "long sums (avg): broken, seen at 67,108,864",
        "avg, max: checked in full past 2^32",
    ]


def test_a_fault_that_is_only_listed_is_not_said_to_have_been_seen():
    fault = WhyBroken(Kind.CRASH, 2**32 + 8, "")
    assert table(case(REFUSED.but(obstacle=None), fault))["float32"][0] == ["listed as broken"]
