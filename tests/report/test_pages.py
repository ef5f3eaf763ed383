"""The report against results.json: its counts, and the ways from a case to its cause."""

import json
import re
from collections import Counter
from html import unescape
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from conftest import ROOT
from samples import failed, header, passed, results_of, stored, suspect, unrun

from largetensor import rules
from largetensor.archive.known import KnownFailures
from largetensor.archive.map import Map
from largetensor.catalog import selection
from largetensor.control import status
from largetensor.model.results import Result
from largetensor.report import changes, publishing

GRADES = ("checked in full", "spot-checked", "broken", "unknown")
FAMILIES = ("split_join", "activation", "ordering")


def of_the_reference():
    lines = (ROOT / "reports/reference/results.json").read_text().splitlines()
    own = (line for line in lines if any(f'"family":"{family}"' in line[:300] for family in FAMILIES))
    return [KnownFailures.shipped().marked(Result.model_validate_json(line.rstrip(",")), header()) for line in own]


def of_a_red_night():
    def after(earlier, case):
        return case.but(before=earlier.as_evidence("last night", header().started))

    return [
        *(failed(f"own.new/case{number}", "x" * 300 + "the end", call="out = new(x)") for number in range(23)),
        after(failed("a"), failed("own.again/vector", call="out = again(x)")),
        after(failed("a", kind="crash"), failed("own.otherwise/vector", call="out = otherwise(x)")),
        *(suspect(f"own.doubt/case{number}", new=number < 7, call="out = doubt(x)") for number in range(120)),
        passed("own.doubt/vector"),
        passed("own.mended/vector", listing="fixed"),
        unrun("own.large/vector"),
    ]


def publish(archive, results, cases=None, **options):
    folder = stored(archive, results)
    trust = status.of_run(cases or {}, results, Map(), KnownFailures.shipped())
    publishing.publish(folder, results, trust, None, **options)
    return folder.path


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    every = selection.everything()
    real = [case for case in of_the_reference() if case.id in every]
    results = results_of([*real, *of_a_red_night()])
    path = publish(tmp_path_factory.mktemp("archive"), results, {case.id: every[case.id] for case in real})
    cases = json.loads((path / "results.json").read_text())["cases"]
    broken = [case for case in cases if case["grade"] == "broken"]
    return SimpleNamespace(path=path, html=(path / "report.html").read_text(), cases=cases, broken=broken)


def text(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())


def numbers(pattern, said):
    """Of every match. `#` stands for a count."""
    found = re.finditer(pattern.replace("#", r"(\d[\d,]*)"), said)
    return [int(number.replace(",", "")) for match in found for number in match.groups()]


def blocks(html, kind):
    """Each operator, cause or failure by its name."""
    ends = '<div class="(?:operator|cause)"|<h[23]' + '|<div class="failure' * (kind == "failure")
    return dict(re.findall(rf'id="{kind}-([^"]*)"(.*?)(?={ends})', html, re.DOTALL))


def test_the_counts_of_cases_agree_with_results_json(night):
    said, grades = text(night.html), Counter(case["grade"] for case in night.cases)
    expected, counts = [grades[grade] for grade in GRADES], "# checked in full, # spot-checked, # broken, # unknown"
    assert len(night.broken) > 50 and all(expected[1:])
    assert numbers(f"# cases selected: {counts}", said) == [len(night.cases), *expected]
    assert numbers(counts, (night.path / "summary.md").read_text()) == expected
    assert [numbers(f"# {grade}: ", said)[0] for grade in GRADES] == expected
    assert numbers("The bar counts # cases", said) == [len(night.cases)]
    refused = sum((case["obstacle"] or {}).get("kind") in ("unsupported", "lacking") for case in night.cases)
    assert numbers("# of the unknown are calls", said) == [refused]

    by_section = numbers(counts, text(night.html.partition('id="sections"')[2]))
    assert [sum(by_section[place::4]) for place in range(4)] == expected
    assert sum(numbers("Found here, in # cases", said)) == len(night.cases)

    operators = blocks(night.html, "op")
    assert operators.keys() == {case["op"] for case in night.cases}
    for op, html in operators.items():
        own, heading = Counter(case["grade"] for case in night.cases if case["op"] == op), html.partition("</h4>")[0]
        assert [sum(numbers(f"# {grade}", heading)) for grade in GRADES] == [own[grade] for grade in GRADES]
        assert sum(numbers("<summary>#", html)) == own.total()


def test_the_counts_of_operators_agree_with_results_json(night):
    said, every = text(night.html), {case["op"]: case["family"] for case in night.cases}
    broken = {case["op"] for case in night.broken}
    in_doubt = {case["op"] for case in night.cases if case["suspect"]} - broken
    unknown = every.keys() - in_doubt - {case["op"] for case in night.cases if case["grade"] != "unknown"}
    counts = [len(each) for each in (every, broken, in_doubt, unknown)]
    assert numbers("# operators: # broken, # suspect, # unknown", said) == counts
    assert [night.html.count(f'<a class="{style}" href') for style in ("broken", "suspect", "unknown")] == counts[1:]
    for family, count in Counter(every.values()).items():
        assert numbers(f"{family} # of #", said) == [sum(every[op] == family for op in broken), count]


def test_what_turns_the_run_red_is_counted_alike_everywhere(night):
    said, summary = text(night.html), (night.path / "summary.md").read_text()
    new = sum(case["status"] == "fail" and not case["known"] for case in night.cases)
    suspects = [case for case in night.cases if case["suspect"]]
    fresh, fixed = sum(case["newly_suspect"] for case in suspects), sum(case["fixed"] for case in night.cases)
    for each in (said, summary):
        assert numbers("# new failures; # new suspects; # known failure", each) == [new, fresh, fixed]
        assert numbers(r"New failures \(#\)", each) == [new]
        assert sum(sum(numbers(rf"{heading} \(#\)", each)) for heading in changes.NEW_FAILURES) == new
        assert [numbers(rf"{name} \(#\)", each) for name in changes.SUSPECTS] == [[fresh], [len(suspects) - fresh]]
    assert numbers("# of the new failures failed before too", said) == [1]
    assert numbers("# cases are still suspect", said)[0] == len(suspects) - fresh
    assert numbers(r"Suspects \(#\)", said) == [len(suspects)]
    junit = ElementTree.parse(night.path / "junit.xml").getroot()
    assert [int(junit.get(name)) for name in ("tests", "failures")] == [len(night.cases), new + fresh + fixed]


def test_the_causes_hold_each_broken_case_once_and_stand_in_the_order_of_the_findings(night):
    said, causes = text(night.html), blocks(night.html, "cause")
    members = {name: re.findall('href="#failure-([^"]*)"', html) for name, html in causes.items()}
    assert sorted(case_id for own in members.values() for case_id in own) == sorted(c["id"] for c in night.broken)
    assert numbers("# broken cases in # groups", said) == [len(night.broken), len(causes)]
    assert sum(numbers(r"Silent wrong answers \(#\)", said) + numbers(r"and hangs \(#\)", said)) == len(causes)
    silent = {
        c["id"] for c in night.broken if c["failure"] and c["failure"]["kind"] not in ("error", "crash", "timeout")
    }
    for name, html in causes.items():
        assert numbers("<summary># case", html) == [len(members[name])]
        told = numbers("#(?: cases?:)? failed silently", html)
        assert sum(told) == len(silent.intersection(members[name]))
    traced = [name for name in causes if rules.named(name)]
    assert len(traced) > 5 and traced == [rule.name for rule in rules.ranked() if rule.name in causes]


def test_every_broken_case_has_its_call_message_cause_way_round_and_command(night):
    cards, causes, operators = (blocks(night.html, kind) for kind in ("failure", "cause", "op"))
    for case in night.broken:
        card = cards[case["id"]]
        (name,) = re.findall('href="#cause-([^"]*)"', card)
        assert f'href="#failure-{case["id"]}"' in causes[name] and f"--only {case['id']} " in card
        assert f'href="#cause-{name}"' in operators[case["op"]].partition("<details>")[0]
        if case["failure"]:
            assert all(
                " ".join(each.split()) in text(card) for each in (case["failure"]["message"], case["call"] or "")
            )
        if rule := rules.named(name):
            assert rule.source in card and rule.advice.replace("`", "") in text(card)


def test_an_operator_has_all_its_conditions_even_those_that_no_case_has_met(tmp_path):
    html = (publish(tmp_path, results_of([passed("np.mean/vector")])) / "report.html").read_text()
    said, rule = text(blocks(html + "<h2", "op")["np.mean"]), rules.named("onednn-sum")
    assert all(each.replace("`", "") in said for each in (rule.sentence, rule.source, rule.advice))
    assert "No case of this operator has shown it" in said


def test_every_suspect_is_named_in_its_section_among_the_changes_and_by_its_operator(night):
    section = night.html.partition('id="suspects"')[2].partition("<h2")[0]
    changed = night.html.partition('id="changes"')[2].partition("<h2")[0]
    operators = blocks(night.html, "op")
    for case in (case for case in night.cases if case["suspect"]):
        assert all(f'failure-{case["id"]}"' in html for html in (section, changed, operators[case["op"]]))
    card = text(blocks(night.html, "failure")["own.doubt/case0"])
    assert all(words in card for words in ("new suspect", "out = doubt(x)", "on slices", "it went wrong", "--only"))


def test_only_a_report_among_other_runs_links_out_of_its_file(tmp_path):
    def links_out(day, **options):
        html = (publish(tmp_path, results_of([passed("own.a")], day), **options) / "report.html").read_text()
        return re.findall('<a href="([^#][^"]*)"', html)

    assert [links_out(0), links_out(1), links_out(2, alone=True)] == [[], ["../index.html"], []]
