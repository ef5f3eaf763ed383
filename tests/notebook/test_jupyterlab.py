"""The notebook in a real JupyterLab."""

import json
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from conftest import MEDIUM, NOTEBOOK, WRAPPING_DEGREES, faulty_build

OVERLAPS = (
    """table => [...table.querySelectorAll('td, th')].filter(cell => cell.scrollWidth > cell.clientWidth + 1).length"""
)


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook that has the opening, one family and the closing cells."""
    notebook = nbformat.read(NOTEBOOK, 4)
    others = lambda tag: tag.startswith("family:") and tag != "family:trigonometry"  # noqa: E731
    notebook.cells = [cell for cell in notebook.cells if not any(map(others, cell.metadata.tags))]
    notebook.cells[1].source += f"\nsize, only = {MEDIUM}, ['nd.degrees/vector', 'nd.sin/vector/b*']\nmemory = '2GiB'"
    for cell in notebook.cells:  # the two opening faults are real ones, and need the real size
        cell.source = cell.source.replace("min(run.size, 2**32 + 65536)", "2**32 + 65536")
    nbformat.write(notebook, tmp_path / "part.ipynb")
    (settings := tmp_path / "settings/@jupyterlab/notebook-extension").mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    folders = {
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "w",
    }
    environment = faulty_build(tmp_path / "build", WRAPPING_DEGREES) | {
        name: str(tmp_path / folder) for name, folder in folders.items()
    }
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    options += ["--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    token = secrets.token_hex()
    environment |= {"JUPYTER_TOKEN": token, "OMP_NUM_THREADS": "2"}  # with many threads, each one's sum stays short
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=tmp_path, env=environment)
    while not (
        written := [file.read_text() for file in tmp_path.glob("runtime/jpserver-*.json") if file.stat().st_size]
    ):
        assert server.poll() is None
        time.sleep(0.2)
    time.sleep(1)
    yield f"{json.loads(written[0])['url']}lab/tree/part.ipynb?token={token}"
    server.terminate()
    server.wait()


def test_the_notebook_shows_its_pictures_its_failure_its_outcome_and_its_report(browser, lab, tmp_path):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(120_000)
    page.goto(lab)
    page.get_by_text("(ipykernel) | Idle").wait_for()
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    path = page.locator("p:has-text('To share this run') a").inner_text()
    assert (tmp_path / path).exists()
    assert page.locator(".strip").count() >= 10
    text = page.inner_text(".jp-Notebook")
    assert "lost all but its lowest 32 bits" in text and "more than 1% off, and MXNet says nothing" in text
    table = page.locator("table.cases").first
    assert "wrong value at 16,777,216" in table.inner_text()
    assert table.evaluate(OVERLAPS) == 0 and not page.locator(".lt a[href^='#']").count()
    assert page.locator("svg.chart").is_visible()
    assert all("1 new failure: nd.degrees/vector" in text for text in page.locator(".outcome").all_inner_texts())
    assert not page.locator("[data-mime-type='application/vnd.jupyter.stderr']:has-text('cases in')").count()
    shade = "getComputedStyle(document.querySelector('.outcome')).backgroundColor"
    light = page.evaluate(shade)
    page.evaluate("void jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    page.wait_for_function(f"{shade} != '{light}'")
    page.get_by_role("link", name=path).click()
    page.locator(".jp-HTMLViewer iframe").wait_for()
    page.close()
