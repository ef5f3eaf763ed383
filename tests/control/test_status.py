"""--status, from an archive and from the shipped reference."""

import re
import subprocess
import sys

import pytest
from samples import attempt, failed, passed, results_of, stored, suspect

from largetensor import cli
from largetensor.archive.known import KnownFailures
from largetensor.archive.map import Map
from largetensor.cases.fingerprints import Fingerprints
from largetensor.catalog import selection
from largetensor.control import index, indexing
from largetensor.control.status import of_run
from largetensor.model.evidence import Listing
from largetensor.model.results import Fingerprint, own_answer
from largetensor.model.scale import Scale
from largetensor.model.sizes import DEFAULT_SIZE


@pytest.fixture
def status(here, capsys):
    """Gives what `--status` prints under its heading."""

    def ask(*arguments):
        assert cli.main(["--status", *arguments]) == 0
        return capsys.readouterr().out.partition("\n")[2]

    return ask


def flowing(text):
    return " ".join(text.split())


def grade(text):
    return text.splitlines()[0].partition("  ")[2]


def archived(here, *results, **options):
    """With the fingerprints of today's checks."""
    prints = (Fingerprint(library="", check=Fingerprints().of(selection.find(each.id))) for each in results)
    cases = [each.but(fingerprint=fingerprint) for each, fingerprint in zip(results, prints, strict=True)]
    stored(here / "reports", results_of(cases, **options))


def test_the_index_is_current():
    made, again = index.stored(), "make it again: python -m largetensor.control.indexing"
    cases, scale = selection.everything(), Scale.of(DEFAULT_SIZE)
    assert made and list(made.entries) == list(cases), again
    assert made.kernels == indexing.outlined(cases).kernels, again
    for entry in indexing.entries_at(list(cases.values())[::97], scale):
        assert made.entries[entry.id] == indexing.stored_entry(cases[entry.id], entry, scale), again


def test_an_answer_loads_neither_the_catalogue_nor_numpy(here):
    code = "import sys, largetensor.cli as cli; cli.main(['--status', 'np.split']); sys.exit('numpy' in sys.modules)"
    answered = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert answered.returncode == 0 and "from the reference run" in answered.stdout, "is the index current?"
    assert not list(here.iterdir())


def test_an_answer_has_three_wrapped_parts(status):
    answer = status("np.split")
    parts = re.split(r"\n  (?:Fails when|Do instead|Seen to be right.*)\n", answer)
    head, when, instead, right = map(flowing, parts)
    assert head.startswith("np.split broken") and max(map(len, answer.splitlines())) <= 100
    assert "a part starts 2^31 bytes or more into the input" in when and "2^31 elements:" not in when
    assert "Slice the parts out" in instead and "Forward, past 2^32 elements: " in right


@pytest.mark.parametrize(
    "names",
    [
        ("nd.Embedding", "Embedding", "npx.embedding", "mx.gluon.nn.Embedding", "mxnet.sym.Embedding"),
        ("nd.FullyConnected", "nn.Dense", "Dense", "npx.fully_connected"),
        ("nd.Convolution", "Conv3D"),
        ("nd.take", "NDArray.take", "mx.np.take", "mxnet.numpy.ndarray.take"),
    ],
)
def test_every_spelling_gets_the_same_answer(status, names):
    (answer,) = {status(name) for name in names}
    assert answer.startswith(f"{names[0]}  broken")


def test_a_short_name_stands_for_all_that_have_it_and_no_more(status, capsys):
    assert "nd.adam_update  " in status("adam") and "adamw" not in status("adam")
    assert "NDArray.asnumpy  " in status("asnumpy") and "np.ndarray.asnumpy  " in status("asnumpy")
    assert "random" not in status("np.power").partition("Fails when")[0]
    assert cli.main(["--status", "nd.tkae"]) == 2 and "did you mean nd.take?" in capsys.readouterr().err


def test_with_no_pattern_each_operator_has_a_line(status):
    lines = {line.split()[0]: line for line in status().splitlines()}
    assert lines.keys() == {case.op for case in selection.everything().values()}
    assert lines["nd.topk"].split()[1:3] == ["broken", "topk-count"]


def test_a_case_gives_its_call_and_only_the_rules_that_it_meets(status):
    answer = status("np.split/tall")
    assert "# x: float32 (100000000, 50)" in answer and "out = np.split(x, " in answer
    assert "[split-offset]" in answer and "[split-end]" not in answer


def test_evidence_counts_only_for_the_check_that_gave_it(here, status):
    checks = {"nd.sin/vector": Fingerprints().of(selection.find("nd.sin/vector")), "nd.cos/vector": "of another day"}
    cases = [passed(name).but(fingerprint=Fingerprint(library="", check=check)) for name, check in checks.items()]
    stored(here / "reports", results_of(cases))
    assert "Forward, past 2^32 elements: every element in float32. Backward: nothing." in flowing(status("nd.sin"))
    assert grade(answer := status("nd.cos")) == "unknown"
    assert "Nothing. " in flowing(answer) and "In the reference run" in answer


def test_it_says_how_far_a_pass_got_and_what_it_was_held_to(here, status):
    smaller = passed("np.random.uniform/vector", checked="statistical", elements=2**31 + 2**16, reduced=True)
    sliced = passed("nd.sin/vector", checked="slices", share=0.0002).but(reference=own_answer())
    archived(here, smaller, sliced)
    assert "past 2^31 elements: every draw in float32. Nothing past 2^32." in flowing(status("np.random.uniform"))
    answer = flowing(status("nd.sin"))
    assert "slices (0.02% of the output) in float32" in answer and "was held to MXNet's own answer" in answer


def test_a_suspect_is_named(here, status):
    archived(here, suspect("nd.radians/vector"), passed("nd.radians/vector/float16", dtype="float16"))
    assert re.search(r"Suspect.* nd.radians/vector: it went wrong \(on slices", flowing(status("nd.radians")))
    assert re.search(r"^nd.radians .* 1 suspect$", status(), re.MULTILINE)


def test_a_case_that_a_rule_predicts_is_broken_until_all_of_it_has_passed(here, status):
    archived(here, passed("np.split/tall", checked="slices"), passed("gluon.nn.Dense/square"))
    assert grade(status("np.split/tall")) == grade(status("gluon.nn.Dense")) == "broken"
    assert "every element in float32" in status("gluon.nn.Dense")


def test_on_another_version_the_rules_predict_nothing(here, status):
    archived(here, passed("np.split/tall"), version="2.1.0")
    answer = status("np.split")
    assert grade(answer) == "checked in full" and "The rules are those of MXNet 2.0.0b1" in answer


def test_a_failure_in_a_small_run_is_of_any_size_only_if_its_control_failed(here, status):
    control, size = attempt(role="control", elements=8320), 2**18 + 128
    planted = failed("nd.degrees/vector", "off by one", kind="wrong_value", elements=size)
    archived(here, planted.but(attempts=[control, *planted.attempts]), size=size)
    answer = flowing(status("nd.degrees/vector"))
    assert f"wrong values, silently, at {size:,} elements in float32" in answer and "any size" not in answer
    assert f"float32 ({size},)" in answer and "no rule says when" in answer


def test_a_listed_inline_check_that_passed_at_a_smaller_size_is_broken_on_the_map_too():
    case = selection.find("nd.Embedding/inline-sparse-gradient")
    smaller = passed(case.id, Listing.UNTESTED, checked="asserts", elements=2**31 + 2**16, reduced=True)
    results = results_of([smaller.but(fingerprint=Fingerprint(library="", check=Fingerprints().of(case)))])
    (trust,) = of_run({case.id: case}, results, Map(), KnownFailures.shipped())
    assert trust.grade == results.cases[0].grade == "broken"


def test_a_crash_that_belongs_to_a_processor_has_that_cause():
    case = selection.find("nd.dot/large-output/tall")
    results = results_of([failed(case.id, kind="crash", listing=Listing.KNOWN)])
    [trust] = of_run({case.id: case}, results, Map(), KnownFailures.shipped())
    assert "OpenBLAS" in trust.fault.why
