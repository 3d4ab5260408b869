"""Random phrases, looked for where held-out speakers say them and where they do not."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from asr.frontend.mels import RATE
from asr.models.vocabulary import Vocabulary
from asr.pipeline.spotting.phrases import Phrases
from asr.pipeline.spotting.regressors import information, regressors
from asr.progress import progress
from recipes.wake_words.speech import Heard, Speech, Words, phones_within

PARTS = 16  # of the other speech, which are searched in turn
ENOUGH = 150  # false candidates for one phrase, which a short one soon has

Event = list[np.ndarray]  # a place where a phrase was found: the regressors from each window


class Trial(NamedTuple):
    phrase: Words
    phones: int
    nats: float
    true: list[Event]  # one for each take; empty if it was not found
    near: list[Event]  # of a phrase with another word, in the first take
    false: list[Event]  # in sentences
    hours: float  # of those sentences
    alone: list[Event]  # in other phrases that are said alone
    others: int  # how many of those were searched


class Part:
    """Some clips, whose windows can be filtered all at once."""

    def __init__(self, clips: Sequence[Heard]) -> None:
        self.clips = clips
        self.places = [(n, at) for n, heard in enumerate(clips) for at in range(len(heard.costs))]
        costs = [own for heard in clips for own in heard.costs]
        labels, longest = (costs[0].shape[1], max(map(len, costs))) if costs else (0, 0)
        self.stacked = np.full((longest, labels, len(costs)), np.inf, np.float32)
        for at, own in enumerate(costs):
            self.stacked[: len(own), :, at] = own


class Search:
    """For one phrase."""

    def __init__(
        self, vocabulary: Vocabulary, words: Words, surprisals: Mapping[str, float]
    ) -> None:
        self.words, self.phrases = words, Phrases(vocabulary, [words])
        self.units, self.step = self.phrases.units[0], vocabulary.model.front_end.frame_seconds
        self.nats = information(self.units, surprisals)

    def in_take(self, take: Heard) -> Event:
        first, last = take.clip.word_times[[0, -1], [0, 1]]
        return [row for _, a, b, row in self._found(Part([take])) if first < (a + b) / 2 < last]

    def false_events(self, part: Part) -> Iterator[Event]:
        """Leaves out the phrase itself, and other words that hold exactly its phones."""
        for number, found in groupby(
            sorted(self._found(part), key=itemgetter(0, 1)), itemgetter(0)
        ):
            clip, events, latest = part.clips[number].clip, list[Event](), -np.inf
            for _, start, end, row in found:
                near = (clip.word_times[:, 1] > start) & (clip.word_times[:, 0] < end)
                words = [clip.words[at] for at in np.flatnonzero(near)]
                sounds = phones_within(clip, start - RATE / 5, end + RATE / 5)
                if _holds(words, self.words) or _holds(sounds, self.units):
                    continue
                if (start + end) / 2 > latest:
                    latest = end
                    events.append([])
                events[-1].append(row)
            yield from events

    def _found(self, part: Part) -> Iterator[tuple[int, float, float, np.ndarray]]:
        """The clip's number, the times in samples, and the regressors."""
        if not (part.places and (possible := self.phrases.possible(part.stacked)).any()):
            return
        places = [part.places[at] for at in np.flatnonzero(possible)]
        costs = [part.clips[number].costs[at] for number, at in places]
        for found in self.phrases.candidates(np.concatenate(costs), np.array([*map(len, costs)])):
            number, at = places[found.window]
            window, times = part.clips[number].windows[at], found.seconds(self.step)
            if window.holds(*times):
                start, end = RATE * (window.start + np.array(times))
                yield number, start, end, regressors(found, window, self.nats, self.step)


def run_trials(
    vocabulary: Vocabulary, speech: Speech, surprisals: Mapping[str, float], seed: int = 0
) -> list[Trial]:
    rng, trials = np.random.default_rng(seed), []
    spare = sorted({word for words in speech.takes for word in words})
    sentences, alone = (
        [
            Part([clips[at] for at in own])
            for own in np.array_split(rng.permutation(len(clips)), PARTS)
        ]
        for clips in (speech.sentences, [takes[0] for takes in speech.takes.values()])
    )
    for words, takes in progress(list(speech.takes.items()), "Spotting random phrases"):
        search = Search(vocabulary, words, surprisals)
        near = Search(vocabulary, _near_miss(words, spare, rng), surprisals)
        false, searched = _until_enough(search, sentences)
        false_alone, others = _until_enough(search, alone[: PARTS // 2])
        trials.append(
            Trial(
                words,
                len(search.units),
                search.nats,
                [search.in_take(take) for take in takes],
                list(near.false_events(Part(takes[:1]))),
                false,
                sum(heard.seconds for heard in searched) / 3600,
                false_alone,
                len(others),
            )
        )
    return trials


def _until_enough(search: Search, parts: Sequence[Part]) -> tuple[list[Event], list[Heard]]:
    """The false candidates, and the clips that were searched for them."""
    events, searched = list[Event](), list[Heard]()
    for part in parts:
        events += search.false_events(part)
        searched += part.clips
        if len(events) >= ENOUGH:
            break
    return events, searched


def _near_miss(words: Words, spare: Sequence[str], rng: np.random.Generator) -> Words:
    """With its first or last word replaced, or if it has only one, with another beside it."""
    other, cut = spare[int(rng.integers(len(spare)))], len(words) > 1
    return (other, *words[cut:]) if rng.random() < 0.5 else (*words[: len(words) - cut], other)


def _holds(whole: Sequence[str], part: Sequence[str]) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(whole)} "
