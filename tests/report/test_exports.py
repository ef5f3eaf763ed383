"""junit.xml and summary.md."""

from xml.etree import ElementTree

import mistune
from samples import MARKUP, failed, passed, results_of

from largetensor.report import exports


def test_markup_stays_text_in_xml_and_markdown():
    results = results_of([failed("a", message=MARKUP + "\x00")])
    assert ElementTree.fromstring(exports.junit(results)).find(".//failure").get("message").startswith(MARKUP)
    rendered = mistune.html(exports.summary(results, None))
    assert "&lt;img" in rendered
    assert not any(tag in rendered for tag in ("<img", "<script", "<a ", "<em>"))


def test_the_summary_stays_short():
    many = results_of([failed(f"case{number}", message="x" * 600) for number in range(500)])
    assert len(exports.summary(many, results_of([passed(case.id) for case in many.cases]))) < 6000
