"""The scripts that --repro prints, run as a maintainer would run them."""

import subprocess
import sys

import pytest
from conftest import run_report

from largetensor.cases import calls
from largetensor.catalog import selection
from largetensor.model.scale import Scale
from largetensor.worker.reproduction import script
from largetensor.worker.requests import HowToRun

RUN_EACH = """
import sys
for path in sys.argv[1:]:
    print(path, flush=True)
    exec(compile(open(path).read(), path, "exec"), {})
"""


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.parametrize(("size", "code"), [((), 1), (("--size", "1e6"), 0)])
def test_a_known_failure_fails_at_its_size_and_passes_small(tmp_path, size, code):
    printed = run_report("--repro", "np.split/int8/vector", *size).stdout
    assert "largetensor" not in printed
    (tmp_path / "bug.py").write_text(printed)
    done = python(tmp_path / "bug.py")
    assert done.returncode == code
    assert ("could not construct a memory descriptor" in done.stderr) == bool(code)


def test_the_script_of_every_kind_of_case_passes_small(tmp_path, monkeypatch):
    monkeypatch.setenv(
        "ONEDNN_MAX_CPU_ISA", "AVX2"
    )  # the scripts are on trial, so every machine takes the same kernels
    cases = [
        case for case in selection.everything().values() if not (case.native or calls.may_meet(case, Scale.of(20000)))
    ]
    retyped = selection.select(["nd.relu/vector/*16", "nd.tile/square/bool", "nd.flip/square/bfloat16"])
    cases = [case for case in cases if not (case.layout and case.record.is_retyped)]
    kinds = {(case.op, case.layout and case.record.mode, case.direction): case for case in reversed(cases)}
    for number, case in enumerate([*kinds.values(), *retyped]):
        (tmp_path / f"{number}.py").write_text(
            script(case, HowToRun(Scale.of(20000), case.dtypes[0], 0, 0), mapped=number % 2)
        )
    done = python("-c", RUN_EACH, *sorted(tmp_path.iterdir()))
    with open(done.stdout.splitlines()[-1]) as last:
        assert done.returncode == 0, last.readline() + done.stderr


def test_a_script_sees_a_mask_that_stops_short_of_the_end(tmp_path):
    case = selection.find("nd.SequenceMask/lengths/long-last-across")
    text = script(case, HowToRun(Scale.of(20000), "float32", 0, 0))
    unmasked = "view(out)[-1, -20:-4] = view(x)[-1, -20:-4]\ngot = view(out)"
    (tmp_path / "bug.py").write_text(text.replace("got = view(out)", unmasked))
    assert "Not equal to tolerance" in python(tmp_path / "bug.py").stderr
