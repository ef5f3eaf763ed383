"""The report and the index in Chromium, with scripts off."""

import fcntl
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from conftest import MEDIUM, ROOT, faulty_build, run_report
from samples import MARKUP

FAULTS = f"""
import planted
degrees, floor = mxnet.nd.degrees, mxnet.nd.floor
mxnet.nd.degrees = lambda x: planted.wrap(degrees(x), 2**24)
mxnet.nd.floor = lambda x: planted.refuse(floor(x), 2**24, {MARKUP!r})
"""
REFERENCE = ROOT / "reports/reference/report.html"
OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll('td, dd, p, code, figcaption, svg text')].slice(0, 20000)
    .map(each => [parseFloat(getComputedStyle(each).fontSize), each.getScreenCTM?.() ?? new DOMMatrix()])
    .map(([size, matrix]) => size * Math.hypot(matrix.a, matrix.b)))"""


def green_then_red(folder):
    """A green run and then a red one of a wider selection, with markup in an error and in a file's name."""
    (folder / "reports/20200101-000000").mkdir(parents=True)
    shutil.copy(ROOT / "params/known_failures.yaml", folder / "<u>known.yaml")
    given = ("--size", MEDIUM, "--known-failures", "<u>known.yaml", "--only", "nd.degrees/vector")
    assert run_report(*given, cwd=folder).returncode == 0
    done = run_report(*given, "--only", "nd.floor/vector", cwd=folder, env=faulty_build(folder / "build", FAULTS))
    assert done.returncode == 1, done.stderr


@pytest.fixture(scope="module")
def archive(tmp_path_factory, worker_id):
    """It is made once, by whichever of pytest's processes asks first."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "browser"
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            green_then_red(folder)
    return folder / "reports"


def opened(browser, path, width=390, **options):
    page = browser.new_page(java_script_enabled=False, viewport={"width": width, "height": 900}, **options)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    return page


@pytest.mark.parametrize("name", ["latest/report.html", "reference", "index.html"])
def test_a_page_stands_alone_fits_a_phone_and_a_desk_and_every_link_lands(browser, archive, name):
    page = opened(browser, REFERENCE if name == "reference" else archive / name)
    assert not page.locator("script").count()
    page.evaluate(OPEN_ALL)
    for width in (390 if name == "reference" else 360, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(SMALLEST_TEXT) >= 12
    links = [urlparse(link) for link in page.evaluate("[...document.links].map(link => link.href)")]
    assert {link.scheme for link in links} == {"file"}
    assert name != "reference" or {link.path for link in links} == {urlparse(page.url).path}, "it is read alone"
    ids = {path: re.findall(r' id="([^"]*)"', Path(unquote(path)).read_text()) for path in {x.path for x in links}}
    assert all(len(found) == len(set(found)) for found in ids.values())
    targets = {(path, name) for path, found in ids.items() for name in found}
    assert [link for link in links if link.fragment and (link.path, unquote(link.fragment)) not in targets] == []


def test_markup_stays_text(browser, archive):
    page = opened(browser, archive / "latest/report.html")
    card = page.locator('[id="failure-nd.floor/vector"]').inner_text()
    assert MARKUP in card and "<u>known.yaml" in card
    assert not page.locator('img[src="planted.png"], u').count()


def test_dark_mode_is_dark_charts_too_and_paper_is_white(browser, archive):
    page = opened(browser, archive / "latest/report.html", 1280, color_scheme="dark")
    paper = "getComputedStyle(document.body).backgroundColor"
    assert max(map(int, re.findall(r"\d+", page.evaluate(paper)))) < 50
    ink = page.locator(".chart .largest text").first.evaluate("each => getComputedStyle(each).fill")
    assert min(map(int, re.findall(r"\d+", ink))) > 200
    page.emulate_media(media="print")
    assert page.evaluate(paper) == "rgb(255, 255, 255)"
    assert page.locator('[id="failure-nd.floor/vector"]').is_visible() and page.locator(".grid:visible").count() == 2


def test_what_changed_explains_the_verdict_across_selections_and_links_to_its_baseline(browser, archive):
    page = opened(browser, archive / "latest/report.html", 1280)
    changed = page.locator("h3:has-text('Newly failing (2)') + ul")
    baseline = changed.locator("li:has-text('nd.degrees/vector') a").last.get_attribute("href")
    assert (archive / "latest" / baseline).exists()
    assert page.locator('a[href="../index.html"]').count()


def test_a_failures_command_shows_it_again(browser, archive, tmp_path):
    card = opened(browser, archive / "latest/report.html").locator('[id="failure-nd.degrees/vector"]')
    assert "--repro nd.degrees/vector" in card.inner_text()
    words = shlex.split(card.locator("p:has-text('Run it again') code").inner_text().partition("largetensor-report")[2])
    again = run_report(*words, "--out", tmp_path, cwd=archive.parent, env=faulty_build(tmp_path / "build", FAULTS))
    assert again.returncode == 1 and "wrong value at 16,777,216" in again.stderr and "--known-failures" in words


def test_the_index_shows_selections_changes_coverage_a_small_runs_failures_and_a_damaged_run(browser, archive):
    page = opened(browser, archive / "index.html")
    newest = page.locator(".night").nth(1).inner_text()
    assert "nd.degrees/vector, nd.floor/vector" in newest and "2 newly failing" in newest
    assert page.locator("svg.chart").is_visible()
    assert "nd.floor/vector" in page.inner_text("table")
    assert "Passed over 20200101-000000" in page.inner_text("body")
