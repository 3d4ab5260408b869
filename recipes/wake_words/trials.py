"""Random phrases, looked for where held-out speakers say them and where they do not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from asr.frontend.mels import RATE
from asr.models.model import Model
from asr.models.vocabulary import Vocabulary
from asr.pipeline.scoring import score
from asr.pipeline.spotting.confidence import regressors
from asr.pipeline.spotting.phrases import Phrases
from asr.pipeline.spotting.windows import SHORTEST_SECONDS, Window, Windows
from asr.progress import progress
from asr.search.engine import relative
from recipes.english_model.examples import FADE, Examples
from recipes.english_model.labels import PHONES, Clip

KINDS = ("audiobooks", "learners", "synthetic")
COMMON_WORDS = 60  # nobody looks for a phrase that begins or ends with one of the commonest
SIZES, EACH_SIZE = range(2, 14), 50  # in phones; phrases
CLEAN_SHARE = 0.5
MOST_SEARCHED = 400  # windows of other speech for one phrase, which a short one soon reaches

Event = list[np.ndarray]  # a place where a phrase was found: the regressors from each window


class Trial(NamedTuple):
    phrase: tuple[str, ...]
    seconds: float
    true: list[Event]  # after a pause, and within its sentence; empty if it was not found
    false: list[Event]
    hours: float  # of other speech


class Heard(NamedTuple):
    clip: Clip
    window: Window  # without its samples
    costs: np.ndarray  # relative


def run_trials(model: Model, held_out: Examples, seed: int = 0) -> list[Trial]:
    rng, vocabulary = np.random.default_rng(seed), Vocabulary(model)
    clips = [clip for kind in KINDS for clip in held_out.speech[kind]]
    clips = [clips[at] for at in rng.permutation(len(clips))]
    others = [w for c in progress(clips, "Scoring speech") for w in _hear(model, c, held_out, rng)]
    hours = sum(len(clip.samples) for clip in clips) / RATE / 3600
    longest = max(len(heard.costs) for heard in others)
    stacked = np.full((longest, len(model.silent), len(others)), np.inf, np.float32)
    for at, heard in enumerate(others):
        stacked[: len(heard.costs), :, at] = heard.costs
    trials = []
    for words, place in progress(list(_draw(clips, rng).items()), "Spotting random phrases"):
        phrases, true = Phrases(vocabulary, [words]), []
        for clip in (_cut(*place, lead, RATE // 2 * int(rng.integers(2))) for lead in (0, RATE)):
            windows = [w for w in _hear(model, clip, held_out, rng) if phrases.possible(w.costs)]
            start, end = clip.word_times[0, 0], clip.word_times[-1, 1]
            rows = [
                row for _, a, b, row in _found(model, phrases, windows) if start < (a + b) / 2 < end
            ]
            true.append(rows)
        searched, share = np.flatnonzero(phrases.possible(stacked)), 1.0
        if len(searched) > MOST_SEARCHED:
            searched, share = searched[:MOST_SEARCHED], searched[MOST_SEARCHED] / len(others)
        false = _false_events(
            vocabulary, words, _found(model, phrases, [others[n] for n in searched])
        )
        trials.append(Trial(words, phrases.seconds[0], true, false, share * hours))
    return trials


Found = Iterator[tuple[Clip, float, float, np.ndarray]]  # with its times in samples, and regressors


def _found(model: Model, phrases: Phrases, heard: Sequence[Heard]) -> Found:
    if not heard:
        return
    costs, lengths = np.concatenate([h.costs for h in heard]), [len(h.costs) for h in heard]
    for found in phrases.candidates(costs, np.array(lengths)):
        (clip, window, _), times = heard[found.window], found.seconds(model.front_end.frame_seconds)
        if window.holds(*times):
            start, end = RATE * (window.start + np.array(times))
            yield clip, start, end, regressors(found, model, phrases.seconds[0])


def _false_events(vocabulary: Vocabulary, words: Sequence[str], found: Found) -> list[Event]:
    """Leaves out the phrase itself, and other words that hold exactly its phones."""
    lexicon, events = vocabulary.lexicon(words), list[Event]()
    phones = _spaced([phone for word in words for phone in lexicon[word][0].phones])
    ends: dict[int, float] = {}
    for clip, start, end, row in sorted(found, key=lambda each: (id(each[0]), each[1])):
        near = np.flatnonzero((clip.word_times[:, 1] > start) & (clip.word_times[:, 0] < end))
        sounds = _phones_within(clip, start - RATE / 5, end + RATE / 5)
        if _spaced(words) in _spaced([clip.words[n] for n in near]) or phones in _spaced(sounds):
            continue
        if (start + end) / 2 > ends.get(id(clip), 0):
            ends[id(clip)] = end
            events.append([])
        events[-1].append(row)
    return events


def _hear(model: Model, clip: Clip, held_out: Examples, rng: np.random.Generator) -> list[Heard]:
    """Half of the clips are put in a room, in noise and through another microphone."""
    samples = clip.samples / np.float32(2**15)
    samples += 3e-4 * samples.max() * rng.standard_normal(len(samples), np.float32)
    if rng.random() > CLEAN_SHARE:
        samples = held_out.distorted(samples, rng)
    cutter = Windows(RATE, SHORTEST_SECONDS)
    return [
        Heard(clip, w._replace(samples=np.empty(0)), relative(score(model, [w.samples]).costs)[0])
        for w in [*cutter.feed(samples), *cutter.finish()]
    ]


def _draw(
    clips: Sequence[Clip], rng: np.random.Generator
) -> dict[tuple[str, ...], tuple[Clip, slice]]:
    """Runs of one to three words that were said without a pause, each with one place."""
    counts = Counter(word for clip in clips for word in clip.words)
    common = {word for word, _ in counts.most_common(COMMON_WORDS)}
    by_size: dict[int, dict[tuple[str, ...], tuple[Clip, slice]]] = defaultdict(dict)
    for clip in clips:
        starts, ends = clip.word_times.T
        for first in range(len(starts)):
            for last in range(first, min(first + 3, len(starts))):
                paused = last > first and starts[last] - ends[last - 1] > RATE / 10
                if paused or ends[last] - starts[first] > 1.2 * RATE:
                    break
                if not {clip.words[first], clip.words[last]} & common:
                    size = len(_phones_within(clip, starts[first], ends[last]))
                    by_size[size][clip.words[first : last + 1]] = clip, slice(first, last + 1)
    groups = [list(by_size[size].items()) for size in SIZES]
    return dict(own[at] for own in groups for at in rng.permutation(len(own))[:EACH_SIZE])


def _cut(clip: Clip, words: slice, before: int, after: int) -> Clip:
    """These words with so many samples of their sentence on each side, set in silence."""
    times = clip.word_times[words]
    first = max(times[0, 0] - before, 0)
    samples = clip.samples[first : times[-1, 1] + after].astype(np.float32)
    samples[: len(FADE)] *= FADE
    samples[-len(FADE) :] *= FADE[::-1]
    padded, shift = np.pad(samples, RATE // 2), RATE // 2 - first
    return Clip(clip.speaker, padded, clip.words[words], times + shift, clip.phones[:0])


def _phones_within(clip: Clip, start: float, end: float) -> list[str]:
    inside = (clip.phones[:, 1] >= start) & (clip.phones[:, 2] <= end)
    return [PHONES[number] for number in clip.phones[inside, 0]]


def _spaced(symbols: Sequence[str]) -> str:
    return f" {' '.join(symbols)} "
