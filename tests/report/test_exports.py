"""junit.xml and summary.md."""

from xml.etree import ElementTree

import mistune
from samples import MARKUP, failed, results_of

from largetensor.report import changes, exports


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
