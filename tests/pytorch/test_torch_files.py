"""What ships for PyTorch, and how it keeps apart from MXNet. None of this needs PyTorch."""

import json
import re
from dataclasses import replace

import nbformat
import pytest
from conftest import ROOT, first_reference

from largetensor import cli, rules
from largetensor.archive.known import KnownFailures
from largetensor.archive.predictions import Predictions
from largetensor.archive.run_folder import RunFolder
from largetensor.cases import calls
from largetensor.cases.fingerprints import Fingerprints
from largetensor.catalog import catalogue, selection
from largetensor.control import index
from largetensor.libraries.torch.rules import FEWEST_ELEMENTS
from largetensor.model import libraries
from largetensor.model.libraries import Library
from largetensor.model.parameters import Parameters
from largetensor.model.scale import Scale
from largetensor.report import findings, pages
from largetensor.rules import tried

pytestmark = pytest.mark.usefixtures("in_torch")


@pytest.fixture(scope="module")
def reference():
    return RunFolder(ROOT / "reports/reference-torch").read()


def test_the_reference_run_is_green_and_of_todays_checks_under_any_numpy(reference):
    assert reference.verdict
    assert pages.operator_counts(reference.cases)["past_32"] >= 300
    fingerprints, cases = Fingerprints(), selection.everything()
    assert {each: fingerprints.of(case) for each, case in cases.items()} == {
        each: entry.check for each, entry in index.stored().entries.items()
    }
    judged = [case for case in reference.cases if case.has_verdict and case.id in cases]
    assert sum(case.fingerprint.check == fingerprints.of(cases[case.id]) for case in judged) >= 0.95 * len(judged)


def test_the_rules_explain_every_failure_and_no_pass(reference):
    ran = [case for case in reference.cases if case.layout]
    assert [case.id for case in ran if case.failure and not Predictions().covers(case)] == []
    assert [case.id for case in ran if Predictions().disproved_by(case)] == []
    assert [rule.name for rule in rules.every_rule() if tried.doubts(tried.read(), rule)] == []


def test_the_findings_page_is_current():
    assert (ROOT / "docs/findings-torch.md").read_text() == findings.markdown(KnownFailures.shipped())


def test_no_two_libraries_share_the_name_of_a_rule():
    names = [rule.name for library in libraries.every() for rule in rules.every_rule(library)]
    assert len(names) == len(set(names))


def test_no_rule_is_met_by_a_call_that_the_guard_does_not_ask_about():
    def shrunk(value):
        if not isinstance(value, rules.Input):
            return value
        side = int((FEWEST_ELEMENTS - 1) ** (1 / max(1, sum(length > 2 for length in value.shape))))
        return replace(value, shape=tuple(min(length, side) for length in value.shape))

    for case in (case for case in catalogue() if rules.operator_of(case.op)):
        for call in calls.calls_of(case, Scale.of(2**14)):
            small = replace(call, arguments={name: shrunk(value) for name, value in call.arguments.items()})
            if all(each.size < FEWEST_ELEMENTS for each in small.inputs):
                assert all(rule.at_any_size for rule in rules.met_by(small)), case.id


def test_the_notebook_has_every_parameter_and_a_whole_section_for_each_family():
    cells = nbformat.read(libraries.current().notebook, 4).cells
    (cell,) = (cell for cell in cells if "parameters" in cell.metadata.get("tags", []))
    exec(cell.source, {}, values := {})
    assert set(values) == set(Parameters.model_fields)
    assert Parameters(**values).folder == Parameters(library="torch").folder
    code, families = "\n".join(cell.source for cell in cells), libraries.current().families
    for call in ("run.verify", "run.chart", "assert run.outcome"):
        assert tuple(re.findall(rf'{call}\("(\w+)"\)', code)) == (*families, "own")
    assert {case.family for case in selection.everything().values() if not case.layout} == set(families)


@pytest.mark.parametrize("name", ["F.max_pool1d", "max_pool1d", "nn.MaxPool1d", "torch.max_pool1d", "MaxPool1d"])
def test_status_answers_for_every_spelling(here, capsys, name):
    assert cli.main(["--library", "torch", "--status", name]) == 0
    said = capsys.readouterr().out
    assert said.startswith("PyTorch 2.13.0 at 2^32") and "torch.nn.functional.max_pool1d" in said
    assert "Fails when" in said and "Do instead" in said


def test_without_pytorch_it_says_how_to_get_it(here, capsys, monkeypatch):
    monkeypatch.setattr(Library, "is_installed", False)
    assert cli.main(["--library", "torch"]) == 2
    assert "pip install torch" in capsys.readouterr().err
    assert not list(here.iterdir())


def test_a_model_is_sent_to_the_guard(capsys):
    assert cli.main(["--library", "torch", "--model", "net.pt"]) == 2
    assert "--guard" in capsys.readouterr().err


@pytest.mark.parametrize("action", ["--status", "--report", "--resume"])
def test_an_archive_of_another_library_is_refused_and_left_alone(here, capsys, action):
    first_reference(here / "runs/night")
    assert cli.main(["--library", "torch", "--out", "runs", action]) == 2
    assert "give --library mxnet" in capsys.readouterr().err
    assert [path.name for path in (here / "runs").iterdir()] == ["night"]


def test_the_other_librarys_reference_run_is_not_taken_into_the_default_archive(here):
    (here / "reports").mkdir()
    (here / "reports/reference-torch").mkdir()
    (here / "reports/reference-torch/results.json").symlink_to(ROOT / "reports/reference-torch/results.json")
    first_reference(here / "reports/night")
    assert cli.main(["--status", "nd.sin"]) == 0
    assert list(json.loads((here / "reports/largetensor-map.json").read_text())["runs"]) == ["night"]


def test_a_known_failure_of_another_library_is_refused(here, capsys):
    entry = "{case: nd.sin/vector, mxnet: '*', kinds: [crash], dtype: float32, from_size: any_size}"
    (here / "known.yaml").write_text(f"failures: [{entry}]")
    assert cli.main(["--library", "torch", "--status", "--known-failures", "known.yaml"]) == 2
    assert "an entry needs `torch`" in capsys.readouterr().err
