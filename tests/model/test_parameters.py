"""Parameters as people type and save them, good and bad."""

import pytest
from conftest import needs_mxnet
from hypothesis import given
from hypothesis import strategies as st

from largetensor import cli
from largetensor.cli import earlier, flags
from largetensor.control.machine import cgroup_room
from largetensor.model.scale import Scale
from largetensor.model.sizes import MAX_SIZE, near_power, parse_bytes, parse_count

CLEAN = "size: 100000000\nlarge_x: 4294967296\nsmall_y: 2\nonly:\n  - rounding\n  - nd.sin\nmemory: 4GiB\n"
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


def parameters_from(*arguments):
    return earlier.parameters(flags.parser().parse_args(list(map(str, arguments))))[0]


@pytest.mark.parametrize(
    ("text", "count"),
    [("2**32+65536", 2**32 + 65536), ("2^32", 2**32), ("4.3e9", 4_300_000_000), ("4_300_000_000", 4_300_000_000)],
)
def test_the_documented_spellings_of_a_size(text, count):
    assert parse_count(text) == count


def test_amounts_of_memory():
    assert [parse_bytes(text) for text in ("16GiB", "16 gb", "1.5G")] == [2**34, 16 * 10**9, 3 * 2**29]


@given(st.text("0123456789*^+-e._ ,()", max_size=12))
def test_any_text_is_a_size_within_the_limit_or_a_value_error(text):
    try:
        count = parse_count(text)
    except ValueError as error:
        assert "whole number" in str(error) or "limit" in str(error)
    else:
        assert 0 < count <= MAX_SIZE


@given(st.integers(1, MAX_SIZE))
def test_any_size_gives_a_scale_with_a_tail_past_its_limits(size):
    scale = Scale.of(size)
    assert scale.size >= max(size, scale.limits[1] + 128)
    assert scale.large_x * scale.small_y > scale.limits[1]
    assert all(limit % scale.period for limit in scale.limits)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        CLEAN.replace("100000000", "1e8").replace("4294967296", "2**32").encode(),
        CLEAN.replace("100000000", "100_000_000").replace("4294967296", "'2^32'").encode(),
        CLEAN.replace("\n  - rounding\n  - nd.sin", " rounding, nd.sin\nseed:").encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_plan(tmp_path, saved):
    (tmp_path / "clean.yaml").write_text(CLEAN)
    (tmp_path / "saved.yaml").write_bytes(saved)
    assert parameters_from("--params", tmp_path / "saved.yaml") == parameters_from("--params", tmp_path / "clean.yaml")


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("keep: 010", 10),
        ("seed: 010", 10),
        ("time_limit: 0600", 600),
        ("time_limit: 6:00:00", 21600),
        ("out: 1.10", "1.10"),
        ("out: 2026-13-45", "2026-13-45"),
        ("checks: mine.py", ["mine.py"]),
    ],
)
def test_a_value_is_read_as_it_was_typed(tmp_path, line, value):
    (tmp_path / "given.yaml").write_text(line)
    assert getattr(parameters_from("--params", tmp_path / "given.yaml"), line.partition(":")[0]) == value


def test_flags_override_the_file():
    parameters = parameters_from("--params", "smoke", "--size", "2^32", "--only", "nd.sin", "--only", "nd.cos")
    assert (parameters.size, parameters.only) == (2**32, ["nd.sin", "nd.cos"])


@needs_mxnet
@pytest.mark.parametrize(
    ("arguments", "content", "said"),
    [
        (["--size", "0"], "", "not a positive whole number"),
        (["--size", "1.5"], "", "not a positive whole number"),
        (["--size", "__import__('os').getpid()"], "", "not a positive whole number"),
        (["--size", "2**999"], "", "past the limit of 2^36"),
        (["--memory", "16"], "", "give a unit"),
        (["--timeout", "soon"], "", "timeout"),
        (["--only", "nd.degres"], "", "did you mean nd.degrees?"),
        (["--params", "missing.yaml"], "", "cannot read missing.yaml"),
        (["--resume"], "", "there is no run in"),
        (["--compare", "a", "b"], "", "there is no run 'a'"),
        (["--repro", "nd.sin"], "", "nd.sin/vector"),
        (["--sise", "5"], "", "--sise"),
        (["--only", ""], "", "a pattern is empty"),
        (["--accept"], "", "--accept needs --known-failures"),
        (["--shape", "data=1"], "", "--shape needs --model"),
        (["--model", "net.json", "--shape", "data"], "", "should read NAME=D1,D2"),
        (["--model", "net.json", "--shape", "data=2**30,2**30"], "", "past the limit"),
        (["--model", "net.json", "--shape", "data=4:float7"], "", "the dtype of data is 'float7'"),
        (["--model", "net.json", "--shape", "data=4"], "", "cannot read net.json"),
        (["--checks", "missing.py"], "", "cannot read missing.py"),
        ([], "time_limit: 6:00", "could be hours or minutes"),
        pytest.param([], "only: " + "[" * 500 + "]" * 500, "nested 16 deep", id="nested"),
        pytest.param([], ALIAS_BOMB, "past the limit of 1,000,000 values", id="aliases"),
        ([], "sise: 5", "unknown key 'sise'; did you mean size?"),
        ([], "size: yes", "not a positive whole number"),
        ([], "size: 5\nsize: 6", "line 2: 'size' is given twice"),
        ([], "only: [nd.sin", "line"),
        ([], "only: */backward", "put a value that starts with `*` in quotes"),
        ([], "only:\n\t- nd.sin", "indent with spaces"),
        ([], "```yaml\nseed: 1\n```", "remove the backticks"),
        ([], "- size", "key: value"),
        ([], "large_x: 2**35", "past the limit"),
        ([], "known_failures: nowhere.yaml", "cannot read nowhere.yaml"),
        ([], "out: given.yaml/inside", "cannot write"),
    ],
)
def test_bad_input_exits_2_with_one_line_that_names_the_cause(tmp_path, monkeypatch, capsys, arguments, content, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "given.yaml").write_text(content)
    assert cli.main(["--params", "given.yaml", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line
    assert [path.name for path in tmp_path.iterdir()] == ["given.yaml"]


def test_the_budget_sees_the_tightest_control_group(tmp_path):
    (tmp_path / "outer/inner").mkdir(parents=True)
    for group, limit in {"outer": "1000", "outer/inner": "max"}.items():
        (tmp_path / group / "memory.max").write_text(limit)
        (tmp_path / group / "memory.stat").write_text("anon 300\nfile 600\n")
    (tmp_path / "membership").write_text("0::/outer/inner\n")
    assert cgroup_room(tmp_path, tmp_path / "membership") == [700]


@pytest.mark.parametrize(
    ("count", "shown"),
    [(70_000, "70,000"), (2**30 + 1024, "2^30 + 1,024"), (2**31 - 1, "2^31 - 1"), (2**32 + 2**16, "2^32 + 65,536")],
)
def test_a_size_is_shown_beside_the_nearest_power_and_reads_back(count, shown):
    assert near_power(count) == shown
    assert parse_count(shown) == count
