"""Faults that are planted from one night to the next, and must not leave the next one green."""

from conftest import MEDIUM

from largetensor import cli
from largetensor.archive.folders import Archive
from largetensor.control.sitting import Sitting
from largetensor.model.parameters import Parameters


def night(only="nd.radians/vector", **parameters):
    sitting = Sitting(Parameters(**{"only": only, "size": MEDIUM} | parameters))
    for stage in sitting.stages():
        list(sitting.run(stage.cases, stage.effort))
    return sitting.finish()


def planted(fault):
    return f"import planted\nreal = mxnet.nd.radians\nmxnet.nd.radians = lambda x: planted.{fault}"


def test_a_sweep_on_an_empty_archive_sees_a_fault_that_looks_like_a_kernel_which_slices_cannot_judge(here, build):
    build(planted("put(real(x), 0, 9) if x.size > 2**24 else real(x)"))
    results = night(slices="only")
    assert results.verdict.new_failures == ("nd.radians/vector",) and results.cases[0].sliced.failure.index == 0


def test_a_hang_that_is_cut_off_is_a_suspect_and_takes_the_last_nights_pass_away(here, build):
    assert night().verdict
    build(planted("hang(real(x), 2**24)"))
    verdict = night(time_limit=20).verdict
    assert (verdict.exit_code, verdict.new_suspects) == (1, ("nd.radians/vector",))
    (evidence,) = Archive(here / "reports").survey()[0].sheets[0].cases.values()
    assert (evidence.suspect, evidence.grade, evidence.kind) == (True, "unknown", "timeout")
    assert night(timeout=1).verdict.new_failures == ("nd.radians/vector",)


def test_a_reference_that_never_ends_is_not_taken_for_a_hang_of_the_library(here):
    (here / "mine.py").write_text(
        "import time, numpy, largetensor\n"
        "def slow(x, axis):\n"
        "    time.sleep(1000 if x.size > 2**24 else 0)\n"
        "    return numpy.flip(x, axis)\n"
        "OPERATORS = [largetensor.along_axis('nd.flip', slow)]\n"
    )
    own = {"only": "nd.flip/vector/own", "checks": ["mine.py"]}
    (cut_off,) = night(time_limit=20, **own).cases
    assert (cut_off.grade, cut_off.suspect, cut_off.was_late) == ("unknown", False, True)
    (given_up,) = night(timeout=1, **own).cases
    assert given_up.failure.ours and "the call was never made" in given_up.failure.message


def test_an_operator_that_is_gone_is_a_new_failure_which_accept_takes(here, build):
    assert night(size=20000).verdict
    build("del mxnet.nd.radians")
    assert night(size=20000).verdict.new_failures == ("nd.radians/vector",)
    assert cli.main(["--accept", "--known-failures", "mine.yaml"]) == 0
    assert night(size=20000, known_failures="mine.yaml").cases[0].known


def test_another_seed_does_not_erase_a_failure(here, build):
    seeing = "seeds = []\nseed = mxnet.random.seed\nmxnet.random.seed = lambda n: (seeds.append(n), seed(n))\n"
    build(seeing + planted("put(real(x), 10000, 9) if seeds[-1] == 1 else real(x)"))
    assert not night(size=20000, seed=1).verdict
    (again,) = night(size=20000, seed=2).cases
    assert (again.is_new_failure, again.seed) == (True, 1)
