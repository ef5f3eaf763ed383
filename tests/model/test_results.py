"""What follows from a case's attempts, and from a run's results."""

import json

import pytest
from conftest import first_reference, is_kept
from samples import attempt, failed, passed, result, results_of, unrun

from largetensor.archive.run_folder import RunFolder
from largetensor.model.results import Result

FAILURE = {"kind": "crash", "message": "it crashed"}


@pytest.mark.parametrize(
    ("attempts", "status", "grade"),
    [
        ([attempt()], "pass", "checked in full"),
        ([attempt(checked="statistical")], "pass", "checked in full"),
        ([attempt(checked="windows")], "pass", "spot-checked"),
        ([attempt(checked="slices")], "pass", "spot-checked"),
        ([attempt(checked="asserts")], "pass", "spot-checked"),
        ([attempt(elements=8, extent=2**33)], "pass", "spot-checked"),
        ([attempt("out_of_memory"), attempt(reduced=True)], "pass", "spot-checked"),
        ([attempt(role="control"), attempt("too_large")], "not_run", "unknown"),
        ([attempt("inconclusive", failure=FAILURE)], "not_run", "unknown"),
        ([attempt("failed", failure=FAILURE), attempt(role="repeat"), attempt()], "fail", "broken"),
        ([attempt(role="control"), attempt("failed", "control", failure=FAILURE)], "fail", "broken"),
    ],
)
def test_status_and_grade_follow_from_the_attempts_and_survive_storing(attempts, status, grade):
    case = result("a", *attempts)
    stored = json.loads(case.model_dump_json())
    assert (stored["status"], stored["grade"], len(stored["attempts"])) == (status, grade, len(attempts))
    assert Result.model_validate(stored) == case


def test_every_field_that_the_first_release_stored_follows_from_the_attempts_that_it_is_given(tmp_path):
    folder = first_reference(tmp_path / "reference")
    read = RunFolder(folder).read().model_dump(mode="json")
    stored = json.loads((folder / "results.json").read_text())
    assert [old["id"] for old, new in zip(stored["cases"], read["cases"], strict=True) if not is_kept(old, new)] == []


@pytest.mark.parametrize(
    ("cases", "code"),
    [
        ([passed("a"), failed("b", listing="known"), unrun("c")], 0),
        ([passed("a"), failed("b")], 1),
        ([passed("a", listing="fixed")], 1),
        ([unrun("a")], 3),
    ],
)
def test_exit_codes(cases, code):
    assert results_of(cases).verdict.exit_code == code
