"""A gate for a pull request: operators in, verdict out."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from typing import Any

from largetensor.cases.records import Record
from largetensor.model.errors import BadParameters
from largetensor.model.results import MODEL_FAMILY
from largetensor.model.runs import Verdict
from largetensor.notebook.run import Run


def verify(*operators: str | Record, **parameters: Any) -> Verdict:
    """Run every case of these operators, and write the report. `parameters` are the keys of a params file.

    The verdict is true if nothing new is wrong, and each of the operators has a case that was judged.
    """
    given = [each for item in operators for each in (item if isinstance(item, list | tuple) else [item])]
    if not given or "only" in parameters:
        raise BadParameters('name the operators as arguments, as in verify("nd.take", "np.split")')
    names = [each for each in given if not isinstance(each, Record)]
    with closing(Run(only=names or [MODEL_FAMILY], **parameters)) as run:  # that family selects nothing
        run.run_all()
        for record in (each for each in given if isinstance(each, Record)):
            run.verify(record)
        verdict = run.finish()
    asked = {result.op for result in run.results if not result.is_refused}
    unjudged = sorted(asked - {result.op for result in run.results if result.has_verdict})
    return replace(verdict, halted=f"no case of {', '.join(unjudged)} could run") if verdict and unjudged else verdict
