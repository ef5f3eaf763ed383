"""Sharing the cases out among processes."""

from __future__ import annotations

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from largetensor.cases.inline import AnyCase
from largetensor.cases.records import Case
from largetensor.control import machine
from largetensor.model import libraries
from largetensor.worker import launch
from mutation.fates import Planted

#: A case's id, and a dtype.
Subject = tuple[str, str]


def _in_one_process(subjects: list[Subject], native: bool, seed: int) -> dict[Subject, list[Planted]]:
    """A subject that ends the process has no mutants, and a fresh process goes on with the rest."""
    done: dict[Subject, list[Planted]] = {}
    environment = launch.environment(threads=1)
    while left := subjects[len(done) :]:
        with tempfile.NamedTemporaryFile() as answers:
            call = [sys.executable, "-m", "mutation.serving", answers.name]
            ended = subprocess.run(
                call,
                input=pickle.dumps((libraries.current().name, native, left, seed)),
                env=environment,
                capture_output=True,
                cwd=Path(__file__).parent.parent,
            )
            while answers.peek(1):
                done[subjects[len(done)]] = pickle.load(answers)
        if ended.returncode == 1:
            raise RuntimeError(f"{subjects[len(done)]}: {ended.stderr.decode(errors='replace')[-2000:]}")
        if ended.returncode:
            done[subjects[len(done)]] = []
    return done


def run(selected: Sequence[AnyCase], seed: int) -> tuple[list[Planted], list[Subject]]:
    """What was planted, and the subjects that fail with nothing planted in them."""
    cases, cores = [case for case in selected if isinstance(case, Case)], machine.cores()
    parts = []
    for native in (False, True):
        subjects = [(case.id, dtype) for case in cases if case.native == native for dtype in case.dtypes]
        parts += [(subjects[start::cores], native, seed) for start in range(cores)]
    with ThreadPoolExecutor(cores) as pool:
        done = {
            subject: planted
            for part in pool.map(lambda part: _in_one_process(*part), parts)
            for subject, planted in part.items()
        }
    return [each for planted in done.values() for each in planted], [subject for subject in done if not done[subject]]
