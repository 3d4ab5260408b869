"""Calibrating the confidences on held-out speakers, under made-up grammars and near misses."""

import random
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from heapq import nsmallest
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from asr.frontend.mels import RATE
from asr.graph.compiled import Graph
from asr.graph.compose import weighted
from asr.models.model import Model
from asr.models.vocabulary import MOST_RIVAL_WORDS, Vocabulary
from asr.pipeline.decoder import Decoder
from asr.pipeline.evidence import LEAD_OF_LOOP, WORST_STRETCH
from asr.pipeline.rivals import Rivals, runner_up
from asr.pipeline.scoring import score
from asr.progress import progress
from asr.report.accuracy import correct_words
from asr.search.engine import relative, search_each
from asr.training.calibration import Outcomes
from recipes.english_model.assembly import WEAK_WORDS
from recipes.english_model.examples import Examples

UTTERANCES, BATCH = 5_000, 100
SECONDS = (0.8, 1.0, 1.5, 2.5, 4.0, 6.0)
CLEAN_SHARE = 0.5
# Learners often say something other than their transcript, which would teach too much lenience.
SHARES = {
    "audiobooks": 0.55,
    "synthetic": 0.2,
    "spelling": 0.08,
    "commands": 0.08,
    "digits": 0.06,
    "learners": 0.03,
}
# How much a trial counts: inside the grammar, or as a near miss of some kind. A pause cuts a number
# short, and a stray word is overheard, more often than a whole sentence is said nearly right.
INSIDE, WRONG_LENGTH, OTHER_WORD, OTHER_SENTENCE = 1.0, 0.6, 0.07, 0.005
LUCKY_SHARE = 0.025  # of right results: those that fit worst, being mislabelled or drowned in noise


class Choice(NamedTuple):
    """One place in a made-up grammar."""

    words: Sequence[str]
    optional: bool = False
    repeats: bool = False


class Heard(NamedTuple):
    words: list[str]
    costs: np.ndarray  # relative


def calibrated(model: Model, held_out: Examples, seed: int) -> Model:
    evidence, words_right, right, counts = decode_all(model, listen(model, held_out, seed), seed)
    misfit = evidence.utterances[:, WORST_STRETCH]
    lucky = right & (misfit > np.quantile(misfit[right], 1 - LUCKY_SHARE))
    # Where the word loop makes the same mistake, a wrong length is a near miss like any other.
    counts[(counts == WRONG_LENGTH) & (evidence.utterances[:, LEAD_OF_LOOP] == 0)] = OTHER_SENTENCE
    calibration = evidence.calibrated(model.calibration, words_right, right, counts * ~lucky)
    return replace(model, calibration=calibration)


def listen(model: Model, held_out: Examples, seed: int) -> list[Heard]:
    rng, heard = np.random.default_rng(seed), []
    held_out = copy(held_out)
    held_out.shares = SHARES
    for _ in progress(range(UTTERANCES), "Scoring held-out speech"):
        size = round(RATE * rng.choice(SECONDS))
        example = (held_out.spoken if rng.random() < CLEAN_SHARE else held_out.draw)(size, rng)
        heard.append(Heard(example.words, relative(score(model, [example.samples]).costs)[0]))
    return heard


def decode_all(model: Model, heard: Sequence[Heard], seed: int) -> Outcomes:
    vocabulary, tokens = Vocabulary(model), [word for each in heard for word in each.words]
    grammars, parts = _Grammars(vocabulary, tokens, random.Random(seed)), []
    for at in progress(range(0, len(heard), BATCH), "Decoding near misses"):
        trials = [(each, *g) for each in heard[at : at + BATCH] for g in grammars(each.words)]
        parts.append(_decode(vocabulary, trials))
    return Outcomes.join(parts)


class _Grammars:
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


def _decode(vocabulary: Vocabulary, trials: list[tuple[Heard, list[Choice], float]]) -> Outcomes:
    model = vocabulary.model
    words = sorted(
        {word for _, grammar, _ in trials for choice in grammar for word in choice.words}
    )
    composer, ids = vocabulary.composer(words), {word: n for n, word in enumerate(words, 1)}
    weights = model.language_weight, model.word_penalty
    graphs = [composer.compose(weighted(_acceptor(g, ids), *weights)) for _, g, _ in trials]
    costs = np.concatenate([heard.costs for heard, _, _ in trials])
    lengths = np.array([len(heard.costs) for heard, _, _ in trials])
    search, step = partial(search_each, graphs), model.front_end.frame_seconds
    paths = search(costs, lengths)
    second = runner_up(search, paths, costs, lengths, 1.0, step, np.zeros(len(costs), bool))
    loops = [
        [Choice(sorted({w for choice in g for w in choice.words}), repeats=True)]
        for _, g, _ in trials
    ]
    graphs = [composer.compose(weighted(_acceptor(loop, ids), *weights)) for loop in loops]
    looped = search_each(graphs, costs, lengths)
    unused = [len(loop.words) > MOST_RIVAL_WORDS for [loop] in loops]
    looped = replace(looped, costs=np.where(unused, np.inf, looped.costs))
    found = paths.sentences
    pairs = [(t[0].words, [words[n] for n in own]) for t, own in zip(trials, found, strict=True)]
    return Outcomes(
        Decoder.of_graph(model, graphs[0], words).evidence(
            paths, costs, lengths, Rivals(second, looped)
        ),
        np.array([right for pair in pairs for right in correct_words(*pair)]),
        np.array([said == result for said, result in pairs]),
        np.isfinite(paths.costs) * [count for _, _, count in trials],
    )


def _acceptor(grammar: Sequence[Choice], ids: dict[str, int]) -> Graph:
    arcs = []
    for at, (words, optional, repeats) in enumerate(grammar):
        arcs += [(at, at + 1, ids[w], ids[w], np.log(len(words))) for w in dict.fromkeys(words)]
        arcs += [(at, at + 1, 0, 0, 0.0)] * optional + [(at + 1, at, 0, 0, 0.0)] * repeats
    return Graph.of_arcs(arcs, {len(grammar): 0.0})
