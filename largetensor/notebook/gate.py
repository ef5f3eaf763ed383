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
        of_the_names = run.run_all()
        gaps = [run.verify(each).halted for each in given if isinstance(each, Record)]
        verdict = run.finish()
    gaps += [of_the_names.halted] if names else []
    return replace(verdict, halted=next(filter(None, gaps), None)) if verdict else verdict
