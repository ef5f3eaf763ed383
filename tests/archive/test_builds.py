"""An archive that holds runs of several builds, as one does after a trial with another environment variable."""

from samples import passed, results_of, stored

from largetensor import cli
from largetensor.worker import launch


def night(archive, day, library, case_ids, **more):
    results = results_of([passed(case_id) for case_id in case_ids], day=day, library=library)
    stored(archive, results.but(run=results.run.but(switches=launch.switches() | more)))


def test_status_answers_for_the_switches_that_are_set_and_says_what_that_leaves_out(here, capsys, monkeypatch):
    def answer():
        assert cli.main(["--status", "nd.sin"]) == 0
        return capsys.readouterr().out

    night(here / "reports", 0, "usual", ["nd.sin/vector", "nd.cos/vector"])
    night(here / "reports", 1, "trial", ["nd.cos/vector"], MXNET_SAFE_ACCUMULATION="0")
    monkeypatch.setenv("ONEDNN_VERBOSE", "0")
    assert "build usual" in answer()
    monkeypatch.setenv("MXNET_SAFE_ACCUMULATION", "0")
    said = answer()
    assert "build trial" in said and "MXNET_SAFE_ACCUMULATION=0" in said and "1 more case ran only on other" in said
