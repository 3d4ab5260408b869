"""Made-up grammars for a sentence: some that hold it among rivals, and some that nearly do."""

import random
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from asr.graph.compiled import Graph
from asr.models.vocabulary import Vocabulary
from recipes.english_model.assembly import WEAK_WORDS

# How much a trial counts: inside the grammar, or as a near miss of some kind. A pause cuts a number
# short, and a stray word is overheard, more often than a whole sentence is said nearly right.
INSIDE, WRONG_LENGTH, OTHER_WORD, OTHER_SENTENCE = 1.0, 0.6, 0.2, 0.005


class Choice(NamedTuple):
    """One place in a made-up grammar."""

    words: Sequence[str]
    optional: bool = False
    repeats: bool = False


class Grammars:
    def __init__(self, vocabulary: Vocabulary, tokens: list[str], rng: random.Random) -> None:
        self.digits, self.tokens, self.rng = vocabulary.model.words, tokens, rng
        self.types = sorted({*tokens, *self.digits})
        lexicon = vocabulary.pronouncer.lexicon_and_guesses(self.types)[0]
        self.ways = {word: {entry.phones for entry in lexicon[word]} for word in self.types}

    def __call__(self, words: list[str]) -> Iterator[tuple[list[Choice], float]]:
        """Grammars for what was said, each with how much it counts."""
        rng, digits = self.rng, Choice(self.digits)
        outside = OTHER_SENTENCE if len(words) > 1 else OTHER_WORD
        if words and set(words) <= set(self.digits):
            yield [digits._replace(repeats=True)], INSIDE
        if 0 < len(words) <= 8 and WEAK_WORDS.isdisjoint(words):  # a string of a fixed length
            listed = [d for d in self.digits if not any(self._alike(d, word) for word in words)]
            for length in range(max(len(words) - 1, 1), len(words) + 2):
                yield (
                    [Choice([*words, *listed])] * length,
                    INSIDE if length == len(words) else WRONG_LENGTH,
                )
        if not any(self._alike(word, digit) for word in words for digit in self.digits):
            yield [digits._replace(repeats=True)], outside
        if not words or rng.random() < 0.3:
            others = self._others(words, rng.randint(1, max(len(words), 1)))
            yield [Choice([word, *self._others(words, 4)]) for word in others], outside
        if WEAK_WORDS.issuperset(words):
            return
        rivals = [0, 0, 2, 4, 10] if len(words) > 1 else [4, 10, 30]
        sentence = [
            Choice([word, *self._others([word], (word not in WEAK_WORDS) * rng.choice(rivals))])
            for word in words
        ]
        for _ in range(len(words) // 3):
            extra = Choice(self._others(words, rng.randint(1, 4)), optional=True)
            sentence.insert(rng.randint(0, len(sentence)), extra)
        yield sentence, INSIDE
        # Sentences mostly differ in their longer words, and rivals are often alike in length.
        sizes = [
            0 if c.optional or c.words[0] in WEAK_WORDS else self._size(c.words[0])
            for c in sentence
        ]
        [at] = rng.choices(range(len(sentence)), sizes)
        before, word, after = sentence[:at], sentence[at].words[0], sentence[at + 1 :]
        others = self._others([word], 40)
        if rng.random() < 0.7:
            others.sort(key=lambda other: abs(self._size(other) - self._size(word)))
        replaced = Choice(others[: rng.choice([1, 4, 10])])
        yield [*before, replaced, *after], outside
        if len(words) == 1:  # said alone, a word is clear enough to be told from its neighbours
            yield [Choice(self._neighbours(word))], outside
        if len(words) > 1 and rng.random() < 0.6:
            yield [*before, *after], outside
        else:
            yield (
                [*before, Choice(self._others(words, rng.randint(1, 10))), sentence[at], *after],
                outside,
            )

    def _others(self, words: Sequence[str], count: int) -> list[str]:
        """Common words and rare ones, none of which sounds nearly the same as one of these."""
        others: list[str] = []
        while len(others) < count:
            other = self.rng.choice(self.rng.choice([self.tokens, self.types]))
            others += [other] * (
                other not in WEAK_WORDS and not any(self._alike(other, word) for word in words)
            )
        return others

    def _neighbours(self, word: str) -> list[str]:
        own = min(self.ways[word])
        others = [
            other
            for other in self.types
            if other not in WEAK_WORDS and self.ways[word].isdisjoint(self.ways[other])
        ]
        return nsmallest(3, others, lambda other: Levenshtein.distance(own, min(self.ways[other])))

    def _size(self, word: str) -> int:
        return max(map(len, self.ways[word]))

    def _alike(self, first: str, second: str) -> bool:
        """Nobody would design a grammar whose words differ so little."""
        pairs = [(a, b) for a in self.ways[first] for b in self.ways[second]]
        return any(
            Levenshtein.distance(a, b) <= 1 or Levenshtein.normalized_distance(a, b) < 0.5
            for a, b in pairs
        )


def acceptor(grammar: Sequence[Choice], ids: dict[str, int]) -> Graph:
    arcs = []
    for at, (words, optional, repeats) in enumerate(grammar):
        arcs += [(at, at + 1, ids[w], ids[w], np.log(len(words))) for w in dict.fromkeys(words)]
        arcs += [(at, at + 1, 0, 0, 0.0)] * optional + [(at + 1, at, 0, 0, 0.0)] * repeats
    return Graph.of_arcs(arcs, {len(grammar): 0.0})
