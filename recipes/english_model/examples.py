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
    phones: np.ndarray  # as a Clip's; any further columns are carried along

    def in_phones(self, frames: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of so many equal frames: those in a phone, its row, and whether they are late in it."""
        middles = (np.arange(frames) + 0.5) * len(self.samples) / frames
        places = np.searchsorted(self.phones[:, 2], middles)
        inside = np.flatnonzero(middles >= np.append(self.phones[:, 1], np.inf)[places])
        rows = self.phones[places[inside]]
        return inside, rows, (middles[inside] > rows[:, 1:3].mean(axis=1)).astype(int)

    def frame_labels(self, frames: int) -> np.ndarray:
        """The phone at the middle of each of so many equal frames; 0 is silence."""
        labels, (inside, rows, _) = np.zeros(frames, int), self.in_phones(frames)
        labels[inside] = rows[:, 0]
        return labels


class Examples:
    shares = SHARES
    spliced_share = 0.0  # of runs of words, which then have no transcript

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
        samples, words, phones = np.zeros(room + 20, np.float32), list[str](), [own[0].phones[:0]]
        # Mostly full of speech, since silence teaches little; sometimes with long pauses around.
        pause = int(room * rng.choice([0, 0.1, 0.3, 0.7], p=[0.35, 0.3, 0.25, 0.1]))
        at = int(rng.integers(pause + 1))
        end, choppy = room - pause + at, rng.random() < 0.25

        def some_words() -> Example | None:
            clip = own[rng.integers(len(own))]
            return _run_of_words(clip, end - at, int(rng.integers(1, 5)) if choppy else 99, rng)

        for _ in range(12):
            run = some_words()
            if run and self.spliced_share and rng.random() < self.spliced_share:
                others = (_spliced(run, other, rng) for _ in range(6) if (other := some_words()))
                run = next((new for new in others if new and len(new.samples) <= end - at), run)
            if run:
                samples[at : at + len(run.samples)] = run.samples
                words, phones = words + run.words, [*phones, _later(run.phones, at)]
                at += len(run.samples) + int(rng.exponential(0.15) * RATE)
            if words and end - at < RATE // 3:
                break
        timed = np.vstack(phones)
        timed[:, 1:3] = timed[:, 1:3] / speed
        return Example(soxr.resample(samples, speed, 1, "LQ")[:size], words, timed)

    def distant_talk(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """Someone across a room, with a level of 1."""
        talk = filtered(self.spoken(size, rng).samples, room_response(rng), np.ones)
        return talk / level(talk)

    def distorted(self, samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if rng.random() < 0.35:
            samples = filtered(samples, room_response(rng), lambda bins: colour(bins, 3, rng))
        samples, size = samples / level(samples), len(samples)
        for _ in range(rng.choice(3, p=[0.25, 0.6, 0.15])):
            kind, noise = self.noises.draw(size, rng)
            decibels = (7 if kind == "babble" else 1) + 34 * rng.random() ** 1.4
            samples += 10 ** (-decibels / 20) * noise
        if rng.random() < 0.08:
            talk = self.distant_talk(size, rng)
            samples += 10 ** (-rng.uniform(17, 35) / 20) * talk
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
    return Example(samples, list(clip.words[first : last + 1]), _later(clip.phones[inside], -begin))


def _spliced(first: Example, second: Example, rng: np.random.Generator) -> Example | None:
    """Goes over from one to the other in the middle of a phone that both have.

    TRY and GREEN make TREEN. A network that hears only real words learns to fill in the commonest.
    """
    if not len(pairs := np.argwhere(first.phones[:, :1] == second.phones[:, 0])):
        return None
    left, right = pairs[rng.integers(len(pairs))]
    cut, join = first.phones[left, 1:3].sum() // 2, second.phones[right, 1:3].sum() // 2
    head, tail = first.samples[: cut + len(FADE)], second.samples[join:]
    blend = head[cut:] * FADE[::-1] + tail[: len(FADE)] * FADE
    phones = np.vstack([first.phones[:left], _later(second.phones[right:], cut - join)])
    phones[left, 1] = first.phones[left, 1]
    return Example(np.concatenate([head[:cut], blend, tail[len(FADE) :]]), ["?"], phones)


def _later(phones: np.ndarray, samples: int) -> np.ndarray:
    moved = phones.copy()
    moved[:, 1:3] += samples
    return moved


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
