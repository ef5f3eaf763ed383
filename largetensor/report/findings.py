"""docs/findings.md, from the known-failure file: `python -m largetensor.report.findings > docs/findings.md`."""

from __future__ import annotations

from collections import defaultdict

from largetensor.archive.known import KnownFailure, KnownFailures
from largetensor.model.attempts import Kind
from largetensor.model.scale import CONTROL
from largetensor.model.shipped_files import KNOWN_FAILURES
from largetensor.report.exports import code_span

_SILENT = {kind for kind in Kind if kind.is_silent}
_OPENING = """\
# Findings

Faults in MXNet {versions}: {cases} cases in {operators} operators. This page is generated from
[known_failures.yaml](../params/known_failures.yaml). Cases with one cause stand together, and the causes that break the
most cases come first. Paths are in MXNet's source at the tag `2.0.0.beta1`.

`largetensor-report --repro CASE` prints a script that shows a case in plain MXNet. Each list says how that script
ended. A case may fail below the size that it names. *Mapped inputs* are copy-on-write mappings of one small file.
"""


def _cases(entries: list[KnownFailure]) -> list[str]:
    by_ending = defaultdict(list)
    for entry in entries:
        by_ending[entry.reproduced].append(code_span(entry.case))
    return [f"- {ending.capitalize()}: {', '.join(cases)}" for ending, cases in by_ending.items()]


def _operators(entries: list[KnownFailure]) -> list[str]:
    return list(dict.fromkeys(entry.case.split("/")[0] for entry in entries))


def markdown(known: KnownFailures) -> str:
    by_cause = defaultdict(list)
    for entry in sorted(known.failures, key=lambda entry: not _SILENT & set(entry.kinds)):
        by_cause[entry.cause or entry.case.split("/")[0]].append(entry)
    sections: dict[str, list[str]] = {
        "Silent wrong answers": [],
        "Crashes and errors": [],
        "Wrong at ordinary sizes too": [],
    }
    for key, entries in sorted(by_cause.items(), key=lambda item: -len(item[1])):
        is_small = isinstance(entries[0].from_size, str) or entries[0].from_size <= CONTROL
        place = 2 if is_small else 0 if _SILENT & set(entries[0].kinds) else 1
        cause = known.causes.get(key)
        sections[list(sections)[place]] += [
            f"### {', '.join(map(code_span, _operators(entries)))}\n",
            f"{code_span(cause.source)}: {cause.why}\n" if cause else "The cause has not been traced.\n",
            f"{code_span(entries[0].call)} gives {code_span(entries[0].happens)}\n",
            "\n".join(_cases(entries)) + "\n",
        ]
    versions = ", ".join(sorted({entry.mxnet for entry in known.failures}))
    counts = {"cases": len({entry.case for entry in known.failures}), "operators": len(_operators(known.failures))}
    parts = [line for heading, lines in sections.items() if lines for line in (f"## {heading}\n", *lines)]
    for fault in known.processors:
        cause = known.causes[fault.cause or ""]
        parts += [
            f"## On one processor: {fault.processor}\n",
            f"{fault.happens} {cause.why}\n",
            f"{fault.reproduced}\n",
        ]
    return "\n".join([_OPENING.format(versions=versions, **counts), *parts])


if __name__ == "__main__":
    print(markdown(KnownFailures.read(KNOWN_FAILURES)), end="")
