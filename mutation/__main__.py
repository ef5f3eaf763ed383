"""Prints what became of the mutants, and exits 1 if one has survived with no reason in `reasons.py`."""

from __future__ import annotations

import argparse
import sys
from collections import Counter, defaultdict

from largetensor.catalog import selection
from largetensor.model import libraries
from mutation import running
from mutation.reasons import is_survivor, reason_for


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="families, operators or case ids (default: everything)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--library", choices=libraries.NAMES, default=libraries.DEFAULT)
    arguments = parser.parse_args()
    libraries.use(arguments.library)
    planted, unmutated = running.run(selection.select(arguments.patterns), arguments.seed)
    outcomes, unexplained = Counter[str](), defaultdict(list)
    for each in planted:
        reason = reason_for(each) if is_survivor(each) else each.fate.value
        outcomes[reason or "UNEXPLAINED"] += 1
        if not reason:
            unexplained[f"{each.case} in {each.dtype}"].append(f"{each.kind} ({each.target}) {each.fate.value}")
    for case, survivors in unexplained.items():
        print(f"{case}: {'; '.join(survivors)}")
    tried = {(each.case, each.dtype) for each in planted}
    print(
        f"\n{len(planted):,} mutants in {len({case for case, _ in tried}):,} cases, {len(tried):,} with their dtypes."
    )
    print(f"{len(unmutated):,} more fail, or are not supported, with no mutant in them.\n")
    for outcome, count in outcomes.most_common():
        print(f"{count:>9,}  {outcome}")
    return 1 if unexplained or not planted else 0


if __name__ == "__main__":
    sys.exit(main())
