"""Fresh training examples for each step: utterances cut, joined, retimed and distorted."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from asr.frontend import AudioFrontEnd
from asr.frontend.spectra import mean_power, stacked_rows
from asr.training.augmentation.backgrounds import Backgrounds, Example
from asr.training.augmentation.distortion import (
    AugmentationConfig,
    Distorter,
    random_curve,
    relative_logs,
)
from asr.training.augmentation.non_words import FADE, SHORTEST_SOURCE, faded_together, non_word
from asr.training.recordings import Recording, are_single_words

TEMPO, TEMPO_SWING = 0.25, 0.12  # log ratios: for the utterance, and within it
LONGEST_PAUSE = 35  # frames
CLIPPED = 7  # frames of speech that a late start or early stop may cut off
GATE_DECIBELS, SHORTEST_GATED = (6, 25), 12  # below the loudest frame; frames
JOINED_FRAMES = 120  # shorter utterances are sometimes strung together
JOIN_CHANCE, TRIM_CHANCE, PAUSE_CHANCE = 0.15, 0.5, 0.45
SPLICE_CHANCE, NO_SPEECH_CHANCE, EMPTY_ROOM_CHANCE = 0.3, 0.015, 0.025
# A single command has no neighbours to vouch for it, so it needs more examples of what it is not.
NON_WORD_CHANCE, NON_COMMAND_CHANCE = 0.12, 0.25


class Augmenter:
    """Called with some recordings' numbers, it gives new examples of them."""

    def __init__(
        self,
        recordings: Sequence[Recording],
        targets: Sequence[np.ndarray],
        front_end: AudioFrontEnd,
        silence: int,
        garbage: int,
        augmentation: AugmentationConfig,
    ) -> None:
        self.examples = [(r.spectra, labels) for r, labels in zip(recordings, targets, strict=True)]
        self.front_end, self.silence, self.garbage = front_end, silence, garbage
        self.distort = Distorter(front_end, augmentation)
        self.backgrounds = Backgrounds(self.examples, silence)
        self.words = [recording.words for recording in recordings]
        usual = NON_COMMAND_CHANCE if are_single_words(recordings) else NON_WORD_CHANCE
        self.non_word_chance = augmentation.non_word_chance or usual
        self.gate_chance = augmentation.gate_chance
        self.same_speaker = _alike([recording.speaker for recording in recordings])
        takes = _alike([(recording.words, recording.speaker) for recording in recordings])
        pairs = zip(takes, _alike(self.words), strict=True)
        self.same_words = [own if len(own) > 1 else anyone for own, anyone in pairs]

    def __call__(
        self, chosen: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        spectra, labels = zip(*(self._example(number, rng) for number in chosen), strict=True)
        lengths, stack = np.array([len(part) for part in labels]), self.front_end.stack
        features, stacked = self.front_end.features(np.concatenate(spectra), lengths)
        return features, np.concatenate(labels)[stacked_rows(lengths, stack)[0]], stacked

    def _example(self, number: int, rng: np.random.Generator) -> Example:
        parts = [self._framed(number, rng)]
        if len(parts[0][1]) < JOINED_FRAMES and rng.random() < JOIN_CHANCE:
            for _ in range(rng.integers(1, 4)):
                parts.append(self._framed(self._by_same_speaker(number, rng), rng))
        if rng.random() < self.non_word_chance and (odd := self._non_word(number, rng)):
            parts = parts if rng.random() < 0.3 else []
            parts.insert(rng.integers(len(parts) + 1), odd)
        spectra, labels = map(np.concatenate, zip(*parts, strict=True))
        if rng.random() < self.distort.strength * NO_SPEECH_CHANCE:
            spectra, labels[:] = self.distort.noise(len(labels), rng), self.silence
        elif self.backgrounds.rooms and rng.random() < EMPTY_ROOM_CHANCE:
            spectra, labels[:] = self.backgrounds.room(len(labels), rng), self.silence
        pace = np.exp(rng.uniform(-TEMPO, TEMPO) + TEMPO_SWING * random_curve(len(labels), 12, rng))
        times = np.cumsum(pace)
        rows = np.searchsorted(times, np.arange(rng.random() * times[0], times[-1]))
        return self.distort(self.backgrounds(spectra[rows], rng), rng), labels[rows]

    def _non_word(self, number: int, rng: np.random.Generator) -> Example | None:
        """In the place of this utterance's speech, between its own silences."""
        # Scraps of one word could add up to that word.
        sources = {self.words[n]: n for n in [self._by_same_speaker(number, rng) for _ in range(5)]}
        speeches = []
        for source in list(sources.values())[: rng.integers(1, 4)]:
            spectra, labels = self.examples[source]
            if (spoken := labels != self.silence).sum() >= SHORTEST_SOURCE:
                speeches.append(relative_logs(spectra)[spoken])
        spectra, labels = self.examples[number]
        if not speeches or not len(spoken := np.flatnonzero(labels != self.silence)):
            return None
        before = slice(max(spoken[0] - rng.integers(20), 0), spoken[0])
        after = slice(spoken[-1] + 1, spoken[-1] + 1 + rng.integers(20))
        sound = np.exp(non_word(speeches, rng)) * mean_power(spectra).max()
        return (
            np.concatenate([spectra[before], sound, spectra[after]]),
            np.concatenate([labels[before], np.full(len(sound), self.garbage), labels[after]]),
        )

    def _by_same_speaker(self, number: int, rng: np.random.Generator) -> int:
        return self.same_speaker[number][rng.integers(len(self.same_speaker[number]))]

    def _spliced(self, number: int, rng: np.random.Generator) -> Example:
        """Ending as another take of the same words does. So a join does not mark a non-word."""
        spectra, labels = self.examples[number]
        take = self.same_words[number][rng.integers(len(self.same_words[number]))]
        spoken = np.flatnonzero(labels != self.silence)
        if take == number or len(self.words[number]) != 1 or len(spoken) < SHORTEST_SOURCE:
            return spectra, labels
        cut, (other, own) = spoken[int(rng.uniform(0.25, 0.75) * len(spoken))], self.examples[take]
        if not len(places := np.flatnonzero(own[:-FADE] == labels[cut])):
            return spectra, labels
        resumed = places[rng.integers(len(places))]
        logs = faded_together(relative_logs(spectra)[: cut + FADE], relative_logs(other)[resumed:])
        return np.exp(logs) * mean_power(spectra).max(), np.append(labels[:cut], own[resumed:])

    def _framed(self, number: int, rng: np.random.Generator) -> Example:
        """With less or more silence around it."""
        spliced = rng.random() < SPLICE_CHANCE
        spectra, labels = self._spliced(number, rng) if spliced else self.examples[number]
        spoken = np.flatnonzero(labels != self.silence)
        if len(spoken) and rng.random() < TRIM_CHANCE:
            before, after = rng.integers(-min(CLIPPED, len(spoken) // 4), 10, size=2)
            kept = slice(max(spoken[0] - before, 0), spoken[-1] + 1 + after)
            spectra, labels = spectra[kept], labels[kept]
        if rng.random() < PAUSE_CHANCE:
            before, after = rng.integers(LONGEST_PAUSE, size=2)
            room = np.minimum(spectra.min(axis=0) * 3, mean_power(spectra).max() * 1e-3)
            quiet = room * self.distort.hiss[rng.integers(1000) :][: before + after]
            spectra = np.concatenate([quiet[:before], spectra, quiet[before:]])
            labels = np.concatenate(
                [np.full(before, self.silence), labels, np.full(after, self.silence)]
            )
        if self.gate_chance and rng.random() < self.gate_chance:
            kept = _gated(spectra, rng)
            spectra, labels = spectra[kept], labels[kept]
        return spectra, labels


def _gated(spectra: np.ndarray, rng: np.random.Generator) -> slice:
    power = mean_power(spectra)
    loud = np.flatnonzero(power >= power.max() * 10 ** (-rng.uniform(*GATE_DECIBELS) / 10))
    return slice(loud[0], loud[-1] + 1) if loud[-1] - loud[0] >= SHORTEST_GATED else slice(None)


def _alike(keys: Sequence[Hashable]) -> list[list[int]]:
    """For each key, the places of all that equal it."""
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return [places[key] for key in keys]
