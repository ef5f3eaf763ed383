"""Made-up results, for testing how results are shown."""

from datetime import datetime, timezone

from largetensor.parameters import Parameters
from largetensor.results import Failure, Header, Result, Results

MARKUP = '<img src="planted.png"><script>x</script> ]]> `` *a* [b](c) & {{ 7 * 7 }} | $\\frac$'


def passed(case_id, **changes):
    fields = {"id": case_id, "op": case_id.split("/")[0], "family": "rounding", "dtype": "float32", "layout": "vector"}
    fields |= {"direction": "forward", "elements": 2**32 + 2**16, "status": "pass", "checked": "complete"}
    return Result(**fields | {"control": "pass", "peak_gib": 8, "op_seconds": 2} | changes)


def failed(case_id, message="wrong", **changes):
    return passed(case_id, status="fail", failure=Failure(kind="error", message=message), **changes)


def unrun(case_id):
    return passed(case_id, status="not_run", reason="no room", checked=None, control=None)


def results_of(cases, **parameters):
    now, given = datetime.now(timezone.utc), Parameters(**parameters).stored()
    header = Header(id="sample", started=now, finished=now, parameters=given, planned=[case.id for case in cases])
    return Results(run=header, cases=cases)
