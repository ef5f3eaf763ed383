"""Hooks on every function of MXNet that a rule is about, and on whatever runs a graph.

Most calls are small, and repeat. Each is reduced to a key, of shapes, dtypes and arguments, and the rules are
asked only once about each key.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from math import prod
from typing import Any

from largetensor import rules
from largetensor.guarding.findings import Finding
from largetensor.libraries.mxnet.guard import functions, graphs, judging, keys, library
from largetensor.libraries.mxnet.guard.functions import Watched
from largetensor.libraries.mxnet.guard.keys import is_only_positions
from largetensor.libraries.mxnet.guard.library import Array, Slots, get_recording, get_shape
from largetensor.libraries.mxnet.guard.patching import Hook, Patches

#: Of each function, so many keys are remembered. Then they are all forgotten.
_MOST_KEYS, _MOST_GRAPHS = 2**12, 2**6
#: Slices come with new positions at every call, so their keys do not repeat. No rule is about slicing a smaller array.
SLICES, SAFE_TO_SLICE = ("NDArray.__getitem__", "nd.slice"), 2**31 - 1

#: Takes for each array whether its gradient is wanted, as `judging.findings` does.
_Judge = Callable[[Sequence[bool | None]], list[Finding] | None]


class _Verdict:
    """What the calls with one key meet. Which gradients are wanted is asked only if it matters, as that is slow."""

    def __init__(self, judge: _Judge, count: int) -> None:
        self._judge = cache(judge)
        #: None if it depends on the gradients.
        self.always = self._judge((None,) * count)

    def of(self, arrays: Sequence[Any], slots: Slots) -> list[Finding]:
        get_recording(slots.to_recording)
        if not slots.recording.value:
            return self._judge((False,) * len(arrays)) or []
        wanted = tuple([library.has_gradient_attached(array, slots) or None for array in arrays])
        if (found := self._judge(wanted)) is not None:
            return found
        pairs = zip(wanted, arrays, strict=True)
        return self._judge(tuple(flag or library.is_a_recorded_result(array) for flag, array in pairs)) or []


def _remember(verdicts: dict[Hashable, Any], key: Hashable, verdict: Any, most: int) -> None:
    if len(verdicts) >= most:
        verdicts.clear()
    verdicts[key] = verdict


def _verdict_on_a_call(watched: Watched, args: Sequence[Any], kwargs: dict[str, Any]) -> _Verdict:
    described = functions.described((args, kwargs))

    def make(wanted: Sequence[bool]) -> rules.Call | None:
        return rules.call_of(watched.spelling, *watched.as_spelt(*functions.as_rules_take(described, wanted)))

    return _Verdict(partial(judging.findings, make), len(functions.arrays_in((args, kwargs))))


class Watcher(Patches):
    """Until it is closed, it hands `report` the findings on each call in any thread, before that call is made."""

    def __init__(self, report: Callable[[list[Finding]], None]) -> None:
        super().__init__()
        self._report, self.threads = report, library.PerThread()
        self._describe = keys.describer(self.threads)
        #: Gets a graph's nodes, its arguments and whether autograd records, when it runs at shapes that are new.
        self.on_graph: Callable[[list[graphs.Node], list[Any], bool], None] = lambda nodes, arrays, is_recording: None
        for watched in functions.watched():
            harmless: dict[Hashable, None] = {}
            hook = self._hook_for(watched, harmless)
            if rules.operator_of(watched.spelling) in SLICES:
                self.before(watched.function, self._hook_for_slices(hook))
            else:
                self.before_unless(watched.function, hook, harmless.__contains__, self._describe, keys.PLAIN)
        if set_tracing := library.function("mxnet._deferred_compute.set_deferred_compute"):
            self.before(set_tracing, lambda state: setattr(self.threads.slots, "is_tracing", bool(state)))
        if run_graph := library.cached_op_call():
            self.before(run_graph, self._hook_for_graphs())

    def _hook_for(self, watched: Watched, harmless: dict[Hashable, None]) -> Hook:
        verdicts: dict[Hashable, _Verdict] = {}
        threads = self.threads

        def hook(key: Hashable, /, *args: Any, **kwargs: Any) -> None:
            slots = threads.slots
            if slots.is_tracing:  # the graph is looked at when it runs
                return
            if not (verdict := verdicts.get(key)):
                verdict = _verdict_on_a_call(watched, *watched.without_defaults(args, kwargs))
                _remember(verdicts, key, verdict, _MOST_KEYS)
            if (found := verdict.always) is None:
                found = verdict.of(functions.arrays_in((*args, *kwargs.values())), slots)
            elif not found:
                _remember(harmless, key, None, _MOST_KEYS)
            if found:
                self._report(found)

        return hook

    def _hook_for_slices(self, usual: Hook) -> Hook:
        threads, describe = self.threads, self._describe

        def hook(array: Any, index: Any = None, /, *args: Any, **kwargs: Any) -> None:
            slots = threads.slots
            if isinstance(array, Array) and is_only_positions(index) and not slots.is_tracing:
                get_shape(array.handle, slots.to_rank, slots.to_lengths)
                if (rank := slots.rank.value) >= 0 and prod(slots.lengths[:rank]) < SAFE_TO_SLICE:
                    return
            usual(describe((array, index, args, kwargs)), array, index, *args, **kwargs)

        return hook

    def _hook_for_graphs(self) -> Hook:
        #: With the graph's handle, which is kept so that its id is not used again.
        verdicts: dict[Hashable, tuple[_Verdict, Any]] = {}

        def hook(cached_op: Any, /, *args: Any, **_: Any) -> None:
            slots = self.threads.slots
            if slots.is_tracing:
                return
            arrays = [each for each in args if isinstance(each, Array)]
            get_recording(slots.to_recording)
            key = id(cached_op.handle), (is_recording := slots.recording.value), *map(self._describe, arrays)
            if not (known := verdicts.get(key)):
                nodes = graphs.nodes_of(cached_op, [library.as_input(array) for array in arrays])
                self.on_graph(nodes, arrays, is_recording)
                known = _Verdict(partial(graphs.findings, nodes), len(arrays)), cached_op.handle
                _remember(verdicts, key, known, _MOST_GRAPHS)
            if (found := known[0].always) is None:
                found = known[0].of(arrays, slots)
            if found:
                self._report(found)

        return hook
