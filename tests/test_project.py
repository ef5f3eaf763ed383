"""Files that must stay in step with each other."""

import re
import subprocess
import sys
import zipfile
from importlib import metadata

import nbformat
import pytest
import yaml
from conftest import NOTEBOOK, ROOT
from packaging.requirements import Requirement

from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder
from largetensor.cases.fingerprints import Fingerprints
from largetensor.catalog import families, selection
from largetensor.control import status
from largetensor.model.evidence import Grade
from largetensor.model.parameters import Parameters
from largetensor.report import findings, pages

NOTEBOOK_CELLS = nbformat.read(NOTEBOOK, 4).cells


def test_environment_yml_lists_what_pyproject_does():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    listed = {*conda, *pip["pip"]} - {"python=3.11", "libgomp", "libgcc", "pip", "--editable ."}
    every = map(Requirement, metadata.requires("largetensor"))
    needed = (each for each in every if not each.marker or each.marker.evaluate({"python_version": "3.11"}))
    required = {Requirement(f"{each.name}{each.specifier}") for each in needed}
    assert {Requirement(name.replace("_", "-")) for name in listed} == required


def test_the_parameters_cell_has_every_key_with_its_default():
    (cell,) = (cell for cell in NOTEBOOK_CELLS if "parameters" in cell.metadata.get("tags", []))
    exec(cell.source, {}, values := {})
    assert set(values) == set(Parameters.model_fields)
    assert Parameters(**values) == Parameters(out="reports")


def test_the_notebook_has_no_outputs_and_a_whole_section_for_each_family():
    assert not any(cell.get("outputs") for cell in NOTEBOOK_CELLS)
    code = "\n".join(cell.source for cell in NOTEBOOK_CELLS)
    for call in ("run.verify", "run.chart", "assert run.outcome"):
        assert tuple(re.findall(rf'{call}\("(\w+)"\)', code)) == (*families(), "own")


def test_the_findings_page_is_current():
    assert (ROOT / "docs/findings.md").read_text() == findings.markdown(KnownFailures.of(Parameters()))


@pytest.fixture(scope="module")
def reference():
    return RunFolder(ROOT / "reports/reference").read()


def test_the_reference_run_is_green_and_of_todays_checks(reference):
    assert reference.verdict
    assert (ROOT / "reports/reference/report.html").stat().st_size < 5e6
    assert all(case.evidence.peak_gib <= case.budget_gib for case in reference.cases if case.evidence.trace)
    fingerprints, cases = Fingerprints(), selection.everything()
    judged = [case for case in reference.cases if case.has_verdict]
    current = sum(case.fingerprint.check == fingerprints.of(cases[case.id]) for case in judged)
    assert current >= 0.95 * len(judged), "so many checks have changed that the reference run should be resumed"
    assert {case.id for case in judged} <= set(status.reference().sheets[0].cases)


def test_the_readme_quotes_the_reference_run(reference):
    operators, grades = pages.operator_counts(reference.cases), reference.verdict.grades
    rows = [
        f"| Operators | {operators['all']:,} |",
        f"| With a verdict past 2^31 elements, and past 2^32 | {operators['past_31']:,} and {operators['past_32']:,} |",
        f"| Broken in at least one case | {operators['broken']:,} |",
        f"| Cases | {len(reference.cases):,} |",
        *(f"| {grade.capitalize()} | {grades[grade]:,}" for grade in Grade),
    ]
    assert [row for row in rows if row not in (ROOT / "README.md").read_text()] == []


def test_the_wheel_carries_the_notebook_the_profiles_and_the_templates(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.iterdir())) as wheel:
        wheel.extractall(tmp_path / "site")
    for name in ("report/templates/report.html.j2", "worker/libshim.so", "shipped/reports/reference/map.json"):
        assert (tmp_path / "site/largetensor" / name).exists()
    listing = "import largetensor.cli as cli; print(cli.__file__); cli.main(['--params', 'smoke', '--list'])"
    printed = subprocess.run(
        [sys.executable, "-c", listing], cwd=tmp_path / "site", capture_output=True, text=True
    ).stdout
    assert printed.startswith(str(tmp_path))
    assert "nd.floor/inline-just-below" in printed
