"""--status, from an archive and from the shipped reference."""

from samples import failed, passed, results_of, stored

from largetensor import cli
from largetensor.archive.known import KnownFailures
from largetensor.archive.map import Map
from largetensor.cases.fingerprints import Fingerprints
from largetensor.catalog import selection
from largetensor.control.status import of_run
from largetensor.model.evidence import Listing
from largetensor.model.results import Fingerprint


def status(capsys, pattern):
    assert cli.main(["--status", pattern]) == 0
    return capsys.readouterr().out.splitlines()


def test_with_no_archive_the_reference_answers_in_a_line_for_each_operator(here, capsys):
    heading, *lines = status(capsys, "n*.take")
    assert "from the reference run" in heading
    assert [line.split()[:2] for line in lines] == [["nd.take", "broken"], ["np.take", "broken"]]
    assert not list(here.iterdir())


def test_evidence_counts_only_for_the_check_that_gave_it(here, capsys):
    current = Fingerprints().of(selection.find("nd.sin/vector"))
    checks = {"nd.sin/vector": current, "nd.cos/vector": "of another day"}
    cases = [passed(name).but(fingerprint=Fingerprint(library="", check=check)) for name, check in checks.items()]
    stored(here / "reports", results_of(cases))
    assert "Right in 1 case (checked in full)" in status(capsys, "nd.sin")[1]
    assert status(capsys, "nd.cos")[1].split()[1] == "unknown"


def test_an_operator_with_passes_is_broken_while_one_of_its_cases_is_listed(here, capsys):
    case = selection.find("gluon.nn.Dense/square")
    stored(
        here / "reports",
        results_of([passed(case.id).but(fingerprint=Fingerprint(library="", check=Fingerprints().of(case)))]),
    )
    (line,) = status(capsys, "gluon.nn.Dense")[1:]
    assert line.split()[1] == "broken" and "Right in 1 " in line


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
