"""A person's work in a notebook, cell by cell. The shell is IPython's, and gets requests as JupyterLab sends them."""

import itertools
import json
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from samples import suspect
from sittings import use_the_shared_worker
from traitlets.config import Config

SET_UP = "from largetensor import *\nrun = Run.from_notebook(globals())"
FAILING = "@run.check('nd.sin', 'it holds')\ndef wrong(size):\n    assert not size\n"
PASSING = "@run.check('nd.cos', 'it holds')\ndef right(size):\n    assert size\n"


class Lab:
    def __init__(self, capsys):
        self.shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        self._capsys, self._numbers = capsys, itertools.count()

    def __call__(self, code, cell="scratch", deleted=(), fails=False):
        """What the cell shows, as text."""
        request = {"header": {"msg_id": next(self._numbers)}, "metadata": {"cellId": cell, "deletedCells": deleted}}
        self.shell.get_parent = lambda: request
        has_run = self.shell.run_cell(code, store_history=True).success
        shown = self._capsys.readouterr().out
        assert has_run != fails, shown
        return shown

    @property
    def run(self):
        return self.shell.user_ns["run"]

    @property
    def statuses(self):
        return {result.id.rpartition("/")[2]: result.status for result in self.run.results}


@pytest.fixture
def lab(here, worker, capsys, monkeypatch):
    use_the_shared_worker(worker, monkeypatch)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell puts its own there
    opened = Lab(capsys)
    opened("size, only, out = 20000, ['nd.sin/vector', 'nd.degrees'], 'reports'", "parameters")
    opened(SET_UP, "set-up")
    yield opened
    opened.run.close()
    opened.shell.cleanup()
    InteractiveShell.clear_instance()


def test_a_cell_that_is_run_runs_its_check_as_it_now_stands(lab, here):
    helper = "class Twice:\n    def of(self, x):\n        return x * {}"
    check = "@run.check('nd.sin', 'it holds')\ndef mine(size):\n    assert Twice().of(size) == math.prod([2, size])"
    lab(helper.format(2), "helper")
    assert lab(check, "check").count("NameError") == 1, "a failure is told once"
    lab("import math")
    lab(check, "check")
    assert lab.statuses == {"inline-mine": "pass"}
    lab(helper.format(5), "helper")
    lab(check, "check")
    assert lab.statuses == {"inline-mine": "fail"} and not lab.run.verdict("own")
    assert lab.run.verify("own").new_failures == ("nd.sin/inline-mine",)

    module = here / "my_limits.py"
    check = f"""@run.check('nd.sin', 'it holds')\ndef mine(size):
    import sys; sys.path.append({str(here)!r})
    import my_limits; assert size < my_limits.MOST"""
    for most, status in ((10**6, "pass"), (10, "fail")):
        module.write_text(f"MOST = {most}")
        lab(check, "check")
        assert lab.statuses == {"inline-mine": status}

    assert "cannot be sent there" in lab(check.replace("my_limits.MOST", "run.size"), "check", fails=True)


def test_a_check_that_is_deleted_takes_its_result_with_it_unless_its_cell_stops_early(lab):
    lab(PASSING + FAILING, "a")
    lab(PASSING + "1 / 0\n" + FAILING, "a", fails=True)
    assert lab.statuses == {"inline-right": "pass", "inline-wrong": "fail"}
    assert "no longer in this run: `nd.sin/inline-wrong`" in lab(PASSING, "a")
    lab("pass", "a")
    assert lab.statuses == {}
    lab(FAILING, "b")
    lab("pass", deleted=["b"])
    assert lab.statuses == {}
    lab(FAILING, "c")
    lab("run.forget('nd.sin/inline-wrong')")
    assert lab.statuses == {}


def test_set_up_again_goes_on_with_the_run_or_reports_on_it_first(lab, here):
    lab(FAILING, "check")
    lab("run.inspect('nd.degrees/vector')\nout = object()")
    assert "Changed since" not in lab("run.verify('nd.sin/vector')")
    lab("only = 'nd.tan/vectr'")
    lab(SET_UP, fails=True)
    lab("only = 'nd.tan/vector'")
    shown = lab(SET_UP)
    assert "keeps its 2 results" in shown and "so it stays `'reports'`" in shown
    lab("run.verify('trigonometry')")
    (folder,) = here.glob("reports/2*")
    assert len(lab.run.results) == 3 and lab.run.verdict("trigonometry").exit_code == 1

    lab("seed = 1")
    shown = lab(SET_UP)
    assert "as `seed` changed" in shown and "nd.sin/inline-wrong" in shown and f"{folder.name}/report.html" in shown
    assert lab.statuses == {}
    report = (folder / "report.html").read_text()
    assert "assert not size" in report and "inspected at 20,000" in report


def test_a_shared_report_holds_what_was_looked_into_and_only_what_was_asked_for(lab, monkeypatch):
    assert "no failure to narrow down" in lab("run.bisect('nd.sin/vector')")
    lab("run.verify('nd.sin/vector')")
    lab("report = run.share()")
    report = lab.shell.user_ns["report"]
    text = report.read_text()
    assert "no failure to narrow down" in text and "It leaves out" in text
    assert "cut short" not in text and 'href="../' not in text
    assert json.loads(report.with_name("results.json").read_text())["run"]["finished"] is None
    assert not report.with_name("junit.xml").exists()

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("largetensor.control.local.Local.run", interrupt)
    assert lab("run.verify('nd.cos/vector')", fails=True).strip().count("\n") == 0
    assert "cut short" in lab.run.share().read_text()


def test_every_suspect_is_named_and_a_new_one_makes_each_verdict_red(lab, monkeypatch):
    def in_doubt(job, worker):
        return suspect(job.case.id).but(fingerprint=job.fingerprint, family=job.case.family)

    lab("run.verify('nd.sin/vector')")
    monkeypatch.setattr("largetensor.control.local.verify", in_doubt)
    progress = lab("assert run.verify('nd.degrees').exit_code == run.verify('trigonometry').exit_code == 1")
    closing = lab("assert not run.finish()")
    names = [result.id for result in lab.run.results if result.suspect]
    assert len(names) > 3 and all(f"{name}: " in progress and f"{name}: " in closing for name in names)


def test_strict_holds_for_each_verdict_of_a_notebook_as_soon_as_it_is_set(lab):
    lab("only = 'np.repeat/square/backward'\n" + SET_UP)
    verdicts = "[run.verify(only), run.verify('shape'), run.outcome('shape'), run.run_all()]"
    lab(f"assert all({verdicts})")
    lab("strict = True\n" + SET_UP)
    lab(f"assert not any({verdicts}) and not run.finish()")


def test_a_chart_is_a_figure_that_can_be_changed(lab, here):
    assert "No sum has been followed" in lab("assert run.chart_errors() is run.chart('trigonometry') is None")
    lab("run.verify('nd.sin/vector')\nfigure = run.chart('trigonometry')")
    lab("figure.axes[0].set_title('Ours')\nfigure.savefig('ours.svg')")
    assert "Ours" in (here / "ours.svg").read_text()
