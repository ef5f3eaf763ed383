"""What earlier runs have seen of a case, as far as that bears on how tonight's attempts are read."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from largetensor.archive.map import Map, Sheet
from largetensor.model.attempts import Attempt
from largetensor.model.evidence import Evidence
from largetensor.model.runs import Header


@dataclass(frozen=True)
class History:
    #: Its last verdict. A case that has had one cannot quietly become "not supported".
    verdict: Evidence | None = None
    #: The symptom that this build has left open. Until a pass clears it, the case is a suspect tonight too.
    open_symptom: Attempt | None = None
    #: It is a suspect, or broken, in the maps, so that being a suspect is no news.
    is_in_doubt: bool = False
    #: Slices can judge it, so that anything but a pass on them is a symptom.
    passed_on_slices: bool = False
    #: The signature of a symptom on slices that an ordinary check has shown to be their own doing.
    harmless: str | None = None
    #: The seed under which it last failed, unless it has passed since.
    failing_seed: int | None = None
    #: The longest that its call has taken.
    op_seconds: float = 0


class Histories:
    """From the archive's map, and where that is silent, from the one that ships."""

    def __init__(self, archive: Map, run: Header, uses_slices: bool) -> None:
        self._archive, self._run, self._uses_slices = archive, run, uses_slices

    @cached_property
    def _shipped(self) -> list[Sheet]:
        """Reading it takes a moment, and it has nothing to say of a small run but what slices can judge."""
        return Map.shipped().sheets if self._uses_slices or not self._run.is_small else []

    def of(self, case_id: str, check: str) -> History:
        run = self._run

        def seen_in(sheets: list[Sheet]) -> list[tuple[Evidence, Sheet]]:
            """Newest first."""
            found = [(sheet.cases[case_id], sheet) for sheet in sheets if case_id in sheet.cases]
            return sorted((pair for pair in found if pair[0].check == check), key=lambda p: p[0].date, reverse=True)

        own, shipped = seen_in(self._archive.sheets), seen_in(self._shipped)
        at_this_size = [each for each, sheet in (*own, *shipped) if sheet.sizes == run.sizes]
        of_this_build = [
            each for each, sheet in (*own, *shipped) if (sheet.library, sheet.sizes) == (run.library, run.sizes)
        ]
        settled = next((each for each in of_this_build if each.is_telling), None)
        sliced = [each for each, _ in (*own, *shipped) if each.has_passed_on_slices or each.symptom]
        last = self._archive.last_verdict(case_id, run.sizes)
        return History(
            verdict=next((each for each in (*(each for each, _ in own), *of_this_build) if each.has_verdict), None),
            open_symptom=settled.as_symptom() if settled and settled.suspect else None,
            is_in_doubt=next((each.suspect or each.has_failed for each in at_this_size if each.is_telling), False),
            passed_on_slices=any(each.has_passed_on_slices for each in sliced),
            harmless=next((each.symptom if each.has_passed else None for each in sliced), None),
            failing_seed=last.seed if last and last.has_failed and last.check == check else None,
            op_seconds=max((each.op_seconds for each in at_this_size), default=0),
        )

    def ships_as_a_suspect(self, case_id: str) -> bool:
        sheets = (sheet for sheet in self._shipped if sheet.sizes == self._run.sizes)
        return any(case_id in sheet.cases and sheet.cases[case_id].suspect for sheet in sheets)
