"""The Matplotlib figures, and the SVG that a page gets of them."""

import subprocess
import sys

import nbformat
import pytest
from matplotlib.figure import Figure
from samples import MARKUP, attempt, passed, result, results_of

from largetensor.model.attempts import Failure
from largetensor.report import charts, essay, figures


def measured(name, peak, **fields):
    """Sampling has missed its peak."""
    return passed(name, peak_gib=peak, trace=[0.1, peak / 2, 0.1]).but(budget_gib=19, **fields)


@pytest.mark.parametrize("count", [1, 7, 1000])
def test_a_memory_chart_is_small_names_its_largest_case_and_has_the_dot_on_its_peak(count):
    cases = [measured(f"case{n}", 18.9 if n == 777 % count else 1 + n % 7) for n in range(count)]
    figure, html = charts.memory_figure("shape", cases)
    assert isinstance(figure, Figure) and len(html) < 20_000
    assert html.count(f"case{777 % count}<") == 2 and html.count("18.9 GiB of its budget") == 2
    (x, y), (area, _) = figure.axes[0].lines[0].get_xydata()[0], figure.axes[0].collections
    assert y == 18.9 and area.get_paths()[0].contains_point((x, 18.89))
    assert "var(--spot)" in html and not any(colour in html for colour in figures.COLOURS.values())


def test_names_stay_text_and_two_charts_share_no_id():
    name = '<b id="a_1">$x^$ 1.2345 #3f86c7 字'
    first, second = (charts.memory_chart("own", [measured(each, 2)]) for each in (name, MARKUP))
    assert '&lt;b id="a_1"&gt;$x^$ 1.2345 #3f86c7 字</text>' in first and "<img" not in second
    ids = [{piece.partition('"')[0] for piece in html.split(' id="c')[1:]} for html in (first, second)]
    assert ids[0] and not ids[0] & ids[1]


def grown(case_id, errors):
    failure = Failure(kind="imprecise", message="off")
    steps = [
        attempt(*["failed"] * (off > 0.01), terms=2**power, off_by=off, failure=failure if off > 0.01 else None)
        for power, off in errors.items()
    ]
    return result(case_id, *steps)


def test_the_error_of_a_sum_is_drawn_against_its_length_beside_one_that_stays_right():
    cases = [grown("nd.mean/vector", {20: 1e-5, 24: 1e-3, 28: 0.5}), grown("np.sum/tall", {20: 0, 32: 2e-5})]
    figure, html = charts.error_figure([*cases, passed("nd.sin/vector")])
    drifting, right, _ = figure.axes[0].lines
    assert drifting.get_xydata().tolist() == [[2**20, 1e-5], [2**24, 1e-3], [2**28, 0.5]]
    assert right.get_label() == "np.sum/tall" and "50% off at 268,435,456 terms" in html
    assert charts.error_figure([passed("nd.sin/vector")]) == (None, "")


def test_the_report_takes_the_notebooks_chart_only_while_it_is_of_the_same_results():
    shown = charts.memory_figure("shape", [measured("a", 2)])[1].replace("workspace", "from the notebook")
    drawn = charts.Drawn.in_html(shown)
    assert "from the notebook" in charts.memory_chart("shape", [measured("a", 2)], drawn)
    assert "from the notebook" not in charts.memory_chart("shape", [measured("a", 3)], drawn)


def test_a_stopped_run_of_many_families_names_its_largest_cases_and_draws_nothing():
    results = results_of([measured(f"case{n}", 2, family=f"family{n}") for n in range(20)])
    stopped = results.but(run=results.run.but(finished=None))
    html = charts.memory_chart("family0", results.cases[:1], essay.charts_of(nbformat.v4.new_notebook(), stopped))
    assert "<svg" not in html and "case0" in html
    assert not essay.charts_of(nbformat.v4.new_notebook(), results).is_all


def test_matplotlib_is_not_imported_until_something_is_drawn():
    code = "import sys, largetensor.notebook.run, largetensor.report.publishing; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
