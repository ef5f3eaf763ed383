"""The smoke profile never falls back to a smaller dtype, so those controls are run here."""

from largetensor.cases import calls
from largetensor.catalog import catalogue
from largetensor.control import schedule
from largetensor.control.jobs import Job
from largetensor.control.planning import Planner
from largetensor.model.scale import TINY, Scale

WITHOUT_INT8 = {"NDArray.__getitem__", "gluon.nn.Embedding", "nd.Embedding", "nd.gather_nd", "nd.take", "np.take"}
WITHOUT_INT8 |= {"np.where", "npi.advanced_indexing_multiple"}


def test_the_control_of_every_fallback_passes_or_is_not_supported(worker):
    cases = [case for case in catalogue() if case.dtypes[1:] and not case.record.origin]
    cases = [case for case in cases if not calls.may_meet(case, Scale.of(TINY), case.dtypes[1])]
    endings = {
        case.id: Planner(Job(case, Scale.of(TINY), 0), worker).control(case.dtypes[1])[1].ending
        for case in schedule.in_sharing_order(cases)
    }
    assert len(endings) > 1000
    refused = {case_id.partition("/")[0] for case_id, ending in endings.items() if ending == "unsupported"}
    assert set(endings.values()) <= {"passed", "unsupported"}
    assert refused == WITHOUT_INT8
