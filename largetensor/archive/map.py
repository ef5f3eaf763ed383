"""The map: the best evidence that an archive has held for each case, by size and build. It outlives the runs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import AwareDatetime, field_serializer

from largetensor.model import libraries
from largetensor.model.attempts import Checked, Stored
from largetensor.model.evidence import Evidence, Grade
from largetensor.model.results import MODEL_FAMILY
from largetensor.model.runs import Header, Results, Verdict

#: A case keeps its evidence from this many builds at each size.
_BUILDS = 3


def _stands(earlier: Evidence, later: Evidence) -> bool:
    """A failure stands until a check as thorough passes, and a suspect until one as large does."""
    if later.has_failed or not earlier.is_telling:
        return False
    if later.suspect:
        return earlier.has_failed
    if earlier.suspect and earlier.run == later.run:  # a later sitting still holds the symptom, and has settled it
        return False
    if not later.has_verdict:
        return True
    if earlier.suspect:
        is_smaller = (later.extent or later.elements) < (earlier.extent or earlier.elements)
        return is_smaller or (later.reduced and not earlier.reduced)
    return later.is_weaker_than(earlier)


def _better(old: Evidence | None, new: Evidence) -> Evidence:
    """Of two results of one build."""
    if not old:
        return new
    earlier, later = (old, new) if old.date <= new.date else (new, old)
    if earlier.check != later.check:
        return later
    best = earlier if _stands(earlier, later) else later
    slices_pass_now = later.has_passed and later.checked is Checked.SLICES
    return best.but(
        estimate=later.estimate or earlier.estimate,
        tried=later.tried or earlier.tried,
        since=earlier.since if earlier.has_failed and best.has_failed else best.since,
        passed_on_slices=earlier.has_passed_on_slices or later.has_passed_on_slices,
        symptom=later.symptom or (None if slices_pass_now else earlier.symptom),
    )


class Sheet(Stored):
    """What is known of one build at one size."""

    library: str
    version: str
    sizes: str
    size: int
    #: The environment variables that are part of `library`. Earlier releases did not store them.
    switches: dict[str, str] = {}
    cases: dict[str, Evidence] = {}

    @field_serializer("cases")
    def _briefly(self, cases: dict[str, Evidence]) -> dict[str, Any]:
        return {case_id: evidence.brief() for case_id, evidence in cases.items()}


class Summary(Stored):
    """What the index shows of a run, so that it need not be read again."""

    stamp: list[int]
    #: Of the run's files. Earlier releases stored none.
    digest: str = ""
    id: str
    started: AwareDatetime
    parameters: dict[str, Any]
    version: str
    is_small: bool
    verdict: Verdict
    #: The cases that fail and did not before, that pass and failed before, and that have their first verdict.
    newly_failing: int = 0
    mended: int = 0
    first_judged: int = 0
    #: The cases of each grade on the run's sheet, once the run was in it.
    coverage: dict[Grade, int]


class Map(Stored):
    format: Literal[1] = 1
    #: Whose evidence it holds.
    library_name: str = libraries.DEFAULT
    #: By the name of the run's folder.
    runs: dict[str, Summary] = {}
    sheets: list[Sheet] = []

    @classmethod
    def shipped(cls) -> Map:
        """That of the reference run."""
        return cls.model_validate_json((libraries.current().reference / "map.json").read_bytes())

    def sheet(self, run: Header) -> Sheet:
        key = (run.library, run.version, run.sizes)
        if not (found := next((s for s in self.sheets if (s.library, s.version, s.sizes) == key), None)):
            found = Sheet(library=run.library, version=run.version, sizes=run.sizes, size=run.parameters["size"])
            self.sheets.append(found)
        found.switches.update(run.switches)
        return found

    def history(self, case_id: str, sizes: str) -> list[tuple[Evidence, Sheet]]:
        """Its evidence from every build, oldest first."""
        found = [
            (sheet.cases[case_id], sheet) for sheet in self.sheets if sheet.sizes == sizes and case_id in sheet.cases
        ]
        return sorted(found, key=lambda pair: pair[0].date)

    def last_verdict(self, case_id: str, sizes: str) -> Evidence | None:
        """From any build. A weaker pass on a later build does not bury a failure."""
        last = None
        for evidence, _ in self.history(case_id, sizes):
            is_buried = last and last.has_failed and not evidence.has_failed and evidence.is_weaker_than(last)
            last = evidence if evidence.has_verdict and not is_buried else last
        return last

    def note(self, case_id: str, evidence: Evidence, run: Header) -> None:
        last = self.last_verdict(case_id, run.sizes) if evidence.has_failed else None
        if last and last.has_failed and last.date <= evidence.date:
            evidence = evidence.but(since=last.since)
        sheet = self.sheet(run)
        sheet.cases[case_id] = _better(sheet.cases.get(case_id), evidence)
        if len(self.sheets) > _BUILDS:
            # A few trials with other switches must not push out the usual build.
            alike = [other for _, other in self.history(case_id, run.sizes) if other.switches == sheet.switches]
            for older in alike[:-_BUILDS]:
                del older.cases[case_id]

    def add(self, name: str, stamp: list[int], results: Results) -> None:
        run = results.run
        for case in results.cases:
            if case.attempts and case.family != MODEL_FAMILY:
                self.note(case.id, case.as_evidence(name, run.started), run)
        counts = Counter(evidence.grade for evidence in self.sheet(run).cases.values())
        self.sheets[:] = [sheet for sheet in self.sheets if sheet.cases]
        judged = [(case.before, case) for case in results.cases if case.has_verdict]
        self.runs[name] = Summary(
            stamp=stamp,
            id=run.id,
            started=run.started,
            parameters=run.parameters,
            version=run.version,
            is_small=run.is_small,
            verdict=results.verdict,
            newly_failing=sum(case.is_new_failure and not (had and had.has_failed) for had, case in judged),
            mended=sum(
                not case.failure and not case.as_evidence(name, run.started).is_weaker_than(had)
                for had, case in judged
                if had and had.has_failed
            ),
            first_judged=sum(not had for had, _ in judged),
            coverage={grade: counts[grade] for grade in (Grade.FULL, Grade.SPOT, Grade.BROKEN)},
        )

    def add_suspects(self, name: str, results: Results) -> None:
        """From a run that is on the map already, but was put there by a release that knew no suspects.

        Its passes may clear the suspects of the runs before it. All else that it has to say has been noted.
        """
        run, sheet = results.run, self.sheet(results.run)
        for case in results.cases:
            was_suspect = case.id in sheet.cases and sheet.cases[case.id].suspect
            if case.family != MODEL_FAMILY and (case.suspect or (was_suspect and case.has_verdict)):
                self.note(case.id, case.as_evidence(name, run.started), run)
        self.sheets[:] = [sheet for sheet in self.sheets if sheet.cases]

    def in_order(self) -> list[tuple[str, Summary]]:
        """The runs, oldest first."""
        return sorted(self.runs.items(), key=lambda run: run[1].started)

    def failing(self) -> Iterator[tuple[str, Evidence, int]]:
        """Each case whose last verdict at some size is a failure, with that size."""
        for sizes, size in {sheet.sizes: sheet.size for sheet in self.sheets}.items():
            sheets = (sheet for sheet in self.sheets if sheet.sizes == sizes)
            for case_id in dict.fromkeys(
                each for sheet in sheets for each, seen in sheet.cases.items() if seen.has_failed
            ):
                if (last := self.last_verdict(case_id, sizes)) and last.has_failed:
                    yield case_id, last, size
