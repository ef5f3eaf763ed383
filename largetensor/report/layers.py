"""The answer for a user's model: a row for each layer that is near a limit."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass

from largetensor.model.evidence import Grade
from largetensor.model.networks import Layer, Network, Safety
from largetensor.model.results import Result
from largetensor.model.runs import Results
from largetensor.model.sizes import GIB
from largetensor.report import wording


@dataclass(frozen=True)
class Row:
    layer: Layer
    safety: Safety
    grade: Grade
    reason: str
    #: What the catalogue's own cases of its kernel have shown.
    kernel: str

    @property
    def shape(self) -> str:
        return f"({', '.join(map(str, self.layer.shape))}) {self.layer.dtype}"


def _part(result: Result) -> str:
    """The end of its id, such as `backward-weight`."""
    return " ".join(result.id.split("/")[3:]) or "forward"


def _reason(layer: Layer, safety: Safety, own: list[Result]) -> str:
    if safety is Safety.BROKEN:
        failed = [(result, result.failure) for result in own if result.failure]
        return " ".join(f"{_part(result)}: {wording.symptom(how.kind)}: {how.message[:200]}." for result, how in failed)
    if safety is Safety.SAFE:
        return "; ".join(f"{_part(result)} {result.grade}" for result in own)
    if not layer.cases:
        return "there is no reference for this operator along its long axis"
    return "; ".join(f"{_part(result)}: {result.reason}" for result in own if result.reason) or "not run"


def _of_its_kernel(layer: Layer, own: list[Result]) -> str:
    if not layer.kernel:
        return "The catalogue has no case of its kernel."
    counts = ", ".join(f"{count} {grade}" for grade, count in layer.kernel.items())
    directions = [str(result.direction) for result in own if result.failure] or list(layer.faults)
    example = next((layer.faults[direction] for direction in directions if direction in layer.faults), None)
    return f"Its kernel in the catalogue: {counts}." + (f" Broken there: {example}" if example else "")


def rows(results: Results) -> list[Row]:
    by_id, found = {case.id: case for case in results.cases}, []
    for layer in results.run.model.layers if results.run.model else []:
        safety, own = layer.safety(by_id), [by_id[case_id] for case_id in layer.cases if case_id in by_id]
        passed = Grade.FULL if all(result.grade is Grade.FULL for result in own) else Grade.SPOT
        grade = {Safety.SAFE: passed, Safety.BROKEN: Grade.BROKEN, Safety.UNKNOWN: Grade.UNKNOWN}[safety]
        found.append(Row(layer, safety, grade, _reason(layer, safety, own), _of_its_kernel(layer, own)))
    return found


def heading(network: Network) -> str:
    where = f"{network.name} at {' '.join(network.shapes)}"
    if not network.layers:
        largest = f"its largest tensor takes {network.largest_bytes / GIB:.2f} GiB"
        return f"{where} is safe: nothing is near a limit. Of {wording.counted(network.nodes, 'node')}, {largest}."
    return f"{where}: {len(network.layers)} of {wording.counted(network.nodes, 'node')} reach 2^31 elements or bytes."


def largest_batch(network: Network) -> str:
    if not network.batch_under_bytes:
        return "No batch keeps every tensor under 2^31 bytes."
    return (
        f"The largest batch at which no tensor passes a limit is {network.batch_under_bytes:,}. "
        f"Up to {network.batch_under_elements:,}, tensors pass 2^31 bytes but not 2^31 elements."
    )


def as_text(results: Results) -> str:
    network, found = results.run.model, rows(results)
    assert network
    if not found:
        return heading(network)
    table = [("layer", "operator", "shape", "answer"), *((r.layer.name, r.layer.op, r.shape, r.safety) for r in found)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    title, *lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]
    for number, row in enumerate(found):
        said = (
            textwrap.fill(text, 120, initial_indent="    ", subsequent_indent="    ")
            for text in (row.reason, row.kernel)
        )
        lines[number] = "\n".join([lines[number], *said])
    return "\n".join(["", heading(network), "", title, *lines, "", largest_batch(network)])
