"""The folder of runs."""

import json
import shutil

import pytest
from samples import failed, passed, results_of, stored

from largetensor import cli
from largetensor.archive.folders import MAP, Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder
from largetensor.notebook.sharing import share


def test_a_journal_line_cut_short_loses_only_that_case(tmp_path):
    folder = Archive(tmp_path).create({"size": 1, "seed": 0}, ["a", "b", "c"])
    folder.append(passed("a"))
    with (folder.path / "journal.jsonl").open("a") as journal:
        journal.write('\n{"id": "b", "op')
    folder.append(passed("c"))
    assert [case.id for case in folder.read().cases] == ["a", "c"]
    assert folder.read().verdict.exit_code == 3


def test_pruning_removes_only_old_folders_that_the_product_made(tmp_path):
    archive = Archive(tmp_path)
    renamed, annotated, damaged, old, recent, newest = (archive.create({"size": 1, "seed": 0}, []) for _ in range(6))
    shutil.move(renamed.path, tmp_path / "reference")
    (annotated.path / "notes.txt").write_text("mine")
    (damaged.path / "results.json").write_text("{")
    (tmp_path / "holiday").mkdir()
    archive.prune(2, newest)
    kept = {"reference", "holiday", *(folder.path.name for folder in (annotated, damaged, recent, newest))}
    assert {path.name for path in tmp_path.iterdir()} == kept | {MAP}
    assert not old.path.exists()
    assert archive.survey()[1] == [f"{damaged.path.name}: results.json is damaged"]


def shared(archive, results):
    return share(stored(archive, results), results, {}, KnownFailures())


def test_a_users_own_latest_and_index_are_left_alone(tmp_path):
    (tmp_path / "latest").mkdir()
    for name in ("latest/summary.md", "index.html"):
        (tmp_path / name).write_text("mine")
    report = shared(tmp_path, results_of([passed("a")]))
    assert [(tmp_path / name).read_text() for name in ("latest/summary.md", "index.html")] == ["mine", "mine"]
    assert "../largetensor-index.html" in report.read_text()
    assert report.parent.name in (tmp_path / "largetensor-index.html").read_text()


def test_latest_is_the_newer_of_two_runs_whichever_ends_last(tmp_path):
    newer = shared(tmp_path, results_of([passed("a")], day=1))
    shared(tmp_path, results_of([passed("a")], day=0))
    assert (tmp_path / "latest").resolve() == newer.parent


def without_zone(stored_run):
    stored_run["run"]["started"] = stored_run["run"]["started"].rstrip("Z")
    return json.dumps(stored_run)


def without_size(stored_run):
    del stored_run["run"]["parameters"]["size"]
    return json.dumps(stored_run)


@pytest.mark.parametrize("damage", [without_zone, without_size, lambda _: "[" * 100_000, lambda _: ""])
def test_a_damaged_run_is_named_and_passed_over(tmp_path, damage):
    file = stored(tmp_path, results_of([passed("a")])).path / "results.json"
    file.write_text(damage(json.loads(file.read_text())))
    assert shared(tmp_path, results_of([passed("a")], day=1)).exists()
    assert f"Passed over {file.parent.name}" in (tmp_path / "index.html").read_text()


def test_resume_refuses_a_damaged_newest_run_and_leaves_the_older_alone(tmp_path, capsys):
    older, newest = (stored(tmp_path, results_of([passed("a")], day=day)) for day in (0, 1))
    (newest.path / "results.json").write_text("")
    before = older.stamp()
    assert cli.main(["--resume", "--out", str(tmp_path)]) == 2
    assert newest.path.name in capsys.readouterr().err
    assert older.stamp() == before


def test_a_run_is_read_once_however_large_the_archive_grows(tmp_path, monkeypatch):
    for day in range(5):
        stored(tmp_path, results_of([passed("a")], day=day))
    Archive(tmp_path).survey()
    read, real = [], RunFolder.read
    monkeypatch.setattr(RunFolder, "read", lambda folder: (read.append(folder.path), real(folder))[1])
    assert [shared(tmp_path, results_of([failed("a")], day=9)).parent] == read


def test_the_map_outlives_the_runs(tmp_path):
    first, last = (stored(tmp_path, results_of([passed(name)], day=day)) for day, name in enumerate("ab"))
    Archive(tmp_path).prune(1, last)
    assert not first.path.exists()
    assert set(Archive(tmp_path).survey()[0].sheets[0].cases) == {"a", "b"}
