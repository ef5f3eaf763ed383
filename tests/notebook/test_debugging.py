"""Looking into one case through the worker."""

from conftest import MEDIUM, planted_case

from largetensor.catalog import selection
from largetensor.control.jobs import Job
from largetensor.model.scale import Scale
from largetensor.notebook import debugging


def inspected(worker, case, seed=0):
    return debugging.inspect(Job(case, Scale.of(MEDIUM), seed), worker).seen


def test_the_same_seed_gives_the_same_draws_in_a_fresh_process(worker):
    uniform = selection.find("nd.random.uniform/vector")
    first = inspected(worker, uniform, seed=7).elements
    worker.retire()
    assert inspected(worker, uniform, seed=7).elements == first
    assert inspected(worker, uniform, seed=8).elements != first


def test_the_first_wrong_element_is_shown_among_its_neighbours(worker):
    seen = inspected(worker, planted_case("planted.put({call}, 12_345_678, 0.25)"))
    nearby = {element.index: element.wrong for element in seen.elements if element.place == "first wrong"}
    assert nearby == {index: index == 12_345_678 for index in range(12_345_675, 12_345_681)}


def test_bisect_finds_a_threshold_that_is_no_power_of_two(worker):
    found = debugging.bisect(Job(planted_case("planted.put({call}, 300_000, 0.25)"), Scale.of(2**20), 0), worker)
    assert 300_000 < found.smallest < 300_400


def test_a_crash_is_shown_and_not_raised(worker):
    assert inspected(worker, planted_case(f"planted.segfault({{call}}, {2**24})")).failure.kind == "crash"


def test_an_element_near_two_places_is_shown_once(worker):
    assert [element.index for element in inspected(worker, selection.find("nd.sum/vector")).elements] == [0]
