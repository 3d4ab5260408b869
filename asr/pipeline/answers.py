"""What a result tells a program: its intent, tags and slots, and how sure those can be."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod

from asr.formats.lexicon import Lexicon, homophones
from asr.graph.meaning import Interpreter
from asr.pipeline.results import Result, Slot


@dataclass(frozen=True)
class Answers:
    meaning: Interpreter
    homophones: Mapping[str, Sequence[str]]  # for a word that has any: all that sound like it

    @classmethod
    def of(cls, meaning: Interpreter, lexicon: Lexicon) -> "Answers":
        return cls(meaning, {word: group for group in homophones(lexicon) for word in group})

    def __call__(self, words: Sequence[str]) -> object | None:
        """None without slots, since a program may then read the words themselves."""
        meaning = self.meaning(words)
        return meaning.answer if meaning.slots else None

    def understood(self, result: Result) -> Result:
        names = [word.word for word in result.words]
        if not self.homophones.keys().isdisjoint(names):
            result = self._shared(result, names)
        (intent, tags, spans), slots = self.meaning(names), {}
        for slot, (value, first, end) in spans.items():
            own = result.words[first:end] or result.words  # a default rests on the whole sentence
            sureness = round(prod(word.confidence for word in own), 3)
            slots[slot] = Slot(value, own[0].start, own[-1].end, sureness)
        return replace(result, tags=tags, intent=intent, slots=slots)

    def _shared(self, result: Result, names: list[str]) -> Result:
        """No evidence tells JON from JOHN, so their meanings divide the confidence."""
        counts = [self._meanings(names, at) for at in range(len(names))]
        words = tuple(
            word._replace(confidence=round(word.confidence / count, 3))
            for word, count in zip(result.words, counts, strict=True)
        )
        return replace(result, words=words, confidence=round(result.confidence / prod(counts), 3))

    def _meanings(self, names: list[str], at: int) -> int:
        others = self.homophones.get(names[at], ())
        found = (self.meaning([*names[:at], other, *names[at + 1 :]]) for other in others)
        return len({repr(each.answer) for each in found if any(each)}) or 1
