"""The report and the index in Chromium, at phone width, with scripts off."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from conftest import MEDIUM, ROOT, faulty_build, run_report
from playwright.sync_api import sync_playwright
from samples import MARKUP

FAULTS = f"""
import planted
degrees, floor = mxnet.nd.degrees, mxnet.nd.floor
mxnet.nd.degrees = lambda x: planted.wrap(degrees(x), 2**24)
mxnet.nd.floor = lambda x: planted.refuse(floor(x), 2**24, {MARKUP!r})
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """A red run with markup in an error and in a parameter, beside the reference run and a damaged one."""
    folder = tmp_path_factory.mktemp("browser")
    out = folder / "<b>runs"
    shutil.copytree(ROOT / "reports/reference", out / "reference")
    (out / "20200101-000000").mkdir()
    selected = ("--only", "nd.degrees/vector", "--only", "nd.floor")
    done = run_report(*selected, "--size", MEDIUM, "--out", out, env=faulty_build(folder / "build", FAULTS))
    assert done.returncode == 1, done.stderr
    return out


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def opened(browser, path):
    page, requests = browser.new_page(java_script_enabled=False, viewport={"width": 360, "height": 740}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    return page


@pytest.mark.parametrize("name", ["latest/report.html", "reference/report.html", "index.html"])
def test_a_page_stands_alone_fits_a_phone_and_every_link_lands(browser, archive, name):
    page = opened(browser, archive / name)
    assert not page.locator("script").count()
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    links = [urlparse(link) for link in page.evaluate("[...document.links].map(link => link.href)")]
    assert links
    assert {link.scheme for link in links} == {"file"}
    ids = {path: re.findall(r' id="([^"]*)"', Path(unquote(path)).read_text()) for path in {x.path for x in links}}
    assert all(len(found) == len(set(found)) for found in ids.values())
    assert [link.fragment for link in links if link.fragment and unquote(link.fragment) not in ids[link.path]] == []


def test_markup_in_an_error_stays_text(browser, archive):
    page = opened(browser, archive / "latest/report.html")
    assert MARKUP in page.locator('[id="failure-nd.floor/vector"]').inner_text()
    assert not page.locator('img[src="planted.png"]').count()
    assert "runs" not in page.locator("b").all_inner_texts()


def test_the_index_names_a_damaged_run(browser, archive):
    assert "Passed over 20200101-000000" in opened(browser, archive / "index.html").inner_text("body")
