"""Complete checks against MXNet's own time, against the usual way, and against slices. It needs about 18 GiB."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from largetensor.archive.folders import Archive
from largetensor.catalog import selection
from largetensor.control import machine
from largetensor.control.jobs import Effort, Job
from largetensor.control.process import Worker
from largetensor.control.verifying import verify
from largetensor.model.evidence import Grade
from largetensor.model.results import Result
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE, GIB
from largetensor.report import wording
from largetensor.worker.launch import environment

SET = {
    "add": "NDArray.__add__/vector",
    "exp": "nd.exp/vector",
    "sum": "nd.sum/square",
    # With oneDNN this call takes many minutes past 2^32, and would hide everything else in the sums.
    "transpose": "nd.transpose/square/native",
    "split backward": "np.split/square/backward",
    "take": "nd.take/square",
    "softmax": "nd.softmax/square",
    "one_hot": "nd.one_hot/square",
    "uniform": "nd.random.uniform/vector",
    "LayerNorm": "nd.LayerNorm/square",
}
CHEAP = ("ceil", "fix", "floor", "rint", "round", "trunc", "degrees", "radians", "square", "reciprocal")
COMPARED = 2**28
ROUNDING = ("nd.floor/inline-just-below", "nd.ceil/vector", "nd.floor/vector")


def measure(case_ids: Iterable[str], size: int, worker: Worker) -> list[Result]:
    """In a worker that one case has warmed, as in a run."""
    cases, results = [selection.find(case_id) for case_id in case_ids], {}
    for native in (False, True):
        warming = selection.find(SET["add"] + "/native" * native)
        for case in (warming, *(case for case in cases if case.native == native)):
            results[case.id] = result = verify(Job(case, Scale.of(size), 0), worker)
            print(wording.progress_line(result), file=sys.stderr)
            if result.grade is not Grade.FULL:
                sys.exit(f"{result.id} did not pass in full, so there is nothing to time")
    return [results[case.id] for case in cases]


def usual_way(name: str, cap: int) -> tuple[float, float]:
    call = [sys.executable, "-m", "benchmarks.usual_way", name, str(COMPARED), str(cap)]
    onednn = {"MXNET_ONEDNN_ENABLED": str(int(not selection.find(SET[name]).native))}
    seconds, peak = subprocess.run(
        call, env=environment(machine.cores()) | onednn, capture_output=True, check=True
    ).stdout.split()
    return float(seconds), int(peak) / GIB


def table(headings: list[str], rows: list[tuple], total: str = "sum") -> None:
    """Each row is a name, then pairs of figures; each pair is followed by its ratio."""
    rows = [*rows, (f"**{total}**", *map(sum, list(zip(*rows, strict=True))[1:]))]
    print(f"\n| | {' | '.join(headings)} |\n|---|{'---:|' * len(headings)}")
    for name, *figures in rows:
        pairs = zip(figures[::2], figures[1::2], strict=True)
        cells = [f"{a:.2f} | {b:.2f} | {f'{b / a:.2f}' if a >= 0.01 else '-'}" for a, b in pairs]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def overhead() -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        call = [sys.executable, str(Path(__file__).parent.parent / "run_report.py"), "--only", ",".join(ROUNDING)]
        subprocess.run([*call, "--out", folder], capture_output=True, check=True)
        return time.perf_counter() - started - sum(case.seconds for case in Archive(Path(folder)).newest().read().cases)


def main() -> None:
    worker = Worker(budget := machine.budget(None))
    small = measure(SET.values(), COMPARED, worker)
    tenth = measure(SET.values(), DEFAULT_SIZE // 10, worker)
    full = measure([*SET.values(), *(f"nd.{name}/vector" for name in CHEAP)], DEFAULT_SIZE, worker)
    scale = Scale.of(DEFAULT_SIZE)
    sliced = [
        verify(Job(selection.find(case_id), scale, 0, effort=Effort.SLICES), worker) for case_id in (r.id for r in full)
    ]
    worker.stop()
    against_floor = [(name, r.evidence.op_seconds, r.seconds) for name, r in zip([*SET, *CHEAP], full, strict=True)]
    table(["floor, s", "whole case, s", "ratio"], against_floor[: len(SET)])
    table(["floor, s", "whole case, s", "ratio"], against_floor[len(SET) :])
    growth = [
        (name, a.seconds, b.seconds, a.evidence.op_seconds, b.evidence.op_seconds)
        for name, a, b in zip(SET, tenth, full, strict=False)
    ]
    table(["case at a tenth, s", "at full size, s", "ratio", "floor at a tenth, s", "at full size, s", "ratio"], growth)
    pairs = [(part.seconds, whole.seconds) for part, whole in zip(sliced, full, strict=True) if part.has_verdict]
    table(
        ["on slices, s", "complete, s", "ratio"],
        [(f"{len(pairs)} of the {len(full)} cases above", *map(sum, zip(*pairs, strict=True)))],
    )
    usual = [usual_way(name, budget) for name in SET]
    compared = [
        (name, r.seconds, u[0], r.evidence.peak_gib, u[1]) for name, r, u in zip(SET, small, usual, strict=True)
    ]
    table(["ours, s", "usual, s", "ratio", "ours, GiB", "usual, GiB", "ratio"], compared)
    print(f"\nStarting up, rendering and archiving one family: {overhead():.1f} s")
