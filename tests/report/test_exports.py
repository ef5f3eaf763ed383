"""junit.xml and summary.md."""

from xml.etree import ElementTree

import mistune
import pytest
from samples import MARKUP, failed, header, passed, results_of, suspect

from largetensor.model.evidence import Listing
from largetensor.report import changes, exports, wording


def summary(results):
    return exports.summary(results, changes.tonight(results))


def test_markup_stays_text_in_xml_and_markdown():
    results = results_of([failed("a", message=MARKUP + "\x00")])
    assert ElementTree.fromstring(exports.junit(results)).find(".//failure").get("message").startswith(MARKUP)
    rendered = mistune.html(summary(results))
    assert "&lt;img" in rendered
    assert not any(tag in rendered for tag in ("<img", "<script", "<a ", "<em>"))


def test_the_summary_stays_short():
    many = results_of([failed(f"case{number}", message="x" * 600) for number in range(500)])
    assert len(summary(many)) < 6000


def test_junit_has_the_message_where_gitlab_shows_it_and_skipped_only_on_a_suite():
    root = ElementTree.fromstring(exports.junit(results_of([failed("a", "it broke"), failed("b", listing="known")])))
    assert root.find(".//failure").text.startswith("it broke")
    assert "skipped" not in root.attrib and root.find("testsuite").get("skipped") == "1"
    assert "Grade: broken" in root.find(".//system-out").text


def test_the_summary_names_every_suspect():
    cases = [suspect(f"nd.a/case{number}", new=number % 2) for number in range(60)]
    said = summary(results_of(cases))
    assert "Large tensors: Red" in said and "30 new suspects" in said
    assert all(f"`{case.id}`" in said for case in cases)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    "case",
    [
        passed("a"),
        passed("a", listing="fixed"),
        passed("a", listing="untested", checked="slices"),
        failed("a"),
        failed("a", listing="known"),
        suspect("a"),
        suspect("a", new=True),
        suspect("a", new=True).but(listing=Listing.UNTESTED),
    ],
    ids=wording.status,
)
def test_junit_fails_just_when_the_run_is_red(case, strict):
    results = results_of([case, passed("b")], strict=strict)
    root = ElementTree.fromstring(exports.junit(results))
    assert int(root.get("failures")) == results.verdict.exit_code
    assert case.suspect == any("suspect" in each.get("message", "") for each in root.iter())


def test_the_command_has_the_cases_own_seed_and_the_runs_switches():
    run = header(switches={"MXNET_ONEDNN_ENABLED": "0"})
    command = "MXNET_ONEDNN_ENABLED=0 largetensor-report --only nd.a --size 4295032832 --seed"
    assert wording.rerun_command(failed("nd.a"), run) == f"{command} 0"
    assert wording.rerun_command(failed("nd.a").but(seed=7), run) == f"{command} 7"
    assert wording.repro_command(failed("nd.a").but(seed=7), run).endswith("--seed 7")


def test_a_fault_that_is_gone_comes_with_what_to_do_about_its_rule_or_its_entry():
    results = results_of([passed("a", listing="fixed").but(cause="arg-index"), passed("b", listing="fixed")])
    for said in (summary(results), exports.junit(results)):
        assert "fixed: [arg-index]" in said and "take it out of the known-failure file" in said
