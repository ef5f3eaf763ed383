"""What changed between runs."""

from samples import failed, header, passed, results_of, suspect, unrun

from largetensor.report import changes


def test_what_changed():
    before = results_of([passed("a"), failed("b"), passed("c"), passed("d"), passed("e"), failed("f"), passed("g")])
    grown = [passed("d", peak_gib=20), passed("e", op_seconds=60)]
    after = results_of([failed("a"), passed("b"), unrun("c"), *grown, passed("f", checked="windows"), passed("g")])
    found = {heading: [each.case_id for each in listed] for heading, listed in changes.between(before, after).items()}
    assert found == {
        "Newly failing": ["a"],
        "Fixed": ["b"],
        "Ran before, and not now": ["c", "f"],
        "Memory well up": ["d"],
        "Time well up": ["e"],
    }


def tonight(before, now):
    evidence = before.as_evidence("last night", header().started)
    return list(changes.tonight(results_of([now.but(before=evidence)])))


def test_a_change_of_the_known_failure_file_explains_a_red_run():
    assert tonight(failed("a", listing="known"), failed("a")) == [changes.UNLISTED]
    assert tonight(failed("a"), failed("a")) == [changes.STILL_FAILING]
    assert tonight(passed("a"), passed("a", listing="fixed")) == [changes.STALE]
    assert tonight(failed("a", listing="known"), failed("a", listing="known")) == []


def test_compare_names_failures_that_are_no_longer_listed():
    said = changes.as_text(results_of([failed("nd.a", listing="known")]), results_of([failed("nd.a")]))
    assert f"{changes.UNLISTED} (1)\n  nd.a" in said


def test_a_suspect_is_always_named_and_is_no_case_that_was_dropped():
    assert tonight(passed("a"), suspect("a", new=True)) == [changes.NEW_SUSPECT]
    assert tonight(passed("a"), suspect("a")) == [changes.STILL_SUSPECT]
    before = results_of([passed("a"), suspect("b"), suspect("c"), failed("d")])
    after = results_of([suspect("a"), suspect("b"), passed("c"), suspect("d")])
    found = {heading: [each.case_id for each in listed] for heading, listed in changes.between(before, after).items()}
    assert found == {changes.NEW_SUSPECT: ["a"], changes.STILL_SUSPECT: ["d"], changes.CLEARED: ["c"]}
