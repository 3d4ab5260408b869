"""Words that sound the same, such as JON and JOHN. No evidence tells them apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

from asr.formats.lexicon import Lexicon, homophones
from asr.graph.meaning import Interpreter
from asr.pipeline.results import Word


@dataclass(frozen=True)
class Homophones:
    meaning: Interpreter
    groups: Mapping[str, Sequence[str]]  # for a word that has any: all that sound like it

    @classmethod
    def of(cls, meaning: Interpreter, lexicon: Lexicon) -> "Homophones":
        return cls(meaning, {word: group for group in homophones(lexicon) for word in group})

    def shared(self, words: tuple[Word, ...], confidence: float) -> tuple[tuple[Word, ...], float]:
        """The confidences, divided among the meanings that the same sounds have in the grammar."""
        names = [word.word for word in words]
        counts = [self._meanings(names, at) for at in range(len(names))]
        shares = (round(w.confidence / n, 3) for w, n in zip(words, counts, strict=True))
        return (
            tuple(w._replace(confidence=share) for w, share in zip(words, shares, strict=True)),
            round(confidence / prod(counts), 3),
        )

    def _meanings(self, names: list[str], at: int) -> int:
        others = self.groups.get(names[at], ())
        found = (self.meaning([*names[:at], other, *names[at + 1 :]]) for other in others)
        return len({repr(each.answer) for each in found if any(each)}) or 1
