"""--accept, on files as people write them."""

import json
import re

import pytest
from samples import MARKUP, SIZE, attempt, failed, header, passed, results_of, stored, suspect

from largetensor import cli
from largetensor.archive import accepting
from largetensor.archive.accepting import accept
from largetensor.archive.known import KnownFailures
from largetensor.archive.yaml_text import edited
from largetensor.model.attempts import Failure
from largetensor.model.errors import BadParameters

KEYS = "dtype: float32, mxnet: '*', kinds: [crash], from_size: any_size"
WRITTEN = f"""\
# Our fork's faults. Ask Büro 3.
failures:
  # waiting for upstream
  - case: nd.a/vector   # seen first in March
    dtype: float32
    mxnet: "*"
    kinds: [crash]
    from_size: any_size
    happens: |
      it dies # loudly

  - {{case: nd.b/vector, {KEYS}}}  # stays
  - cases:
      - nd.c/vector  # goes
      - nd.c/square
    dtype: float32
    mxnet: 2.0.0b1
    kinds: [crash]
    from_size: 2**31
# the end
"""
WRONG = {"index": 2**32, "elements": SIZE}
TONIGHT = [
    passed("nd.a/vector"),
    passed("nd.c/vector"),
    failed("nd.d/vector", MARKUP),
    failed("nd.d/square", MARKUP),
    failed("nd.e/vector", kind="wrong_value", failure=WRONG),
]


def listed(path):
    return sorted(entry.case for entry in KnownFailures.read(path).failures)


def test_a_new_file_covers_the_failures_in_any_later_version_and_no_others(tmp_path):
    accept(results_of(TONIGHT, version="2.0.0"), path := tmp_path / "new/known.yaml")
    known = KnownFailures.read(path)
    assert [known.marked(case, header("2.1.0")).known for case in TONIGHT[2:]] == [True] * 3
    assert known.marked(failed("nd.d/vector", "another error"), header("2.1.0")).is_new_failure
    assert path.read_text().count("- ") == 4, "the two cases of nd.d share one entry"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_what_is_fixed_goes_and_all_that_the_user_wrote_stays(tmp_path, encoding, newline):
    (path := tmp_path / "known.yaml").write_bytes(WRITTEN.replace("\n", newline).encode(encoding))
    accepted = accept(results_of(TONIGHT), path)
    assert accepted.dropped == ["nd.a/vector", "nd.c/vector"]
    assert listed(path) == ["nd.b/vector", "nd.c/square", "nd.d/square", "nd.d/vector", "nd.e/vector"]
    text = path.read_bytes().decode(encoding)
    assert text.count("\n") == text.count(newline)
    for kept in (
        "Büro 3.",
        "# waiting for upstream",
        "# seen first in March",
        f"{KEYS}}}  # stays",
        "# goes",
        "# the end",
    ):
        assert kept in text
    assert "loudly" not in text
    before = path.read_bytes()
    assert not accept(results_of(TONIGHT), path).added
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# nothing yet",
        "format: 1",
        "---\n",
        "--- # nothing yet\n...\n",
        "null",
        "{}",
        "failures: None\n",
        "failures:\ncauses:\n",
        "failures: []  # none\n",
        f"failures:\n- {{case: nd.a/vector, {KEYS}}}",
        f"failures: [{{case: nd.a/vector, {KEYS}}}]\n",
        f"{{failures: [{{case: nd.a/vector, {KEYS}}}]}}\n",
    ],
)
def test_any_form_of_file_takes_new_entries(tmp_path, text):
    (path := tmp_path / "known.yaml").write_text(text)
    accept(results_of(TONIGHT), path)
    assert listed(path) == ["nd.d/square", "nd.d/vector", "nd.e/vector"]


OTHER = "dtype: int8, mxnet: '*', kinds: [crash], from_size: any_size"
#: In each, nd.a/vector in float32 is fixed, and all else must keep its meaning and its comments.
AWKWARD = {
    "ends in an alias": """\
failures:
  - {case: nd.a/vector, dtype: float32, mxnet: &v 2.0.0b1, kinds: [crash], from_size: any_size}
  - case: nd.b/vector
    dtype: float32
    kinds: [error]
    from_size: 010
    says: Büro
    cause: ours
    mxnet: *v
""",
    "merges the entry that goes": f"""\
failures:
  - &first {{case: nd.a/vector, {KEYS}}}  # one
  # two
  - <<: *first
    case: nd.b/vector
""",
    "shares a list": f"""\
failures:
- {{cases: &both [nd.a/vector, nd.b/vector], {KEYS}}}
- {{cases: *both, {OTHER}}}
""",
    "inherits its cases": f"""\
failures:
- &first {{cases: {{nd.a/vector: , nd.b/vector: {{says: '1.10'}}}}, {KEYS}}}
- {{<<: *first, dtype: int8}}
""",
    "tabs": f"""\
format:\t1\t
failures:\t# one
- {{case: nd.a/vector,\t{KEYS}}}\t
- {{case: nd.b/vector, {KEYS}}}\t# two
""",
    "comments in brackets": f"""\
%YAML 1.1
# one
--- # two
failures: [  # three
  {{case: nd.a/vector, {KEYS}}},  # four
  # five
  {{case: nd.b/vector, {KEYS}, happens: "# none", says: [a#b]}}  # six
]
...
# seven
""",
    "long values": """\
failures:
    -   case: nd.b/vector
        dtype: float32
        mxnet: 1.10
        kinds: [crash]
        from_size: 4_300_000_000
        cause: None
        happens: |  # one
            it dies # loudly
    -   case: nd.a/vector  # two
        dtype: float32
        mxnet: '*'
        kinds: [crash]
        from_size: any_size
        happens: >  # three
            it dies
""",
}


@pytest.mark.parametrize("name", AWKWARD)
def test_whatever_can_be_read_can_be_edited_and_the_other_entries_keep_every_key(tmp_path, name):
    (path := tmp_path / "known.yaml").write_text(AWKWARD[name])
    others = [
        each for each in KnownFailures.read(path).failures if (each.case, each.dtype) != ("nd.a/vector", "float32")
    ]
    accept(results_of(TONIGHT), plain := tmp_path / "plain.yaml")
    accept(results_of(TONIGHT), path)
    assert KnownFailures.read(path).failures == others + KnownFailures.read(plain).failures
    comments = r"# (?:one|two|three|four|five|six|seven)"
    assert sorted(re.findall(comments, path.read_text())) == sorted(re.findall(comments, AWKWARD[name]))


def test_a_comment_stays_above_its_entry_when_the_one_before_goes(tmp_path):
    entry = "  - case: {}\n    dtype: float32\n    mxnet: '*'\n    kinds: [crash]\n    from_size: any_size\n"
    kept = f"  # waiting for upstream\n{entry.format('nd.b/vector')}"
    (path := tmp_path / "known.yaml").write_text(f"failures:\n{entry.format('nd.a/vector')}{kept}")
    accept(results_of([passed("nd.a/vector")]), path)
    assert path.read_text() == f"failures:\n{kept}"


def test_json_stays_json(tmp_path):
    entry = {"case": "nd.b/vector", "dtype": "int8", "mxnet": "*", "kinds": ["crash"], "from_size": 10**6}
    (path := tmp_path / "known.json").write_text(json.dumps({"format": 1, "failures": [entry]}, indent="\t"))
    accept(results_of(TONIGHT), path)
    assert json.loads(path.read_text())["failures"][0] == entry
    assert listed(path) == ["nd.b/vector", "nd.d/square", "nd.d/vector", "nd.e/vector"]


def test_an_edit_that_would_change_another_entry_leaves_the_file_as_it_is(tmp_path, monkeypatch):
    (path := tmp_path / "known.yaml").write_text(WRITTEN)
    monkeypatch.setattr(accepting, "edited", lambda *given: edited(*given).replace("2**31", "2**30"))
    with pytest.raises(BadParameters, match="left as it is"):
        accept(results_of(TONIGHT), path)
    assert path.read_text() == WRITTEN


def test_a_mistake_in_a_check_is_not_accepted(tmp_path):
    assert accept(results_of([failed("a", failure={"ours": True})]), tmp_path / "known.yaml").refused == ["a"]
    assert listed(tmp_path / "known.yaml") == []


def wrong(index, count, elements=SIZE, **changes):
    failure = {"index": index, "count": count, "elements": elements}
    return failed("nd.e/vector", kind="wrong_value", failure=failure, elements=elements, **changes)


def imprecise(off_by):
    return failed("nd.e/vector", kind="imprecise", failure={"off_by": off_by, "index": 0, "elements": 1})


def marked(path, case, version="2.0.0b1"):
    return KnownFailures.read(path).whole().marked(case, header(version))


@pytest.mark.parametrize(
    ("seen", "alike", "worse"),
    [
        (wrong(0, 1), wrong(7, 2), wrong(0, SIZE)),
        (wrong(2**32, 1), wrong(2**32, 1, 2**33), wrong(5, 1, 2**33)),
        (wrong(2**32, 1, checked="windows", share=0.016), wrong(2**32, 1), wrong(0, SIZE)),
        (imprecise(0.02), imprecise(0.025), imprecise(0.9)),
    ],
    ids=["more elements", "sooner at another size", "seen on windows", "further off"],
)
def test_what_is_accepted_does_not_cover_worse_until_that_is_accepted_too(tmp_path, seen, alike, worse):
    accept(results_of([seen]), path := tmp_path / "known.yaml")
    assert [marked(path, case).known for case in (seen, alike, worse)] == [True, True, False]
    assert accept(results_of([worse]), path).added == [worse.id] and marked(path, worse).known


def split(outcome, case="np.split/mine", **changes):
    """It meets a shipped rule."""
    return outcome(case, call="# x: float32 (8400064, 64)\nout = np.split(x, [8388700])", **changes)


def wrong_split(case="np.split/mine"):
    return split(failed, case, kind="wrong_value", failure={"index": 0, "count": 64, "elements": 2**20})


def test_a_new_file_holds_the_whole_baseline_and_adds_to_the_shipped_list(tmp_path):
    assert accept(results_of([wrong_split()]), path := tmp_path / "known.yaml").added == ["np.split/mine"]
    assert marked(path, wrong_split(), "2.1.0").cause == "split-offset"
    assert marked(path, wrong_split("np.split/other")).known
    assert not accept(results_of([wrong_split("np.split/other")]), path).added


def test_a_file_that_replaces_the_shipped_list_goes_on_doing_so(tmp_path):
    (path := tmp_path / "known.yaml").write_text("format: 1\n")
    assert accept(results_of([wrong_split(), split(passed, "np.split/mended")]), path).fixed == []
    assert listed(path) == ["np.split/mine"] and not marked(path, wrong_split("np.split/other")).known


def test_a_rule_that_a_build_has_disproved_is_named_as_fixed_and_what_still_fails_is_listed(tmp_path):
    (path := tmp_path / "known.yaml").write_text("extends: shipped\nfixed: [repeat-count]  # ours\n")
    tonight = [split(passed, "np.split/mended"), wrong_split()]
    assert marked(path, tonight[0]).fixed
    accepted = accept(results_of(tonight), path)
    assert (accepted.fixed, accepted.added) == (["split-offset"], ["np.split/mine"])
    assert results_of([marked(path, case) for case in tonight]).verdict
    assert "fixed: [repeat-count, split-offset]" in path.read_text() and "# ours" in path.read_text()


def test_a_suspect_is_accepted_once_it_is_confirmed_and_is_named_until_then(here, capsys):
    confirmed = attempt("failed", checked="windows", failure=Failure(kind="crash", message="it died"))
    stored(here / "reports", results_of([suspect("nd.a/vector", confirmed), suspect("nd.b/vector", new=True)]))
    assert cli.main(["--accept", "--known-failures", "known.yaml"]) == 1
    assert re.search("Not accepted, as it is only a suspect.*: nd.b/vector", capsys.readouterr().out)
    assert listed(here / "known.yaml") == ["nd.a/vector"]
    assert not marked(here / "known.yaml", suspect("nd.a/vector", new=True)).is_new_suspect


def test_a_file_whose_last_entry_ends_in_an_alias_takes_new_entries_after_it(tmp_path):
    (path := tmp_path / "known.yaml").write_text(AWKWARD["ends in an alias"])
    before = KnownFailures.read(path).failures
    accept(results_of([wrong(0, 1)]), path)
    assert KnownFailures.read(path).failures[:-1] == before and "mxnet: *v" in path.read_text()
