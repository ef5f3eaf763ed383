"""The archive, what changed between runs, and the exports."""

import shutil
from datetime import datetime, timedelta, timezone
from xml.etree import ElementTree

import mistune
import pytest
from samples import MARKUP, failed, passed, results_of, unrun

from largetensor.archive import Archive
from largetensor.report import changes, exports
from largetensor.running.diagnosis import tidy


def test_a_journal_line_cut_short_loses_only_that_case(tmp_path):
    folder = Archive(tmp_path).create({"size": 1}, ["a", "b", "c"])
    folder.append(passed("a"))
    with (folder.path / "journal.jsonl").open("a") as journal:
        journal.write('\n{"id": "b", "op')
    folder.append(passed("c"))
    assert [case.id for case in folder.read().cases] == ["a", "c"]
    assert folder.read().verdict.exit_code == 3


def test_pruning_removes_only_old_folders_that_the_product_made(tmp_path):
    archive = Archive(tmp_path)
    renamed, annotated, damaged, old, recent, newest = (archive.create({"size": 1}, []) for _ in range(6))
    shutil.move(renamed.path, tmp_path / "reference")
    (annotated.path / "notes.txt").write_text("mine")
    (damaged.path / "results.json").write_text("{")
    (tmp_path / "holiday").mkdir()
    archive.prune(2, newest)
    kept = {"reference", "holiday", *(folder.path.name for folder in (annotated, damaged, recent, newest))}
    assert {path.name for path in tmp_path.iterdir()} == kept
    assert not old.path.exists()
    assert archive.runs()[1] == [f"{damaged.path.name}: results.json is damaged"]


@pytest.mark.parametrize(
    ("cases", "code"),
    [
        ([passed("a"), failed("b", known=True), unrun("c")], 0),
        ([passed("a"), failed("b")], 1),
        ([passed("a", fixed=True)], 1),
        ([unrun("a")], 3),
    ],
)
def test_exit_codes(cases, code):
    assert results_of(cases).verdict.exit_code == code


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


def nights(*runs):
    first = datetime(2030, 1, 1, tzinfo=timezone.utc)
    return [run.but(run=run.run.but(started=first + timedelta(days))) for days, run in enumerate(runs)]


def test_a_smoke_run_or_a_run_of_one_operator_is_no_baseline_for_a_nightly():
    whole = results_of([passed("a"), passed("b")])
    runs = nights(whole, results_of([passed("a")], only=["a"]), results_of(whole.cases, size=8320), whole)
    assert changes.baseline(runs[-1], runs) is runs[0]


def test_a_streak_of_failures_survives_a_night_without_the_case_but_not_a_pass():
    runs = nights(*(results_of([state("a")]) for state in (failed, passed, failed, unrun, failed)))
    ((_, first, last),) = changes.failing_since(runs)
    assert (first, last) == (runs[2], runs[4])


def test_markup_stays_text_in_xml_and_markdown():
    results = results_of([failed("a", message=MARKUP + "\x00")])
    assert ElementTree.fromstring(exports.junit(results)).find(".//failure").get("message").startswith(MARKUP)
    rendered = mistune.html(exports.summary(results, None))
    assert "&lt;img" in rendered
    assert not any(tag in rendered for tag in ("<img", "<script", "<a ", "<em>"))


def test_the_summary_stays_short():
    many = results_of([failed(f"case{number}", message="x" * 600) for number in range(500)])
    assert len(exports.summary(many, results_of([passed(case.id) for case in many.cases]))) < 6000


def test_a_message_loses_its_folders_but_not_its_place_in_mxnet():
    said = '[12:00:01] /home/me/mx/src/operator/a.cc:5: in "/opt/env/lib/b.py", x/y is 1/2\nStack trace:\n [bt] (0)'
    assert tidy(said) == 'src/operator/a.cc:5: in "b.py", x/y is 1/2'
