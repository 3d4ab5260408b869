"""Held-out speech as the spotter hears it: whole sentences, and random phrases cut out of them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import soxr

from asr.frontend.mels import RATE
from asr.models.model import Model
from asr.pipeline.scoring import score
from asr.pipeline.spotting.regressors import MOST_PHONES
from asr.pipeline.spotting.windows import SHORTEST_SECONDS, Window, Windows
from asr.progress import progress
from asr.search.engine import relative
from recipes.english_model.examples import FADE, Examples
from recipes.english_model.labels import PHONES, Clip

KINDS = ("audiobooks", "learners", "synthetic")
COMMON_WORDS = 60  # nobody looks for a phrase that begins or ends with one of the commonest
SIZES, EACH_SIZE = range(2, MOST_PHONES + 1), 120  # in phones; phrases
CLEAN_SHARE = 0.4
# Each take of a phrase: its name, and the seconds of its sentence that stay before and after it.
TAKES = (("alone", 0, 0), ("alone", 0, 0), ("first", 0, 0.7), ("within", 1, 0.7))
SPEEDS = 0.85, 1.1  # a phrase that is said for its own sake is slower than one in a sentence

Words = tuple[str, ...]


class Heard(NamedTuple):
    clip: Clip  # without its samples
    seconds: float
    windows: list[Window]  # without their samples
    costs: list[np.ndarray]  # of each window; relative


class Speech(NamedTuple):
    sentences: list[Heard]
    takes: dict[Words, list[Heard]]  # in the order of TAKES


def hear_all(model: Model, held_out: Examples, seed: int = 0) -> Speech:
    rng = np.random.default_rng(seed)
    clips = [clip for kind in KINDS for clip in held_out.speech[kind]]
    sentences = [_hear(model, clip, held_out, rng) for clip in progress(clips, "Scoring sentences")]
    takes = {
        words: [
            _hear(model, _cut(*place, before, after, rng.uniform(*SPEEDS)), held_out, rng)
            for _, before, after in TAKES
        ]
        for words, place in progress(list(_draw(clips, rng).items()), "Scoring random phrases")
    }
    return Speech(sentences, takes)


def phones_within(clip: Clip, start: float, end: float) -> list[str]:
    inside = (clip.phones[:, 1] >= start) & (clip.phones[:, 2] <= end)
    return [PHONES[number] for number in clip.phones[inside, 0]]


def _hear(model: Model, clip: Clip, held_out: Examples, rng: np.random.Generator) -> Heard:
    """Most clips are put in a room, in noise and through another microphone."""
    samples, nothing = clip.samples / np.float32(2**15), np.empty(0)
    samples += 3e-4 * samples.max() * rng.standard_normal(len(samples), np.float32)
    if rng.random() > CLEAN_SHARE:
        samples = held_out.distorted(samples, rng)
    cutter = Windows(RATE, SHORTEST_SECONDS)
    windows = [*cutter.feed(samples), *cutter.finish()]
    return Heard(
        clip._replace(samples=nothing),
        len(samples) / RATE,
        [window._replace(samples=nothing) for window in windows],
        [relative(score(model, [window.samples]).costs)[0] for window in windows],
    )


def _draw(clips: Sequence[Clip], rng: np.random.Generator) -> dict[Words, tuple[Clip, slice]]:
    """Runs of one to three words that were said without a pause, each with one place."""
    counts = Counter(word for clip in clips for word in clip.words)
    common = {word for word, _ in counts.most_common(COMMON_WORDS)}
    by_size: dict[int, dict[Words, tuple[Clip, slice]]] = defaultdict(dict)
    for clip in clips:
        starts, ends = clip.word_times.T
        for first in range(len(starts)):
            for last in range(first, min(first + 3, len(starts))):
                paused = last > first and starts[last] - ends[last - 1] > RATE / 10
                if paused or ends[last] - starts[first] > 1.2 * RATE:
                    break
                if not {clip.words[first], clip.words[last]} & common:
                    size = len(phones_within(clip, starts[first], ends[last]))
                    by_size[size][clip.words[first : last + 1]] = clip, slice(first, last + 1)
    groups = [list(by_size[size].items()) for size in SIZES]
    return dict(own[at] for own in groups for at in rng.permutation(len(own))[:EACH_SIZE])


def _cut(clip: Clip, words: slice, before: float, after: float, speed: float) -> Clip:
    """These words with so many seconds of their sentence on each side, set in silence."""
    start, end = clip.word_times[words.start, 0], clip.word_times[words.stop - 1, 1]
    first = max(start - round(before * RATE), 0)
    samples = clip.samples[first : end + round(after * RATE)].astype(np.float32)
    samples[: len(FADE)] *= FADE
    samples[-len(FADE) :] *= FADE[::-1]
    padded, shift = np.pad(samples, RATE * 3 // 4), RATE * 3 // 4 - first
    phones = clip.phones[(clip.phones[:, 1] >= start) & (clip.phones[:, 2] <= end)]
    phones[:, 1:] = (phones[:, 1:] + shift) / speed
    times = (clip.word_times[words] + shift) / speed
    return Clip(clip.speaker, soxr.resample(padded, speed, 1), clip.words[words], times, phones)


def surprisals(speech: Speech) -> dict[str, float]:
    """Each phone's negative log frequency."""
    said = np.concatenate([heard.clip.phones[:, 0] for heard in speech.sentences])
    counts = np.bincount(said, minlength=len(PHONES))[1:] + 1
    return dict(zip(PHONES[1:], np.log(counts.sum() / counts).round(2).tolist(), strict=True))
