"""report.html and the archive's index.html: each one file, with no script and nothing to fetch."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup
from nbformat import NotebookNode

from largetensor.archive.map import Map
from largetensor.model import libraries
from largetensor.model.evidence import Grade
from largetensor.model.results import MODEL_FAMILY, OWN_FAMILY, Result
from largetensor.model.runs import Results
from largetensor.model.sizes import LIMITS
from largetensor.model.trust import CaseTrust
from largetensor.report import cards, causes, changes, charts, essay, exports, fragments, grid, operators, provenance

#: By this an index that any release wrote is told from a file of the user's.
INDEX_TITLE = "<title>Large-tensor runs</title>"
#: So many new failures have their cards at the top. The others stand under their operators, as known ones do.
_FIRST_CARDS = 20
#: Past so many cards the file would outgrow 5 MB, so further broken cases are only named.
_CARDS = 1900
#: Further suspects have a line each.
_SUSPECT_CARDS = 600
#: A run of so few operators opens with their answers.
_FEATURED = 8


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


def _cards(
    results: Results, new: Sequence[Result], found: Sequence[causes.Cause]
) -> tuple[dict[str, cards.Card], dict[str, cards.Card]]:
    """Those that stand at the top, and those that stand under their operators. No case has two."""
    failed, run = {case.id: case for case in results.cases if case.failure}, results.run
    first = {case.id: cards.of_result(case, run) for case in new[:_FIRST_CARDS]}
    rest = [case for cause in found for case in cause.cases if case.id not in first]
    is_new = {case.id for case in new}
    rest.sort(key=lambda case: case.id not in is_new)
    return first, {
        case.id: cards.of_result(failed[case.id], run) if case.id in failed else cards.of_memory(case, run)
        for case in rest[:_CARDS]
    }


def _suspects(results: Results, cases: Sequence[CaseTrust]) -> dict[str, cards.Card]:
    """The run's new ones, its others, and those of earlier nights. One that is broken too has its card as such."""
    run, broken = results.run, {case.id for case in cases if case.fault}
    tonight = sorted((case for case in results.cases if case.suspect), key=lambda case: not case.is_new_suspect)
    found = {case.id: cards.of_suspect(case, run) for case in tonight if case.id not in broken}
    earlier = (case for case in cases if grid.is_suspect(case) and case.id not in found)
    return found | {case.id: cards.of_earlier_suspect(case, run) for case in earlier}


def _median_share(cases: Sequence[CaseTrust]) -> float | None:
    """Of its output, which a spot check on slices or windows has seen."""
    shares = [case.evidence.share for case in cases if case.grade is Grade.SPOT and case.evidence]
    partial = [share for share in shares if share and share < 1]
    return statistics.median(partial) if partial else None


def report(
    results: Results,
    cases: Sequence[CaseTrust],
    changed: changes.Changes,
    executed: NotebookNode | None,
    links: Links,
    by_hand: Markup,
) -> str:
    run, by_id, found = results.run, {case.id: case for case in results.cases}, causes.ranked(cases)
    verdict, every = results.verdict, operators.in_order(cases, found, run.started)
    families: dict[str, list[operators.Operator]] = {case.family: [] for case in cases}
    for operator in every:
        families[operator.family].append(operator)
    selected = {case.op for case in results.cases if case.family != MODEL_FAMILY}
    new = sorted(
        (case for case in results.cases if case.is_new_failure),
        key=lambda case: (bool(case.precedent), not (case.failure and case.failure.kind.is_silent)),
    )
    first_cards, other_cards = _cards(results, new, found)
    in_doubt = {*verdict.suspects, *(case.id for case in cases if case.evidence and case.evidence.suspect)}
    awaited = set(run.planned) - by_id.keys()
    to_go = Counter(case.family for case in cases if case.id in awaited)
    own = [case for case in results.cases if case.family == OWN_FAMILY or case.id in run.code]
    layers, drawn = [case for case in results.cases if case.family == MODEL_FAMILY], essay.charts_of(executed, results)
    return fragments.TEMPLATES.get_template("report.html.j2").render(
        results=results,
        run=run,
        verdict=verdict,
        by_id=by_id,
        links=links,
        by_hand=by_hand,
        cases=cases,
        operators={operator.name: operator for operator in every},
        families={family: members for family, members in families.items() if members},
        featured=selected if len(selected) <= _FEATURED else set(),
        causes=found,
        rules_version=libraries.current().version,
        cause_of={case.id: cause for cause in found for case in cause.cases},
        changes=changed,
        headings=changes,
        suspects=_suspects(results, cases),
        suspects_listed=[case.id for case in cases if case.fault and case.id in in_doubt],
        suspect_cards=_SUSPECT_CARDS,
        median_share=_median_share(cases),
        new_failures=new,
        ruled_layers=exports.without_a_case(results, verdict),
        first_cards=first_cards,
        other_cards=other_cards,
        own_code={name: essay.code(text) for name, text in run.code.items()},
        own_end=essay.section_end(OWN_FAMILY, own, run, to_go[OWN_FAMILY], drawn, with_table=True) if own else "",
        model_chart=charts.memory_chart(MODEL_FAMILY, layers, drawn) if layers else "",
        error_chart=charts.error_figure(results.cases, "of the report")[1],
        essay=essay.essay(executed, results, to_go, drawn),
        census=fragments.census(run.census) if run.census else "",
        provenance=provenance.facts(results),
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
        trend=charts.coverage_chart(charted),
        new=[each for each in failing if each[1].is_news],
        known=[each for each in failing if not each[1].is_news],
        damaged=damaged,
    )
