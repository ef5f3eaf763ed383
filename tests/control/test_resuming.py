"""What `--resume`, `--failed` and `--report` take from an earlier run."""

import pytest
from samples import failed, passed, results_of, stored, suspect

from largetensor import cli
from largetensor.archive.folders import Archive
from largetensor.cli import earlier, flags
from largetensor.control import resuming
from largetensor.model.attempts import Attempt
from largetensor.model.parameters import Parameters
from largetensor.model.reasons import Reason
from largetensor.model.sizes import GIB

GIVEN = ["--only", "nd.sin/vector", "--checks", "ours.py", "--known-failures", "ours.yaml", "--strict", "--seed", "3"]
CHECKS = "import largetensor\n@largetensor.check('nd.sin', 'it holds')\ndef holds(size):\n    assert size\n"


def parameters(*arguments):
    return earlier.parameters(flags.parser().parse_args(arguments))[0]


@pytest.fixture
def killed(here, monkeypatch):
    """A run that ended before its notebook had started."""

    def kill(*arguments):
        raise KeyboardInterrupt

    (here / "ours.py").write_text(CHECKS)
    (here / "ours.yaml").write_text("failures:")
    monkeypatch.setattr("largetensor.notebook.executing._execute", kill)
    assert cli.main(GIVEN) == 3
    return Archive(here / "reports").newest()


def test_a_run_that_is_killed_at_once_keeps_all_its_parameters_from_any_folder(here, killed, monkeypatch):
    was = parameters(*GIVEN)
    monkeypatch.chdir("/")
    now = parameters("--resume", "--out", str(here / "reports"))
    assert now.stored() == was.stored() and now.strict
    assert (now.checks, now.known_failures) == ([str(here / "ours.py")], str(here / "ours.yaml"))


def test_a_run_that_an_earlier_release_left_before_noting_its_files_is_refused(killed, capsys):
    (killed.path / "local.json").unlink()
    assert cli.main(["--resume"]) == 2
    assert "start a new run" in capsys.readouterr().err


@pytest.mark.parametrize("local", [None, "", "[1]"])
def test_a_run_that_has_lost_the_paths_of_its_files_asks_for_them(here, capsys, local):
    results = results_of([passed("nd.sin/vector")])
    folder = stored(here / "reports", results.but(run=results.run.but(files={"checks": ["ours.py"]})))
    if local is not None:
        (folder.path / "local.json").write_text(local)
    assert cli.main(["--resume"]) == 2
    assert "give --checks ours.py" in capsys.readouterr().err
    assert parameters("--resume", "--checks", "ours.py").checks == ["ours.py"]


def test_failed_gives_failures_and_suspects_an_ordinary_check(here):
    cases = [passed("nd.sin/vector"), failed("nd.cos/vector"), suspect("nd.tan/vector")]
    stored(here / "reports", results_of(cases, slices="only"))
    again = parameters("--failed")
    assert (again.only, again.slices) == (["nd.cos/vector", "nd.tan/vector"], "never")


def test_report_writes_what_a_killed_run_had_recorded_and_leaves_it_to_be_resumed(killed, capsys):
    killed.append(failed("nd.sin/vector"))
    assert cli.main(["--report"]) == 3
    assert "cut short, with 1 of its cases to go; 1 new failure: nd.sin/vector" in capsys.readouterr().out
    assert "nd.sin/vector" in (killed.path.parent / "latest/report.html").read_text()
    assert parameters("--resume").checks and Parameters(**killed.read().run.parameters).strict


@pytest.mark.parametrize(
    ("ending", "plan", "budget", "runs_again"),
    [
        ("out_of_memory", 0.6, 12.2, False),
        ("out_of_memory", 0.6, 20, True),
        ("too_large", 12.1, 12.2, True),
        ("too_large", 16.4, 12.2, False),
    ],
)
def test_a_case_that_lacked_memory_runs_again_with_more(ending, plan, budget, runs_again):
    tried = Attempt(role="check", ending=ending, dtype="float32", plan_gib=plan)
    case = passed("nd.sin/vector").but(attempts=[tried], obstacle=Reason(kind="memory", text=""), budget_gib=12)
    assert resuming.is_settled(case, int(budget * GIB), only_slices=False) is not runs_again
