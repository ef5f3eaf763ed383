"""The answer for a user's model: a row for each layer that needs one."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass

from largetensor import rules
from largetensor.model.evidence import Grade
from largetensor.model.networks import Layer, Network, Safety
from largetensor.model.results import Result, own_answer
from largetensor.model.runs import Results
from largetensor.report import wording


@dataclass(frozen=True)
class Row:
    layer: Layer
    safety: Safety
    grade: Grade
    reason: str
    #: What else is known of its operator. It may be empty.
    kernel: str

    @property
    def shape(self) -> str:
        return f"({', '.join(map(str, self.layer.shape))}) {self.layer.dtype}"


def _part(result: Result) -> str:
    """From the end of its id, such as `training/backward`."""
    words = [word for part in result.id.split("/")[3:] for word in part.split("-")]
    has_needles, words = "needles" in words, [word for word in words if word != "needles"]
    name = " ".join(words if result.direction == "backward" else [*words, "forward"])
    return f"{name} with needles" if has_needles else name


def _seen(own: list[Result]) -> str:
    """How much was checked, and against what."""
    by_extent: dict[str, list[str]] = {}
    for result in own:
        seen = result.evidence
        extent = (
            "Every element"
            if result.grade is Grade.FULL
            else f"On {seen.checked}, {seen.share or 0:.1%} of the elements"
        )
        by_extent.setdefault(extent, []).append(_part(result))
    sentences = [f"{extent}: {', '.join(parts)}." for extent, parts in by_extent.items()]
    references = {result.reference == own_answer() for result in own}
    held = " and ".join(
        "MXNet's own answer for a short copy" if is_own else "a formula" for is_own in sorted(references)
    )
    terms = max(result.evidence.terms or 0 for result in own)
    return " ".join(
        [*sentences, f"Held to {held}.", *([f"Sums of {terms:,} ordinary terms are within 1%."] if terms else [])]
    )


def _reason(layer: Layer, safety: Safety, own: list[Result]) -> str:
    if layer.causes:
        said = ([cause.text, cause.source and f"({cause.source})", cause.advice] for cause in layer.causes)
        return " ".join(filter(None, [*(words for each in said for words in each), "It was not run."]))
    if layer.same_as:
        return f"The same call as {layer.same_as}."
    if safety is Safety.BROKEN:
        failed = [(result, result.failure) for result in own if result.failure]
        return " ".join(
            f"{_part(result)}: {how.message.rstrip('.')}. {how.cause or ''}".strip() for result, how in failed
        )
    if safety is Safety.SAFE:
        return _seen(own)
    return "; ".join(f"{_part(result)}: {result.reason}" for result in own if result.reason) or "It was not run."


def _of_its_operator(layer: Layer) -> str:
    if layer.kernel:
        counts = ", ".join(f"{count} {grade}" for grade, count in layer.kernel.items())
        return " Broken there: ".join([f"Its kernel in the catalogue: {counts}.", *layer.faults.values()])
    known = [rule.sentence for rule in map(rules.named, layer.other_rules) if rule]
    if len(known) > 2:  # they would bury the layer's own answer
        return f"Other calls of `{layer.op}` meet {len(known)} known faults: `--status {layer.op}` says when."
    return " ".join([f"Other calls of `{layer.op}` are known to fail.", *known]) if known else ""


def rows(results: Results, network: Network | None = None) -> list[Row]:
    """Of one of the run's models, or of them all."""
    by_id, found = {case.id: case for case in results.cases}, list[Row]()
    for layer in (layer for each in ([network] if network else results.run.models) for layer in each.layers):
        safety, own = layer.safety(by_id), [by_id[case_id] for case_id in layer.cases if case_id in by_id]
        passed = Grade.FULL if all(result.grade is Grade.FULL for result in own) else Grade.SPOT
        grade = {Safety.SAFE: passed, Safety.BROKEN: Grade.BROKEN, Safety.UNKNOWN: Grade.UNKNOWN}[safety]
        is_said = (kernel := _of_its_operator(layer)) in (row.kernel for row in found)
        found.append(Row(layer, safety, grade, _reason(layer, safety, own), "" if is_said else kernel))
    return found


def _amount(nbytes: int) -> str:
    step = min(3, (max(1, nbytes).bit_length() - 1) // 10)
    return f"{nbytes / 1024**step:.4g} {('bytes', 'KiB', 'MiB', 'GiB')[step]}"


def heading(network: Network) -> str:
    where = f"{network.name} at {' '.join(network.shapes)}{', with oneDNN off,' * network.onednn_off}"
    nodes = wording.counted(network.nodes, "node")
    if not network.layers:
        largest = f"the largest tensor takes {_amount(network.largest_bytes)}"
        return f"{where} is safe: nothing is near a limit, and no known fault is met. In its {nodes}, {largest}."
    why = "a tensor of 2^31 bytes, a sum of over 2^24 terms or a known fault"
    return f"{where.rstrip(',')}: {why} is in {len(network.layers)} of its {nodes}."


def largest_batch(network: Network) -> str:
    under, safe = network.batch_under_bytes, network.safe_batch
    said = []
    if under:
        said += [f"The largest batch at which no tensor passes a limit is {under:,}."]
        if network.batch_under_elements > under:
            said += [f"Up to {network.batch_under_elements:,}, tensors pass 2^31 bytes but not 2^31 elements."]
    elif network.has_one_batch:
        said += ["The graph takes no other batch."]
    else:
        said += ["No batch keeps every tensor under 2^31 bytes."]
    if under and safe is not None and safe < under:
        said += [
            f"Long sums and known faults start sooner: the largest safe batch is {safe:,}."
            if safe
            else "But at every batch there is a long sum or a known fault."
        ]
    if network.safe_shapes:
        said += [f"It is safe without a run up to {' '.join(network.safe_shapes)}."]
    return " ".join(said)


def _as_text(network: Network, found: list[Row]) -> str:
    if not found:
        return heading(network)
    table = [("layer", "operator", "shape", "answer"), *((r.layer.name, r.layer.op, r.shape, r.safety) for r in found)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    title, *lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]
    for number, row in enumerate(found):
        said = (
            textwrap.fill(text, 120, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
            for text in (row.reason, row.kernel)
            if text
        )
        lines[number] = "\n".join([lines[number], *said])
    return "\n".join(["", heading(network), "", title, *lines, "", largest_batch(network)])


def as_text(results: Results) -> str:
    return "\n".join(_as_text(network, rows(results, network)) for network in results.run.models)
