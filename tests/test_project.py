"""Files that must stay in step with each other."""

import re
import statistics
import subprocess
import sys
import zipfile
from importlib import metadata

import nbformat
import pytest
import yaml
from conftest import ROOT

from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder
from largetensor.catalog import FAMILIES
from largetensor.model.parameters import Parameters
from largetensor.model.shipped_files import NOTEBOOK
from largetensor.report import findings, pages

NOTEBOOK_CELLS = nbformat.read(NOTEBOOK, 4).cells


def test_environment_yml_lists_what_pyproject_does():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    listed = {name.replace("matplotlib-base", "matplotlib") for name in [*conda, *pip["pip"]]}
    required = {name for name in metadata.requires("largetensor") if "extra ==" not in name}
    assert listed - {"python=3.11", "libgomp", "libgcc", "pip", "--editable ."} == required


def test_the_parameters_cell_has_every_key_with_its_default():
    (cell,) = (cell for cell in NOTEBOOK_CELLS if "parameters" in cell.metadata.get("tags", []))
    exec(cell.source, {}, values := {})
    assert set(values) == set(Parameters.model_fields)
    assert Parameters(**values) == Parameters()


def test_the_notebook_has_no_outputs_and_a_whole_section_for_each_family():
    assert not any(cell.get("outputs") for cell in NOTEBOOK_CELLS)
    code = "\n".join(cell.source for cell in NOTEBOOK_CELLS)
    for call in ("run.verify", "run.chart", "assert run.verdict"):
        assert tuple(re.findall(rf'{call}\("(\w+)"\)', code)) == FAMILIES


def test_the_findings_page_is_current():
    assert (ROOT / "docs/findings.md").read_text() == findings.markdown(KnownFailures.of(Parameters()))


@pytest.fixture(scope="module")
def reference():
    return RunFolder(ROOT / "reports/reference").read()


def test_the_reference_run_is_green_and_broad(reference):
    assert reference.verdict
    assert (ROOT / "reports/reference/report.html").stat().st_size < 5e6
    assert all(case.evidence.peak_gib <= case.budget_gib for case in reference.cases if case.evidence.trace)
    assert not [case.id for case in reference.cases if case.control == "fail"]
    assert sum(operator.judged for operator in reference.run.census) >= 500


def test_the_readme_quotes_the_reference_run(reference):
    census, known = reference.run.census, KnownFailures.of(Parameters()).failures
    reached = sum(bool(operator.case) for operator in census)
    whole = [case for case in reference.cases if case.evidence.checked == "complete" and case.evidence.elements > 2**32]
    sorting = [case for case in reference.cases if case.op in ("nd.sort", "nd.argsort", "nd.topk")]
    claims = [
        reference.verdict.counts,
        "{past_31} of {all} operators have a verdict past 2^31 elements, {past_32} past 2^32, and {broken} fail".format(
            **pages.operator_counts(reference.cases)
        ),
        f"registers {len(census)}: the run judges {sum(operator.judged for operator in census)} of them",
        f"reaches {reached}, and the other {len(census) - reached} have",
        f"for {len({entry.case for entry in known})} failing cases",
        f"{sum(entry.from_size == 'any_size' for entry in known)} of them are wrong at any size",
        f"takes {statistics.mode(case.plan_gib for case in whole if case.evidence.dtype == 'float32'):.1f} GiB",
        f"need {min(case.plan_gib for case in sorting if case.plan_gib):.0f} GiB or more",
    ]
    readme = " ".join((ROOT / "README.md").read_text().split())
    assert [claim for claim in claims if claim not in readme] == []


def test_the_wheel_carries_the_notebook_the_profiles_and_the_templates(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.iterdir())) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site/largetensor/report/templates/report.html.j2").exists()
    listing = "import largetensor.cli as cli; print(cli.__file__); cli.main(['--params', 'smoke', '--list'])"
    printed = subprocess.run(
        [sys.executable, "-c", listing], cwd=tmp_path / "site", capture_output=True, text=True
    ).stdout
    assert printed.startswith(str(tmp_path))
    assert "nd.floor/inline-just-below" in printed
