"""The results of a run in progress, each written to its journal as it arrives."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timezone
from typing import Any

from largetensor.archive.known import KnownFailures
from largetensor.archive.run_folder import RunFolder
from largetensor.model import reasons
from largetensor.model.attempts import Role
from largetensor.model.results import Result
from largetensor.model.runs import Results


def _says_less(result: Result, earlier: Result) -> bool:
    """Running out of time must cost neither a hurried verdict, nor an estimate of the time that is needed."""
    if result.suspect and not earlier.failure and not earlier.suspect:
        return False
    return result.pending and (earlier.has_verdict or (bool(earlier.estimate) and not result.estimate))


def _was_not_begun(result: Result, earlier: Result) -> bool:
    """Time ran out first, so all that it holds is what it took over."""
    return (
        bool(result.attempts)
        and tuple(result.attempts) == earlier.lasting
        and result.obstacle in (None, reasons.NO_TIME)
    )


def _with_what_it_held(result: Result, earlier: Result) -> Result:
    """A case that was not begun may have learnt of a symptom from the maps. Its own attempts stay on record."""
    learnt = [each for each in result.attempts if each.role is Role.EARLIER and each not in earlier.attempts]
    if not learnt or result.attempts != [*learnt, *earlier.lasting] or result.obstacle != reasons.NO_TIME:
        return result
    return result.but(attempts=[*earlier.attempts, *learnt], seconds=earlier.seconds, budget_gib=earlier.budget_gib)


class Ledger:
    def __init__(self, folder: RunFolder, stored: Results, known: KnownFailures, order: Iterable[str]) -> None:
        """`order` has the ids of cases as they should stand in results.json. Any others follow."""
        self.folder, self.header, self._known = folder, stored.run, known
        self._places = {case_id: place for place, case_id in enumerate(order)}
        self.results = {case.id: case for case in stored.cases}
        self.save()

    def record(self, result: Result) -> Result:
        earlier = self.results.get(result.id)
        is_of_this_check = earlier and earlier.fingerprint in (None, result.fingerprint)
        result = _with_what_it_held(result, earlier) if earlier and is_of_this_check else result
        result = self._known.marked(result, self.header)
        if earlier and _was_not_begun(result, earlier):
            result = earlier.but(obstacle=reasons.NO_TIME) if earlier.obstacle == reasons.NOT_SLICED else earlier
        if earlier and (result is earlier or _says_less(result, earlier)):
            return earlier if earlier.has_verdict else result
        self.results[result.id] = result
        self.folder.append(result)
        return result

    def forget(self, case_ids: Iterable[str]) -> None:
        gone = set(case_ids)
        self.results = {case_id: case for case_id, case in self.results.items() if case_id not in gone}
        self.note(planned=[case_id for case_id in self.header.planned if case_id not in gone])
        self.save()

    def note(self, **fields: Any) -> None:
        self.header = self.header.but(**fields)

    def snapshot(self) -> Results:
        cases = sorted(self.results.values(), key=lambda case: self._places.get(case.id, len(self._places)))
        return Results(run=self.header, cases=cases)

    def save(self) -> Results:
        self.folder.write(results := self.snapshot())
        return results

    def close(self, halted: str | None) -> Results:
        self.note(finished=datetime.now(timezone.utc), halted=halted)
        return self.save()
