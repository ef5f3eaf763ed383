"""What a case is in one sitting: the fingerprint of its check, and the rules that it meets."""

from __future__ import annotations

from largetensor.cases import calls
from largetensor.cases.fingerprints import Fingerprints
from largetensor.cases.inline import AnyCase
from largetensor.model.results import Fingerprint
from largetensor.model.scale import Scale


class Identities:
    """Those of the `cases` that it starts with are worked out once. One from a notebook's cell may change."""

    def __init__(self, cases: dict[str, AnyCase], scale: Scale, library: str) -> None:
        self.cases, self._scale, self._library = cases, scale, library
        self._shipped, self._predictions = Fingerprints(), dict[str, tuple[str, ...]]()

    def predicted(self, case: AnyCase) -> tuple[str, ...]:
        is_shipped = self.cases.get(case.id) is case
        if not is_shipped or case.id not in self._predictions:
            names = tuple(rule.name for rule in calls.predicted(case, case.scale or self._scale))
            return self._predictions.setdefault(case.id, names) if is_shipped else names
        return self._predictions[case.id]

    def fingerprint(self, case: AnyCase) -> Fingerprint:
        fingerprints = self._shipped if self.cases.get(case.id) is case else Fingerprints()
        return Fingerprint(library=self._library, check=fingerprints.of(case))

    def is_outdated(self, case_id: str, stored: Fingerprint) -> bool:
        """A check in the notebook may have been edited before it ran. That is seen when its cell runs."""
        case = self.cases.get(case_id)
        is_edited = case is not None and case.is_complete and stored != self.fingerprint(case)
        return is_edited or stored.library != self._library
