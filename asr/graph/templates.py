"""Home Assistant's sentence templates, expanded into a transducer.

A template is made of letters, as in `light[s]`, and a grammar of words. So the paths so far end
in a frontier: for each beginning of a word that is not finished, the state before it.
"""

import re
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import hassil
from hassil.util import fold_case

from asr.errors import InputError, warn
from asr.formats.text import StrPath
from asr.graph.slot_lists import SlotLists, spoken_words
from asr.graph.transducer import (
    FINAL,
    MOST_PARTS,
    OPEN,
    OTHER_SPEECH,
    START,
    Arc,
    Lists,
    Mark,
    Marks,
    Transducer,
)

WILDCARD_COST = 100.0  # so that a parse with listed words is preferred
_SIGNS = ("%", "°", "-")


class _Slot(NamedTuple):
    list_name: str
    name: str | None  # None if the value is only for the response


class _Pending(NamedTuple):
    """An unfinished word: letters, perhaps with a list between them, as in `{name}'s`."""

    before: str = ""
    slot: _Slot | None = None
    after: str = ""
    has_keyword: bool = True  # whether the sentence has a keyword that its block requires


_Frontier = dict[_Pending, int]


def expand_templates(intents: hassil.Intents, path: StrPath, lists: Lists) -> Transducer:
    expander = _Expander(intents, path, lists)
    try:
        expander.run()
    except RecursionError:
        raise InputError(path, "an expansion rule uses itself") from None
    if unused := lists.keys() - expander.lists.used:
        raise InputError(path, f"uses no list {{{min(unused)}}}")
    for names, message in (
        (expander.lists.missing, "left out the sentences that need a list which is not given"),
        (expander.lists.wildcards, "these wildcards match any speech, and give no text"),
    ):
        if names:
            warn("%s: %s: %s", path, message, " ".join(sorted(names)))
    return expander.transducer


class _Expander:
    def __init__(self, intents: hassil.Intents, path: StrPath, lists: Lists) -> None:
        self.intents, self.path, self.block = intents, path, hassil.IntentData([])
        self.transducer = Transducer([], [], {}, weighted=False)
        self.lists = SlotLists(intents, lists, self.transducer, path)
        self.new_states, self.parts = count(2), 0

    def run(self) -> None:
        """A skip word, such as "please", may come before and after any sentence."""
        first, last = next(self.new_states), next(self.new_states)
        for text in ("", *self.intents.skip_words):
            self._finish(hassil.TextChunk(str(text)), START, first)
            self._finish(hassil.TextChunk(str(text)), last, FINAL)
        for intent in self.intents.intents.values():
            for block in intent.data:
                self.block = block
                marks = [Mark("default", name, value) for name, value in block.slots.items()]
                for sentence in block.sentences:
                    self._finish(
                        sentence.expression, first, last, (Mark("intent", intent.name), *marks)
                    )

    def _add(self, part: hassil.Expression, frontier: _Frontier) -> _Frontier:
        self.parts += 1 + len(frontier)
        if self.parts > 2 * MOST_PARTS:
            cause = f"with its rules written out, the grammar has over {MOST_PARTS:,} parts"
            raise InputError(self.path, cause)
        match part:
            case hassil.TextChunk(text):
                for piece in re.findall(r"\s+|\S+", text):
                    if piece.isspace():
                        frontier = self._space(frontier)
                    else:
                        frontier = {_with(key, piece): state for key, state in frontier.items()}
                return frontier
            case hassil.Alternative(items):
                return self._union(self._add(item, frontier) for item in _spoken(items))
            case hassil.Permutation(items) if len(items) > 1:
                orders = part.iterate_permutations()
                return self._union(self._add(rest, self._add(a, frontier)) for a, rest in orders)
            case hassil.Group(items):
                for item in items:
                    frontier = self._add(item, frontier)
                return frontier
            case hassil.RuleReference(name):
                rule = self.block.expansion_rules.get(name) or self.intents.expansion_rules.get(
                    name
                )
                if rule is None:
                    raise InputError(self.path, f"the expansion rule <{name}> is not defined")
                return self._add(rule.expression, frontier)
        assert isinstance(part, hassil.ListReference)
        slot = _Slot(part.list_name, None if part.is_capture else part.slot_name)
        # Two lists in one word, as in {hours}:{minutes}, are for typed text.
        return {key._replace(slot=slot): state for key, state in frontier.items() if not key.slot}

    def _space(self, frontier: _Frontier) -> _Frontier:
        """Finishes each word."""
        return self._union(self._end_word(key, state) for key, state in frontier.items())

    def _end_word(self, key: _Pending, state: int) -> _Frontier:
        before, slot, after, has_keyword = key
        has_keyword = has_keyword or fold_case(before) in (self.block.required_keywords or ())
        if slot:
            if (number := self.lists.word_class(slot.list_name, self.block, before, after)) is None:
                return {}
            cost = WILDCARD_COST if (OTHER_SPEECH,) in self.transducer.classes[number] else 1.0
            opened, closed = ((OPEN,), (Mark("slot", slot.name),)) if slot.name else ((), ())
            state = self._arc(self._arc(state, marks=opened), word=number, marks=closed, cost=cost)
        else:
            for word in spoken_words(before):
                self.transducer.places.setdefault(word, (self.path, None))
                state = self._arc(state, word=word)
        return {_Pending(has_keyword=has_keyword): state}

    def _union(self, frontiers: Iterable[_Frontier]) -> _Frontier:
        ends: dict[_Pending, dict[int, None]] = {}
        for frontier in frontiers:
            for key, state in frontier.items():
                ends.setdefault(key, {})[state] = None
        united = {}
        for key, (first, *others) in ends.items():
            united[key] = self._arc(first) if others else first
            for state in others:
                self._arc(state, united[key])
        return united

    def _finish(self, part: hassil.Expression, state: int, target: int, marks: Marks = ()) -> None:
        start = _Pending(has_keyword=not self.block.required_keywords)
        if (end := self._space(self._add(part, {start: state})).get(_Pending())) is not None:
            self._arc(end, target, marks=marks)

    def _arc(
        self,
        source: int,
        target: int | None = None,
        word: str | int | None = None,
        marks: Marks = (),
        cost: float = 0.0,
    ) -> int:
        """Returns its target, which is a new state unless one is given."""
        target = next(self.new_states) if target is None else target
        self.transducer.arcs.append(Arc(source, target, word, marks, cost))
        return target


def _with(key: _Pending, letters: str) -> _Pending:
    if key.slot:
        return key._replace(after=key.after + letters)
    return key._replace(before=key.before + letters)


def _spoken(items: list[hassil.Expression]) -> list[hassil.Expression]:
    """Without the alternatives that differ only in print, as in `( |-)` and `(%| percent)`."""
    texts = list(map(_text, items))
    if " " in texts and not "".join(texts).strip(" -"):
        return [items[texts.index(" ")]]
    if not any(map(str.isalnum, "".join(texts))):
        return items
    return [item for item, text in zip(items, texts, strict=True) if text.strip() not in _SIGNS]


def _text(part: hassil.Expression) -> str:
    if isinstance(part, hassil.Group):
        return "".join(map(_text, part.items))
    return part.text if isinstance(part, hassil.TextChunk) else "words"
