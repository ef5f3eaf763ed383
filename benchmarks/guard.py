"""What the guard adds to loops of small calls, in CPU time, and how long `--status` takes."""

from __future__ import annotations

import gc
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from largetensor.model import libraries
from largetensor.model.shipped_files import ROOT

_ROUNDS = 31


def _loops() -> dict[str, Callable[[], Any]]:
    from mxnet import autograd, gluon, nd, np, npx

    npx.set_np()
    old, new, table = nd.ones((16, 16)), np.ones((16, 16)), np.ones((4096, 16))

    def of_nd() -> None:
        for start in range(100):
            y = nd.relu(nd.dot(old, old) + 1)
            nd.concat(nd.exp(-y), y[start % 8 : start % 8 + 8], dim=0).sum()

    def of_np() -> None:
        for start in range(100):
            y = np.maximum(table[start : start + 16] @ new + 1, 0)
            np.concatenate([np.exp(-y), y]).mean()

    def training(is_hybridized: bool) -> Callable[[], None]:
        net = gluon.nn.HybridSequential()
        net.add(gluon.nn.Dense(16, "relu"), gluon.nn.LayerNorm(), gluon.nn.Dense(16))
        net.initialize()
        net.hybridize(is_hybridized)
        trainer, loss_of = gluon.Trainer(net.collect_params(), "sgd"), gluon.loss.L2Loss()

        def loop() -> None:
            for start in range(20):
                with autograd.record():
                    loss = loss_of(net(table[start : start + 16]), new)
                loss.backward()
                trainer.step(16)

        return loop

    return {
        "Small calls of nd": of_nd,
        "Small calls of np": of_np,
        "A small training loop": training(False),
        "The same, hybridized": training(True),
        "Only np.sum, which has a rule": lambda: [np.sum(new) for _ in range(500)],
        "Only x[i], which runs no operator": lambda: [table[row] for row in range(2000)],
    }


def _measure() -> None:
    """In a process of its own. Rounds with and without the hooks take turns, so that the machine's load cancels."""
    from mxnet import nd

    from largetensor.libraries.mxnet.guard.large import LargeCalls
    from largetensor.libraries.mxnet.guard.watching import Watcher

    def seconds(loop: Callable[[], Any], hooks: int) -> float:
        with ExitStack() as stack:
            if hooks:
                watcher = stack.enter_context(Watcher(print))
            if hooks == 2:
                LargeCalls(watcher, print)
            loop()  # the first call at each shape asks the rules
            nd.waitall()
            gc.collect()  # the last round's hooks
            started = time.process_time()
            loop()
            nd.waitall()
            return time.process_time() - started

    loops = _loops()
    gc.freeze()
    for name, loop in loops.items():
        rounds = [{hooks: seconds(loop, hooks) for hooks in random.sample(range(3), 3)} for _ in range(_ROUNDS)]
        print(
            json.dumps([name, *(statistics.median(each[hooks] / each[0] - 1 for each in rounds) for hooks in (1, 2))])
        )


def _measure_in_torch() -> None:
    import torch

    from largetensor import guard

    x, net = torch.ones(16, 16), torch.nn.Sequential(torch.nn.Linear(16, 16), torch.nn.ReLU(), torch.nn.Linear(16, 16))
    optimizer = torch.optim.SGD(net.parameters(), lr=0.01)

    def train() -> None:
        for _ in range(20):
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(net(x), x).backward()
            optimizer.step()

    def seconds(loop: Callable[[], Any], is_guarded: bool) -> float:
        with guard() if is_guarded else ExitStack():
            loop()
            started = time.process_time()
            loop()
            return time.process_time() - started

    loops = {"PyTorch: small calls": lambda: [(x @ x + x).relu().sum() for _ in range(200)], "PyTorch: training": train}
    for name, loop in loops.items():
        more = statistics.median(seconds(loop, True) / seconds(loop, False) - 1 for _ in range(_ROUNDS))
        print(f"{name:<36} {more:>8.1%}")


def _status(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, str(ROOT / "run_report.py"), "--out", empty, "--status", *arguments]
        usages = [os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0) for _ in range(5)]
    assert not any(status for _, status, _ in usages)
    return statistics.median(usage.ru_utime + usage.ru_stime for _, _, usage in usages)


def main() -> None:
    # OpenMP's threads would count the time that they spend spinning, and so hide the guard's.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", __name__]
    lines = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, check=True).stdout
    print(f"\n{'More CPU time':<36} {'guard()':>8} {'--guard':>8}")
    for name, guarded, listed in map(json.loads, lines.splitlines()):
        print(f"{name:<36} {guarded:>8.1%} {listed:>8.1%}")
    if libraries.named("torch").is_installed:
        subprocess.run([*command, "torch"], cwd=ROOT, env=environment, check=True)
    print(f"--status np.split: {_status('np.split'):.2f} s of CPU time; of every operator: {_status():.2f} s")


if __name__ == "__main__":
    _measure_in_torch() if sys.argv[1:] else _measure()
