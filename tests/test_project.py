"""Files that must stay in step with each other."""

import re
import subprocess
import sys
import zipfile
from importlib import metadata

import nbformat
import yaml
from conftest import ROOT

from largetensor.archive import RunFolder
from largetensor.catalog import FAMILIES
from largetensor.parameters import Parameters
from largetensor.report import findings, pages
from largetensor.shipped_files import NOTEBOOK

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
    assert (ROOT / "docs/findings.md").read_text() == findings.markdown(Parameters().read_known_failures())


def test_the_reference_run_is_green_and_the_readme_quotes_it():
    reference = RunFolder(ROOT / "reports/reference").read()
    assert reference.verdict
    assert (ROOT / "reports/reference/report.html").stat().st_size < 5e6
    assert all(case.peak_gib <= case.budget_gib for case in reference.cases if case.trace)
    readme, operators = " ".join((ROOT / "README.md").read_text().split()), pages.operator_counts(reference.cases)
    assert reference.verdict.counts in readme
    assert (
        "{past_31} of {all} operators have a verdict past 2^31 elements, {past_32} past 2^32".format(**operators)
        in readme
    )
    assert f"{operators['broken']} fail" in readme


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
