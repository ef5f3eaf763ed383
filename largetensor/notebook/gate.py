"""A gate for a pull request: operators or a model in, verdict out."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace
from typing import Any

from largetensor.cases.records import Record
from largetensor.model import libraries
from largetensor.model.errors import BadParameters, validated
from largetensor.model.parameters import Parameters
from largetensor.model.results import MODEL_FAMILY
from largetensor.model.runs import Verdict
from largetensor.notebook.run import Run


def _of_a_model(model: Any, keywords: dict[str, Any]) -> Verdict:
    parameters = {key: value for key, value in keywords.items() if key in Parameters.model_fields}
    shapes = {key: value for key, value in keywords.items() if key not in (*parameters, "shapes")}
    with closing(Run(only=[MODEL_FAMILY], **parameters)) as run:
        run.verify(model, shapes | keywords.get("shapes", {}))
        return run.finish()


def verify(*operators: Any, **parameters: Any) -> Verdict:
    """Run every case of these operators, and write the report. `parameters` are the keys of a params file.

    The verdict is true if nothing new is wrong, and each of the operators has a case that was judged.

    In place of operators it takes one model, with the shape of each input: `verify(block, data=(2**25, 128))`. A shape
    whose name is no keyword, or is a parameter's, goes in the dict `shapes`. The verdict is true if the model is safe.
    """
    given = [each for item in operators for each in (item if isinstance(item, list | tuple) else [item])]
    if not given or "only" in parameters:
        raise BadParameters('name the operators as arguments, as in verify("nd.take", "np.split")')
    library = libraries.named(validated(Parameters, {"library": parameters.get("library")}).library)
    if any(map(library.part("models").is_a_model, given)):
        if given[1:]:
            raise BadParameters("verify takes one model at a time, and no operators beside it")
        return _of_a_model(given[0], parameters)
    names = [each for each in given if not isinstance(each, Record)]
    with closing(Run(only=names or [MODEL_FAMILY], **parameters)) as run:  # that family selects nothing
        of_the_names = run.run_all()
        gaps = [run.verify(each).halted for each in given if isinstance(each, Record)]
        verdict = run.finish()
    gaps += [of_the_names.halted] if names else []
    return replace(verdict, halted=next(filter(None, gaps), None)) if verdict else verdict
