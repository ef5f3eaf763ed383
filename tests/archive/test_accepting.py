"""--accept, on files as people write them."""

import pytest
from samples import MARKUP, SIZE, failed, header, passed, results_of

from largetensor.archive.accepting import accept
from largetensor.archive.known import KnownFailures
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


def test_a_file_that_cannot_be_edited_safely_is_left_as_it_is(tmp_path):
    text = f"failures:\n  - &first {{case: nd.a/vector, {KEYS}}}\n  - <<: *first\n    case: nd.b/vector\n"
    (path := tmp_path / "known.yaml").write_text(text)
    with pytest.raises(BadParameters, match="left as it is"):
        accept(results_of(TONIGHT), path)
    assert path.read_text() == text


def test_a_mistake_in_a_check_is_not_accepted(tmp_path):
    assert accept(results_of([failed("a", failure={"ours": True})]), tmp_path / "known.yaml").refused == ["a"]
    assert listed(tmp_path / "known.yaml") == []
