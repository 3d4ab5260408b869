"""Calibrating the confidences on held-out speakers, under made-up grammars and near misses."""

import random
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import soxr

from asr.frontend.mels import RATE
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
from recipes.english_model.examples import MARGIN, Examples, through_microphone
from recipes.english_model.labels import Clip
from recipes.english_model.near_misses import (
    OTHER_SENTENCE,
    WRONG_LENGTH,
    Choice,
    Grammars,
    acceptor,
)

UTTERANCES, SINGLE_WORDS, BACKGROUNDS, BATCH = 5_000, 2_000, 1_500, 100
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
SINGLE_SHARES = {
    "audiobooks": 0.47,
    "commands": 0.23,
    "synthetic": 0.17,
    "spelling": 0.1,
    "learners": 0.03,
}
PAUSE = RATE // 10
LUCKY_SHARE = 0.025  # of right results: those that fit worst, being mislabelled or drowned in noise


class Heard(NamedTuple):
    words: list[str]
    costs: np.ndarray  # relative

    @classmethod
    def of(cls, model: Model, words: list[str], samples: np.ndarray) -> "Heard":
        return cls(words, relative(score(model, [samples]).costs)[0])


def calibrated(model: Model, held_out: Examples, seed: int) -> Model:
    kinds = sentences, single_words, backgrounds
    heard = [each for kind in kinds for each in kind(model, held_out, seed)]
    evidence, words_right, right, counts = decode_all(model, heard, seed)
    misfit = evidence.utterances[:, WORST_STRETCH]
    single = np.bincount(evidence.owners, minlength=len(right)) == 1
    worst = [np.quantile(misfit[right & own], 1 - LUCKY_SHARE) for own in (single, ~single)]
    lucky = right & (misfit > np.where(single, *worst))
    # Where the word loop makes the same mistake, a wrong length is a near miss like any other.
    counts[(counts == WRONG_LENGTH) & (evidence.utterances[:, LEAD_OF_LOOP] == 0)] = OTHER_SENTENCE
    calibration = evidence.calibrated(model.calibration, words_right, right, counts * ~lucky)
    return replace(model, calibration=calibration)


def sentences(model: Model, held_out: Examples, seed: int) -> Iterator[Heard]:
    """Runs of words, and noise alone."""
    rng, held_out = np.random.default_rng(seed), copy(held_out)
    held_out.shares = SHARES
    for _ in progress(range(UTTERANCES), "Scoring held-out speech"):
        size = round(RATE * rng.choice(SECONDS))
        example = (held_out.spoken if rng.random() < CLEAN_SHARE else held_out.draw)(size, rng)
        if len(example.words) != 1:
            yield Heard.of(model, example.words, example.samples)


def single_words(model: Model, held_out: Examples, seed: int) -> Iterator[Heard]:
    """Only those that a pause follows, which are said in full, as a word that stands alone is.

    One from the middle of a sentence is often slurred, and would teach too much lenience.
    """
    rng = np.random.default_rng(seed)
    for kind, share in SINGLE_SHARES.items():
        words = [word for clip in held_out.speech[kind] for word in _before_pauses(clip)]
        for at in rng.integers(len(words), size=round(share * SINGLE_WORDS)):
            word, samples = words[at]
            samples = np.pad(samples / np.float32(2**15), rng.integers(RATE // 16, RATE // 3, 2))
            samples = soxr.resample(samples, np.exp(rng.uniform(-0.1, 0.1)), 1)
            is_clean = rng.random() < CLEAN_SHARE
            yield Heard.of(model, [word], samples if is_clean else held_out.distorted(samples, rng))


def backgrounds(model: Model, held_out: Examples, seed: int) -> Iterator[Heard]:
    """Somebody talks far off, under the noise. A stream hears scraps of that all day."""
    rng = np.random.default_rng(seed)
    for _ in range(BACKGROUNDS):
        size = round(RATE * rng.uniform(1, 2))
        talk = held_out.distant_talk(size, rng)
        sound = held_out.noises.draw(size, rng)[1] + rng.uniform(0.1, 0.7) * talk
        yield Heard.of(model, [], through_microphone(sound, rng))


def _before_pauses(clip: Clip) -> Iterator[tuple[str, np.ndarray]]:
    starts, ends = clip.word_times.T
    earliest, latest = np.append(0, ends[:-1]), np.append(starts[1:], len(clip.samples) + PAUSE)
    firsts, lasts = np.maximum(starts - MARGIN, earliest), np.minimum(ends + MARGIN, latest)
    for at in np.flatnonzero(latest - ends >= PAUSE):
        if clip.words[at] not in WEAK_WORDS:
            yield clip.words[at], clip.samples[firsts[at] : lasts[at]]


def decode_all(model: Model, heard: Sequence[Heard], seed: int) -> Outcomes:
    vocabulary, tokens = Vocabulary(model), [word for each in heard for word in each.words]
    grammars, parts = Grammars(vocabulary, tokens, random.Random(seed)), []
    for at in progress(range(0, len(heard), BATCH), "Decoding near misses"):
        trials = [(each, *g) for each in heard[at : at + BATCH] for g in grammars(each.words)]
        parts.append(_decode(vocabulary, trials))
    return Outcomes.join(parts)


def _decode(vocabulary: Vocabulary, trials: list[tuple[Heard, list[Choice], float]]) -> Outcomes:
    model = vocabulary.model
    words = sorted(
        {word for _, grammar, _ in trials for choice in grammar for word in choice.words}
    )
    composer, ids = vocabulary.composer(words), {word: n for n, word in enumerate(words, 1)}
    weights = model.language_weight, model.word_penalty
    graphs = [composer.compose(weighted(acceptor(g, ids), *weights)) for _, g, _ in trials]
    costs = np.concatenate([heard.costs for heard, _, _ in trials])
    lengths = np.array([len(heard.costs) for heard, _, _ in trials])
    search, step = partial(search_each, graphs), model.front_end.frame_seconds
    paths = search(costs, lengths)
    second = runner_up(search, paths, costs, lengths, 1.0, step, np.zeros(len(costs), bool))
    loops = [
        [Choice(sorted({w for choice in g for w in choice.words}), repeats=True)]
        for _, g, _ in trials
    ]
    graphs = [composer.compose(weighted(acceptor(loop, ids), *weights)) for loop in loops]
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
