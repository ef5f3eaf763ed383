"""report.html and the archive's index.html: each one file, with no script and nothing to fetch."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from largetensor.archive.map import Map
from largetensor.model import trust
from largetensor.model.evidence import Grade
from largetensor.model.results import MODEL_FAMILY, OWN_FAMILY, Result
from largetensor.model.runs import Results
from largetensor.model.sizes import LIMITS
from largetensor.model.trust import CaseTrust
from largetensor.report import answers, changes, charts, essay, fragments

#: By this an index that any release wrote is told from a file of the user's.
INDEX_TITLE = "<title>Large-tensor runs</title>"
#: So many new failures get a card each. The others have their rows, under their operators.
_CARDS = 50


@dataclass(frozen=True)
class Links:
    """What lies beside a report in its archive."""

    index: str | None = None
    reports: frozenset[str] = frozenset()


def operator_counts(cases: Sequence[Result]) -> dict[str, int]:
    judged = [case for case in cases if case.judges_size]
    return {
        "all": len({case.op for case in cases}),
        "past_31": len({case.op for case in judged}),
        "past_32": len({case.op for case in judged if case.evidence.elements > LIMITS[1]}),
        "broken": len({case.op for case in cases if case.grade is Grade.BROKEN}),
    }


def _grouped(operators: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for op in operators:
        groups[key(op)].append(op)
    return groups


def report(results: Results, cases: Sequence[CaseTrust], executed: NotebookNode | None, links: Links) -> str:
    operators, by_id = trust.by_operator(cases), {case.id: case for case in results.cases}
    in_order = sorted(operators, key=lambda op: (answers.short_name(op), op))
    new = sorted(
        (case for case in results.cases if case.is_new_failure),
        key=lambda case: (bool(case.precedent), not (case.failure and case.failure.kind.is_silent)),
    )
    awaited = set(results.run.planned) - by_id.keys()
    to_go = Counter(case.family for case in cases if case.id in awaited)
    own = [case for case in results.cases if case.family == OWN_FAMILY or case.id in results.run.code]
    return fragments.TEMPLATES.get_template("report.html.j2").render(
        results=results,
        by_id=by_id,
        links=links,
        cases=cases,
        operators=operators,
        broken_operators={op for op, own in operators.items() if trust.worst(own) is Grade.BROKEN},
        unknown_operators={op for op, own in operators.items() if trust.worst(own) is Grade.UNKNOWN},
        families=_grouped(operators, lambda op: operators[op][0].family),
        letters=_grouped(in_order, lambda op: answers.short_name(op)[0].upper()),
        causes=answers.by_cause(cases),
        changes=changes.tonight(results),
        new_failures=new,
        carded={case.id: case for case in new[:_CARDS]},
        own_code={name: essay.code(text) for name, text in results.run.code.items()},
        own_end=essay.section_end(OWN_FAMILY, own, to_go[OWN_FAMILY], with_table=True) if own else "",
        model_chart=charts.memory_chart(MODEL_FAMILY, [case for case in results.cases if case.family == MODEL_FAMILY]),
        essay=essay.essay(executed, results, to_go),
        census=fragments.census(results.run.census) if results.run.census else "",
        code_style=essay.code_styles(),
    )


def index(drawn: Map, reported: set[str], damaged: Sequence[str]) -> str:
    runs = drawn.in_order()
    judged = [run for _, run in runs if sum(run.coverage.values())]
    size = max((run.parameters["size"] for run in judged), default=0)
    charted = [run for run in judged if run.parameters["size"] == size]
    # What broke last comes first.
    failing = sorted(drawn.failing(), key=lambda each: -(each[1].since or ("", each[1].date))[1].timestamp())
    return fragments.TEMPLATES.get_template("index.html.j2").render(
        runs=runs[::-1],
        reported=reported,
        trend=charts.coverage_chart(charted) if charted else "",
        new=[each for each in failing if each[1].is_news],
        known=[each for each in failing if not each[1].is_news],
        damaged=damaged,
    )
