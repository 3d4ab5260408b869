"""Fresh training examples: runs of words, set among pauses, in another voice, room and noise."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import soxr

from asr.frontend.mels import RATE
from recipes.english_model.labels import Clip
from recipes.english_model.noises import Noises, colour, filtered, level, room_response
from recipes.english_model.voices import DIGITS

FRAME = RATE // 50
SHARES = {
    "audiobooks": 0.50,
    "learners": 0.15,
    "synthetic": 0.20,
    "spelling": 0.05,
    "commands": 0.04,
    "digits": 0.06,  # of the learners and the spelling, since digits are the default grammar
}
MARGIN = RATE // 6  # of a recording's own pause that is kept beside its words
FADE = np.linspace(0, 1, 80, dtype=np.float32)
NO_RESPONSE = np.ones(1, np.float32)


class Example(NamedTuple):
    samples: np.ndarray
    words: list[str]
    phones: np.ndarray  # as a Clip's

    def frame_labels(self, frames: int) -> np.ndarray:
        """The phone at the middle of each of so many equal frames; 0 is silence."""
        middles = (np.arange(frames) + 0.5) * len(self.samples) / frames
        places = np.searchsorted(self.phones[:, 2], middles)
        phones = np.vstack([self.phones, [0, 0, 0]])[places]
        return np.where(middles >= phones[:, 1], phones[:, 0], 0)


class Examples:
    shares = SHARES

    def __init__(self, speech: Mapping[str, Sequence[Clip]], noises: Noises) -> None:
        digits = set(DIGITS.upper().split())
        real = [*speech["learners"], *speech["spelling"]]
        self.speech = {**speech, "digits": [clip for clip in real if digits >= set(clip.words)]}
        self.noises, self.of_speaker = noises, defaultdict(list)
        for kind, clips in self.speech.items():
            for clip in clips:
                self.of_speaker[kind, clip.speaker].append(clip)

    def draw(self, size: int, rng: np.random.Generator) -> Example:
        """Exactly `size` samples."""
        clean = self.spoken(size, rng)
        if rng.random() < 0.025:
            noise = self.noises.draw(size, rng)[1] * (rng.random() < 0.9)
            return Example(through_microphone(noise, rng), [], clean.phones[:0])
        return clean._replace(samples=self.distorted(clean.samples, rng))

    def spoken(self, size: int, rng: np.random.Generator) -> Example:
        """Runs of one speaker's words, played faster or slower, which also changes the voice."""
        kind = str(rng.choice([*self.shares], p=[*self.shares.values()]))
        speaker = self.speech[kind][int(rng.integers(len(self.speech[kind])))].speaker
        own, speed = self.of_speaker[kind, speaker], float(np.exp(rng.uniform(-0.15, 0.17)))
        room = int(size * speed)
        samples, words, phones = (
            np.zeros(room + 20, np.float32),
            list[str](),
            [np.empty((0, 3), int)],
        )
        # Mostly full of speech, since silence teaches little; sometimes with long pauses around.
        pause = int(room * rng.choice([0, 0.1, 0.3, 0.7], p=[0.35, 0.3, 0.25, 0.1]))
        at = int(rng.integers(pause + 1))
        end, choppy = room - pause + at, rng.random() < 0.25
        for _ in range(12):
            clip = own[rng.integers(len(own))]
            run = _run_of_words(clip, end - at, int(rng.integers(1, 5)) if choppy else 99, rng)
            if run is not None:
                samples[at : at + len(run.samples)] = run.samples
                words, phones = words + run.words, [*phones, run.phones + np.array([0, at, at])]
                at += len(run.samples) + int(rng.exponential(0.15) * RATE)
            if words and end - at < RATE // 3:
                break
        timed = np.vstack(phones)
        timed[:, 1:] = timed[:, 1:] / speed
        return Example(soxr.resample(samples, speed, 1, "LQ")[:size], words, timed)

    def distorted(self, samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if rng.random() < 0.35:
            samples = filtered(samples, room_response(rng), lambda bins: colour(bins, 3, rng))
        samples, size = samples / level(samples), len(samples)
        for _ in range(rng.choice(3, p=[0.25, 0.6, 0.15])):
            kind, noise = self.noises.draw(size, rng)
            decibels = (7 if kind == "babble" else 1) + 34 * rng.random() ** 1.4
            samples += 10 ** (-decibels / 20) * noise
        if rng.random() < 0.08:  # someone talks far off
            other = filtered(self.spoken(size, rng).samples, room_response(rng), np.ones)
            samples += 10 ** (-rng.uniform(17, 35) / 20) * other / level(other)
        if rng.random() < 0.7:
            samples += 10 ** rng.uniform(-3.7, -2) * rng.standard_normal(size, np.float32)
        return through_microphone(samples, rng)


def _run_of_words(clip: Clip, room: int, most: int, rng: np.random.Generator) -> Example | None:
    """At most so many samples and words, from a random word on or from the first."""
    starts, ends = clip.word_times.T
    whole = ends[-1] - starts[0] <= room and most >= len(starts)
    first = 0 if whole else int(rng.integers(len(starts)))
    last = min(int(np.searchsorted(ends, starts[first] + room, "right")), first + most) - 1
    if last < first:
        return None
    spare = min((room - ends[last] + starts[first]) // 2, int(MARGIN * 2 * rng.random()))
    begin = max(starts[first] - spare, ends[first - 1] if first else 0)
    end = min(ends[last] + spare, starts[last + 1] if last + 1 < len(starts) else len(clip.samples))
    samples = clip.samples[begin:end].astype(np.float32) * np.float32(np.exp(rng.normal(0, 0.2)))
    samples[: len(FADE)] *= FADE
    samples[-len(FADE) :] *= FADE[::-1]
    inside = (clip.phones[:, 1] >= starts[first]) & (clip.phones[:, 2] <= ends[last])
    phones = clip.phones[inside] - [0, begin, begin]
    return Example(samples, list(clip.words[first : last + 1]), phones)


def through_microphone(samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Coloured, perhaps overdriven or on the telephone, and at any level."""
    if rng.random() < 0.08:
        limit = np.abs(samples).max() * rng.uniform(0.1, 0.6)
        samples = samples.clip(-limit, limit)
    low, high = rng.uniform(10, 150), rng.choice([RATE, rng.uniform(5_000, 8_000)])
    if rng.random() < 0.2:
        low, high = rng.uniform(10, 350), rng.uniform(3_300, 3_900)

    def gains(bins: int) -> np.ndarray:
        hertz = np.linspace(1, RATE / 2, bins, dtype=np.float32)
        band = np.clip((high + 200 - hertz) / 300, 0, 1) ** 2 / (1 + (low / hertz) ** 2)
        return (band * colour(bins, rng.uniform(0, 6), rng)).astype(np.float32)

    samples = filtered(samples, NO_RESPONSE, gains)
    samples *= 10 ** rng.uniform(-2, 0) / (np.abs(samples).max() + 1e-9)
    return (np.round(samples * 2**15) / 2**15 if rng.random() < 0.5 else samples).astype(np.float32)
