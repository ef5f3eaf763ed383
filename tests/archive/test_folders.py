"""The folder of runs."""

import shutil

from samples import passed

from largetensor.archive.folders import Archive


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
    assert {path.name for path in tmp_path.iterdir()} == kept
    assert not old.path.exists()
    assert archive.runs()[1] == [f"{damaged.path.name}: results.json is damaged"]
