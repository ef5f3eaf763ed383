"""The folder of runs."""

import json
import os
import shutil

import pytest
from samples import failed, passed, results_of, stored, suspect

from largetensor import cli
from largetensor.archive import folders
from largetensor.archive.folders import MAP, Archive
from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder, write_whole
from largetensor.model.errors import BadParameters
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
    stored(tmp_path, results_of([passed("a")], day=-1))  # an archive's only run links to no index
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


def three_nights(archive):
    """Each has the first verdict on one more case."""
    nights = []
    for day, name in enumerate("abc"):
        nights.append(stored(archive, results_of([passed(name)], day=day)))
        Archive(archive).survey()
    return nights


@pytest.mark.parametrize("damaged", ["", "{", '{"format": 2}'])
def test_no_run_is_pruned_while_the_map_cannot_be_read(tmp_path, damaged):
    nights = three_nights(tmp_path)
    (tmp_path / MAP).write_text(damaged)
    Archive(tmp_path).prune(1, nights[-1])
    assert all(night.path.exists() for night in nights) and (tmp_path / MAP).read_text() == damaged
    (tmp_path / MAP).unlink()
    Archive(tmp_path).prune(1, nights[-1])
    assert [night.path.exists() for night in nights] == [False, False, True]
    assert set(Archive(tmp_path).survey()[0].sheets[0].cases) == set("abc")


def test_a_run_is_not_pruned_before_the_map_on_disk_has_all_of_it(tmp_path, monkeypatch):
    def full_disk(*arguments):
        raise BadParameters("no space")

    first, second, third = three_nights(tmp_path)
    second.append(failed("d"))
    last = stored(tmp_path, results_of([passed("e")], day=4))
    unmapped = stored(tmp_path, results_of([passed("f")], day=3))
    monkeypatch.setattr(folders, "write_whole", full_disk)
    Archive(tmp_path).prune(1, last)
    assert [night.path.exists() for night in (first, second, third, unmapped)] == [False, True, False, True]


def trend(archive):
    return [run.coverage["checked in full"] for _, run in Archive(archive).survey()[0].in_order()]


def test_each_run_keeps_the_coverage_of_its_day_when_it_is_copied_without_its_times_or_renamed(tmp_path):
    first, *_ = three_nights(tmp_path / "one")
    copy = shutil.copytree(tmp_path / "one", tmp_path / "two", copy_function=shutil.copyfile)
    assert trend(copy) == [1, 2, 3]
    (copy / first.path.name).rename(copy / "baseline")
    assert trend(copy) == [1, 2, 3]


def test_a_run_that_has_changed_is_read_again_though_its_size_has_not(tmp_path):
    file = stored(tmp_path, results_of([passed("nd.a")])).path / "results.json"
    Archive(tmp_path).survey()
    file.write_text(file.read_text().replace("nd.a", "nd.b"))
    assert "nd.b" in Archive(tmp_path).survey()[0].sheets[0].cases


def test_an_older_map_gains_only_the_suspects_that_no_later_run_has_cleared_and_keeps_its_streaks(tmp_path):
    first = stored(tmp_path, results_of([passed("a"), passed("b"), failed("c")]))
    Archive(tmp_path).survey()
    shutil.rmtree(first.path)
    older = json.loads((tmp_path / MAP).read_text())["sheets"][0]["cases"]
    stored(tmp_path, results_of([suspect("a"), suspect("b"), failed("c")], day=1))
    stored(tmp_path, results_of([passed("a", checked="slices"), failed("c")], day=2))
    drawn = Archive(tmp_path).survey()[0].model_dump(mode="json")
    drawn["sheets"][0]["cases"] |= {name: older[name] for name in "ab"}
    for run in drawn["runs"].values():
        del run["digest"]
    (tmp_path / MAP).write_text(json.dumps(drawn))
    cases = Archive(tmp_path).survey()[0].sheets[0].cases
    assert (cases["a"].grade, cases["b"].suspect, cases["c"].since[0]) == ("spot-checked", True, first.path.name)


def test_what_is_no_plain_file_is_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "known.yaml")
    with pytest.raises(BadParameters, match="not a plain file"):
        write_whole(pipe, "failures:")
    assert pipe.is_fifo()
