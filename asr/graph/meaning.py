"""A sentence's intent, tags and slots, from its cheapest path through the grammar's transducer."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from asr.formats.text import canonical
from asr.graph.transducer import FINAL, OTHER_SPEECH, START, Arc, Mark, Marks


class SlotSpan(NamedTuple):
    """A slot's value, which was spoken in `words[first:end]`."""

    value: object
    first: int
    end: int


class Meaning(NamedTuple):
    intent: str | None
    tags: tuple[str, ...]
    slots: dict[str, SlotSpan]


class Interpreter:
    """Parses with the arcs that the acceptor was made from, so it agrees with the search."""

    def __init__(self, arcs: Sequence[Arc] = ()) -> None:
        self.arcs = arcs

    def __reduce__(self) -> tuple[type, tuple[Sequence[Arc]]]:
        return Interpreter, (self.arcs,)

    def __call__(self, words: Sequence[str]) -> Meaning:
        return _interpret(self._parse([canonical(word) for word in words]), words)

    @cached_property
    def _leaving(self) -> dict[tuple[int, str | None], list[Arc]]:
        leaving = defaultdict(list)
        for arc in self.arcs:
            leaving[arc.source, arc.word].append(arc)
        return dict(leaving)

    def _parse(self, words: list[str]) -> list[tuple[int, Mark]]:
        """Dijkstra's search. Returns each mark on the path, with the number of words before it."""
        came_from: dict[tuple[int, int], tuple[tuple[int, int], Marks]] = {}
        node = first = 0, START
        waiting: list[tuple[float, int, tuple[int, int], tuple[int, int], Marks]]
        waiting, order = [(0.0, 0, first, first, ())], 0
        while node != (len(words), FINAL):
            if not waiting:
                return []
            cost, _, node, previous, marks = heapq.heappop(waiting)
            if node in came_from:
                continue
            came_from[node], (at, state) = (previous, marks), node
            for word in (None, *words[at : at + 1]):
                for arc in self._leaving.get((state, word), ()):
                    order += 1
                    onward = at + (word is not None), arc.target
                    heapq.heappush(waiting, (cost + arc.cost, order, onward, node, arc.marks))
        found: list[tuple[int, Mark]] = []
        while node != first:
            previous, marks = came_from[node]
            found += [(node[0], mark) for mark in reversed(marks)]
            node = previous
        return found[::-1]


def _interpret(marks: list[tuple[int, Mark]], words: Sequence[str]) -> Meaning:
    intent, tags, slots, opened = None, [], {}, []
    for at, mark in marks:
        if mark.tag is not None:
            tags.append(mark.tag)
        if mark.kind == "open":
            opened.append(at)
        elif mark.kind == "intent":
            intent = mark.name
        elif mark.kind == "slot":
            first = opened.pop()
            if mark.value is not None:
                slots[mark.name] = SlotSpan(mark.value, first, at)
            elif first < at:
                spoken = " ".join(word for word in words[first:at] if word != OTHER_SPEECH)
                slots[mark.name] = SlotSpan(spoken, first, at)
    return Meaning(intent, tuple(tags), slots)
