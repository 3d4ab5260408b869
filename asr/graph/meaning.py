"""A sentence's intent, tags and slots, from its cheapest path through the grammar's transducer."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from asr.formats.text import canonical
from asr.graph.transducer import CLOSING, FINAL, OPEN, OTHER_SPEECH, START, Arc, Mark, WordClass

_Node = tuple[int, int]  # the number of words read, and a state
_Placed = list[tuple[int, Mark]]  # marks, each with the number of words before it


class SlotSpan(NamedTuple):
    """A slot's value, which was spoken in `words[first:end]`. That may be no word at all."""

    value: object
    first: int
    end: int


class Meaning(NamedTuple):
    intent: str | None
    tags: tuple[str, ...]
    slots: dict[str, SlotSpan]

    @property
    def answer(self) -> tuple[object, ...]:
        """What the sentence tells a program, however it is worded."""
        return self.intent, self.tags, {name: slot.value for name, slot in self.slots.items()}


class Interpreter:
    """Parses with the arcs that the acceptor was made from, so it agrees with the search."""

    def __init__(self, arcs: Sequence[Arc] = (), classes: Sequence[WordClass] = ()) -> None:
        self.arcs, self.classes = arcs, classes
        self.longest = [max(map(len, phrases), default=0) for phrases in classes]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Interpreter, (self.arcs, self.classes)

    def __call__(self, words: Sequence[str]) -> Meaning:
        return _interpret(self._parse(tuple(map(canonical, words))), words)

    @property
    def slot_names(self) -> set[str]:
        return {mark.name for arc in self.arcs for mark in arc.marks if mark.kind == "slot"}

    @cached_property
    def _leaving(self) -> dict[tuple[int, str | None], list[Arc]]:
        """Arcs by state and word. Those that read a class or nothing are under None."""
        leaving = defaultdict(list)
        for arc in self.arcs:
            leaving[arc.source, arc.word if isinstance(arc.word, str) else None].append(arc)
        return dict(leaving)

    def _parse(self, words: tuple[str, ...]) -> _Placed:
        """Dijkstra's search. Returns the marks on the path, or none if there is no path."""
        came_from: dict[_Node, tuple[_Node, _Placed]] = {}
        node = first = 0, START
        waiting: list[tuple[float, int, _Node, _Node, _Placed]] = [(0.0, 0, first, first, [])]
        order = count(1)
        while node != (len(words), FINAL):
            if not waiting:
                return []
            cost, _, node, previous, marks = heapq.heappop(waiting)
            if node not in came_from:
                came_from[node] = previous, marks
                for arc, end, marks in self._steps(words, *node):
                    marks += [(end, mark) for mark in arc.marks]
                    step = cost + arc.cost, next(order), (end, arc.target), node, marks
                    heapq.heappush(waiting, step)
        found: _Placed = []
        while node != first:
            node, marks = came_from[node]
            found += reversed(marks)
        return found[::-1]

    def _steps(
        self, words: tuple[str, ...], at: int, state: int
    ) -> Iterator[tuple[Arc, int, _Placed]]:
        """The arcs that can be taken, each with where it ends and the value of what it reads."""
        for word in (None, *words[at : at + 1]):
            for arc in self._leaving.get((state, word), ()):
                if not isinstance(arc.word, int):
                    yield arc, at + (word is not None), []
                    continue
                phrases = self.classes[arc.word]
                for end in range(min(at + self.longest[arc.word], len(words)), at, -1):
                    if (phrase := words[at:end]) in phrases:
                        yield arc, end, [(at, OPEN), (end, Mark("value", value=phrases[phrase]))]


class _Part(NamedTuple):
    """What has been gathered since a part of the sentence began."""

    first: int
    marks: list[Mark]
    numbers: list[Any]
    values: list[SlotSpan]


def _interpret(marks: _Placed, words: Sequence[str]) -> Meaning:
    intent, slots, parts = None, dict[str, SlotSpan](), [_Part(0, [], [], [])]
    for at, mark in marks:
        if mark.kind == "open":
            parts.append(_Part(at, [], [], []))
        elif mark.kind == "intent":
            intent = mark.name
        elif mark.kind == "default":
            slots.setdefault(mark.name, SlotSpan(mark.value, 0, at))
        elif mark.kind == "plus":
            parts[-1].numbers.append(mark.value)
        elif mark.kind in CLOSING:
            part = _closed(parts.pop(), mark, at)
            if mark.kind == "slot" and (mark.value is not None or part.first < at or part.values):
                value = _spoken(part, words, at) if mark.value is None else mark.value
                slots[mark.name] = SlotSpan(value, part.first, at)
            parts[-1].marks.extend(part.marks)
            parts[-1].numbers.extend(part.numbers)
            parts[-1].values.extend(part.values)
        parts[-1].marks.append(mark)
    tags = tuple(mark.tag for mark in parts[0].marks if mark.tag is not None)
    return Meaning(intent, tags, slots)


def _closed(part: _Part, mark: Mark, end: int) -> _Part:
    if mark.kind == "times":
        return part._replace(numbers=[sum(part.numbers) * mark.value])
    if mark.kind == "value" and mark.value is not None:
        return part._replace(values=[SlotSpan(mark.value, part.first, end)])
    if mark.kind != "format" or not part.numbers:
        return part
    total = sum(part.numbers)
    value = int(total) if total == int(total) else total
    if mark.name == "digits":
        value = "".join(map(str, part.numbers))
    elif mark.name == "clock":
        value = "{:02}:{:02}".format(*divmod(int(total) % (24 * 60), 60))
    others = [inner for inner in part.marks if inner.kind not in ("plus", "times")]
    return _Part(part.first, others, [total], [SlotSpan(value, part.first, end)])


def _spoken(part: _Part, words: Sequence[str], end: int) -> object:
    """The part's words, with values in place of theirs; a value that stands alone stays itself."""
    pieces: list[object] = []
    at = part.first
    for span in part.values:
        pieces += [*words[at : span.first], span.value]
        at = span.end
    pieces = [piece for piece in (*pieces, *words[at:end]) if piece != OTHER_SPEECH]
    return pieces[0] if len(pieces) == 1 else " ".join(map(str, pieces))
