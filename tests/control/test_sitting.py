"""A sitting of a run, and what the next one takes over."""

from largetensor.catalog import selection
from largetensor.control.sitting import Sitting
from largetensor.model.parameters import Parameters


def test_a_call_too_slow_for_its_share_of_the_time_runs_smaller_and_is_taken_up_again(tmp_path):
    case = selection.find("nd.size_array/square")
    first = Sitting(Parameters(only=[case.id], out=str(tmp_path)))
    (hurried,) = first.run([case], patience=0)
    first.finish()
    assert (hurried.status, hurried.evidence.reduced, hurried.hurried) == ("pass", True, True)
    assert 2**31 < hurried.evidence.elements < 2**32

    later = Sitting(Parameters(only=[case.id], out=str(tmp_path), resume=first.ledger.folder.path.name, time_limit=600))
    assert case.id not in later.settled
    list(later.run([case], reserve=600))
    assert later.ledger.results[case.id] == hurried, "running out of time must not cost the verdict"
    (whole,) = later.run([case], patience=0)
    later.finish()
    assert whole.evidence.elements > 2**32 and not whole.hurried
