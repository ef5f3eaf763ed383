"""Made-up results, for testing how results are shown."""

from datetime import datetime, timedelta, timezone

from largetensor.archive.run_folder import RunFolder
from largetensor.model.attempts import Attempt, Failure
from largetensor.model.parameters import Parameters
from largetensor.model.results import Result
from largetensor.model.runs import Header, Results

SIZE = 2**32 + 2**16
MARKUP = '<img src="planted.png"><script>x</script> ]]> `` *a* [b](c) & {{ 7 * 7 }} | $\\frac$'


def attempt(ending="passed", role="check", **changes):
    fields = {"dtype": "float32", "elements": SIZE, "checked": "complete", "peak_gib": 8, "op_seconds": 2}
    return Attempt(role=role, ending=ending, **fields | changes)


def result(case_id, *attempts, **fields):
    named = {"id": case_id, "op": case_id.split("/")[0], "family": "rounding", "layout": "vector"}
    asked = {"dtype": "float32", "elements": SIZE}
    return Result(**named | {"direction": "forward", "asked": asked} | fields, attempts=list(attempts))


def passed(case_id, listing=None, **changes):
    return result(case_id, attempt(**changes), listing=listing)


def failed(case_id, message="wrong", listing=None, kind="error", failure=None, **changes):
    failure = Failure(kind=kind, message=message, **failure or {})
    return result(case_id, attempt("failed", failure=failure, **changes), listing=listing)


def suspect(case_id, *later, kind="crash", new=False, **changes):
    failure = Failure(kind=kind, message="it went wrong")
    symptom = attempt("inconclusive", **{"checked": "slices", "symptom": True, "failure": failure} | changes)
    return result(case_id, symptom, *later, obstacle={"kind": "time", "text": "no time"}, newly_suspect=new)


def unrun(case_id):
    return result(case_id, obstacle={"kind": "memory", "text": "no room"})


def header(version="2.0.0b1", day=0, parameters=None, **fields):
    started, given = datetime(2020, 1, 1, tzinfo=timezone.utc) + timedelta(day), Parameters(**parameters or {}).stored()
    usual = {"id": f"{started:%Y%m%d-%H%M%S}", "started": started, "finished": started, "mxnet": {"version": version}}
    return Header(**usual | fields, parameters=given)


def results_of(cases, day=0, version="2.0.0b1", library="", **parameters):
    return Results(
        run=header(version, day, parameters, planned=[case.id for case in cases], library=library), cases=cases
    )


def stored(archive, results):
    """As a run in the archive's folder."""
    (folder := RunFolder(archive / results.run.id)).path.mkdir(parents=True)
    folder.write(results)
    return folder
