"""Confirming a failure in plain MXNet, and listing it."""

import subprocess
import sys
from contextlib import closing

from conftest import ROOT, run_case
from samples import failed, results_of, stored

from largetensor.archive.known import KnownFailures
from largetensor.control.confirming import NO_ROOM, Plain, confirm
from largetensor.model.attempts import Kind
from largetensor.model.parameters import Parameters
from largetensor.model.sizes import DEFAULT_SIZE, GIB


def test_only_what_plain_mxnet_shows_too_is_listed(worker, tmp_path):
    real = [run_case(worker, "nd.repeat/count/vector", DEFAULT_SIZE), run_case(worker, "np.repeat/square/backward")]
    imagined = failed("nd.sin/vector", elements=2**20 + 2**16)
    run = stored(tmp_path, results_of([*real, imagined], size=DEFAULT_SIZE))
    call = [
        sys.executable,
        "-m",
        "largetensor.control.confirming",
        run.path,
        "--known-failures",
        tmp_path / "known.yaml",
        *("nd.repeat", "np.repeat", "nd.sin"),
    ]
    done = subprocess.run(call, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1 and "NOT CONFIRMED nd.sin/vector: its script ends: quietly at " in done.stdout
    known = KnownFailures.read(tmp_path / "known.yaml")
    assert [known.marked(case, run.read().run).known for case in (*real, imagined)] == [True, True, False]
    assert all(entry.reproduced for entry in known.failures)


def test_an_imprecise_sum_is_confirmed_at_the_size_to_which_it_had_grown(worker):
    asked = Parameters(size=DEFAULT_SIZE)
    result = run_case(worker, "np.cumsum/ordinary/vector", DEFAULT_SIZE)
    assert result.failure.kind is Kind.IMPRECISE
    sound = result.but(id="nd.sum/ordinary/tall", op="nd.sum")
    with closing(Plain(2 * GIB)) as plain:
        how, size = confirm(result, asked, worker, plain)
        assert how.startswith("imprecise: ") and size == result.evidence.elements < 2**27
        assert confirm(sound, Parameters(size=2**22), worker, plain)[1] is None


def test_a_sum_whose_script_does_not_fit_is_confirmed_at_a_smaller_size(worker):
    asked = Parameters(size=2**27 + 2**16)

    class Cramped(Plain):
        def run(self, script, native):
            return (NO_ROOM, "") if str(asked.scale.size) in script else super().run(script, native)

    result = run_case(worker, "np.cumsum/ordinary/vector", DEFAULT_SIZE)
    seen_only_at_full_size = result.but(attempts=[result.evidence.but(elements=asked.scale.size)])
    with closing(Cramped(2 * GIB)) as plain:
        how, size = confirm(seen_only_at_full_size, asked, worker, plain)
    assert how.startswith("imprecise: ") and size < asked.scale.size
