"""Fresh copies of utterances, as other people in other rooms might have said them.

It all happens on mel power spectra, which is far cheaper than on samples.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from asr.frontend.features import BANDS, AudioFrontEnd, cosine_transform, mean_power, stacked_rows
from asr.training.recordings import Recording

GARBAGE = "<garbage>"  # the label of sounds that are like speech but are no word
WARP, WARP_BEND = 0.13, 0.04  # log frequency ratios: for the whole spectrum, and band by band
TEMPO, TEMPO_SWING = 0.25, 0.25  # log ratios: for the utterance, and within it
CHANNEL = 0.8  # the spread of the microphone's log gain
NOISE_DECIBELS = (15, 65)  # below the loudest frame
BAND_MASK, TIME_MASK = 0, 0  # the widest, in bands and in 10 ms frames
LONGEST_PAUSE = 30
JOINED_FRAMES = 120  # shorter utterances are sometimes strung together
CHANCE = {
    "join": 0.15,
    "trim": 0.5,
    "pause": 0.3,
    "reverberation": 0.25,
    "noise": 0.7,
    "narrow band": 0.1,
    "garbage": 0.06,
    "no speech": 0.015,
    "time mask": 1.0,
}
Example = tuple[np.ndarray, np.ndarray]  # spectra, and a label for each frame


class Distorter:
    """Changes of voice, room and microphone, which leave the words and their times alone."""

    def __init__(self, front_end: AudioFrontEnd) -> None:
        rng, self.peaks = np.random.default_rng(0), front_end.band_edges[1:-1]
        self.warps = np.stack([self._warp(rng) for _ in range(500)])
        hiss, _ = front_end.spectra([rng.standard_normal(20 * front_end.rate, np.float32)])
        self.hiss = hiss / hiss.mean(axis=0)
        self.ripples = cosine_transform(9).T[1:] * (BANDS / 2 / np.arange(1, 9)[:, None]) ** 0.5

    def __call__(self, spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        peak = mean_power(spectra).max()
        logs = np.log(spectra / peak + 1e-8) @ self.warps[rng.integers(len(self.warps))]
        spectra = np.exp(logs + CHANNEL * rng.random() * self._curve(rng))
        if rng.random() < CHANCE["reverberation"]:
            spectra = _reverberated(spectra, rng)
        if rng.random() < CHANCE["noise"]:
            level = 10 ** (-rng.uniform(*NOISE_DECIBELS) / 10)
            spectra += level * mean_power(spectra).max() * self.noise(len(spectra), rng)
        if rng.random() < CHANCE["narrow band"]:
            low, high = rng.uniform(0, 300), rng.uniform(3300, 4300)
            gain = 1 / (1 + (self.peaks / high) ** 80) / (1 + (low / self.peaks) ** 6)
            spectra *= np.float32(gain + 1e-9)
        return spectra

    def noise(self, frames: int, rng: np.random.Generator) -> np.ndarray:
        """Coloured noise of mean power about 1, steady or coming and going."""
        colour = np.exp(self._curve(rng))
        noise = self.hiss.take(rng.integers(len(self.hiss)) + np.arange(frames), 0, mode="wrap")
        noise *= colour / colour.mean()
        if rng.random() < 0.4:
            swell = np.exp(rng.uniform(0, 2) * _wander(frames, rng.uniform(3, 30), rng))
            noise *= (swell / swell.mean())[:, None]
        return noise

    def _curve(self, rng: np.random.Generator) -> np.ndarray:
        return (rng.standard_normal(len(self.ripples)) @ self.ripples).astype(np.float32)

    def _warp(self, rng: np.random.Generator) -> np.ndarray:
        """A matrix that moves the formants, by cubic interpolation between bands."""
        ratio = np.exp(rng.uniform(-WARP, WARP) + WARP_BEND * _wander(BANDS, 10, rng))
        places = np.interp(self.peaks * ratio, self.peaks, np.arange(BANDS))
        far = np.abs(np.arange(BANDS)[:, None] - places)
        inner, outer = (1.5 * far - 2.5) * far**2 + 1, -0.5 * (far - 1) * (far - 2) ** 2
        kernel = np.select([far < 1, far < 2], [inner, outer])
        return (kernel / kernel.sum(axis=0)).astype(np.float32)


class Augmenter:
    """A `Variation` of labelled recordings. Some are played backwards, as garbage."""

    def __init__(
        self,
        recordings: Sequence[Recording],
        targets: Sequence[np.ndarray],
        front_end: AudioFrontEnd,
        silence: int,
        garbage: int,
    ) -> None:
        self.examples = [(r.spectra, labels) for r, labels in zip(recordings, targets, strict=True)]
        self.front_end, self.silence, self.garbage = front_end, silence, garbage
        self.distort = Distorter(front_end)
        by_speaker = defaultdict(list)
        for number, recording in enumerate(recordings):
            by_speaker[recording.speaker].append(number)
        self.fellows = [by_speaker[recording.speaker] for recording in recordings]

    def __call__(
        self, chosen: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        spectra, labels = zip(*(self._example(number, rng) for number in chosen), strict=True)
        lengths, stack = np.array([len(part) for part in labels]), self.front_end.stack
        features, stacked = self.front_end.features(np.concatenate(spectra), lengths)
        for bands in (
            np.split(
                features.reshape(stack * len(features), -1)[:, :BANDS],
                stack * np.cumsum(stacked)[:-1],
            )
            if BAND_MASK + TIME_MASK
            else ()
        ):
            _mask(bands, rng)
        return features, np.concatenate(labels)[stacked_rows(lengths, stack)[0]], stacked

    def _example(self, number: int, rng: np.random.Generator) -> Example:
        parts = [self._framed(number, rng)]
        if len(parts[0][1]) < JOINED_FRAMES and rng.random() < CHANCE["join"]:
            parts += [
                self._framed(self._fellow(number, rng), rng) for _ in range(rng.integers(1, 4))
            ]
        spectra, labels = map(np.concatenate, zip(*parts, strict=True))
        if rng.random() < CHANCE["garbage"]:
            spectra, labels = (
                spectra[::-1],
                np.where(labels == self.silence, labels, self.garbage)[::-1],
            )
        if rng.random() < CHANCE["no speech"]:
            spectra, labels = (
                self.distort.noise(len(labels), rng),
                np.full_like(labels, self.silence),
            )
        pace = np.exp(rng.uniform(-TEMPO, TEMPO) + TEMPO_SWING * _wander(len(labels), 12, rng))
        times = np.cumsum(pace)
        rows = np.searchsorted(times, np.arange(rng.random() * times[0], times[-1]))
        return self.distort(spectra[rows], rng), labels[rows]

    def _fellow(self, number: int, rng: np.random.Generator) -> int:
        return self.fellows[number][rng.integers(len(self.fellows[number]))]

    def _framed(self, number: int, rng: np.random.Generator) -> Example:
        """With less or more silence around it."""
        spectra, labels = self.examples[number]
        spoken = np.flatnonzero(labels != self.silence)
        if len(spoken) and rng.random() < CHANCE["trim"]:
            kept = slice(max(spoken[0] - rng.integers(8), 0), spoken[-1] + 1 + rng.integers(8))
            spectra, labels = spectra[kept], labels[kept]
        if rng.random() < CHANCE["pause"]:
            before, after = rng.integers(LONGEST_PAUSE, size=2)
            room = np.minimum(spectra.min(axis=0) * 3, mean_power(spectra).max() * 1e-3)
            quiet = room * self.distort.hiss[rng.integers(1000) :][: before + after]
            spectra = np.concatenate([quiet[:before], spectra, quiet[before:]])
            labels = np.concatenate(
                [[self.silence] * before, labels, [self.silence] * after]
            ).astype(int)
        return spectra, labels


def _wander(count: int, spacing: float, rng: np.random.Generator) -> np.ndarray:
    """A random curve that takes a new standard normal value every `spacing` steps."""
    knots = rng.standard_normal(int(count / spacing) + 3)
    return np.interp(np.arange(count) / spacing + rng.random(), np.arange(len(knots)), knots)


def _reverberated(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    decay, echo = 1e-6 ** (0.01 / rng.uniform(0.15, 0.8)), spectra.copy()  # 60 dB in that time
    for delay in (1, 2, 4, 8, 16, 32):  # together an exponential tail of 64 frames
        echo[delay:] += decay**delay * echo[:-delay]
    spectra[1:] += (1 - decay) * 10 ** rng.uniform(-1.3, 0.2) * echo[:-1]
    return spectra


def _mask(bands: np.ndarray, rng: np.random.Generator) -> None:
    """Hides some bands and some frames, so that no single cue is relied on."""
    for _ in range(2):
        first, width = rng.integers(-2, BANDS), rng.integers(BAND_MASK + 1)
        bands[:, max(first, 0) : max(first + width, 0)] = 0
    for _ in range(int(CHANCE["time mask"] * len(bands) / 80 + rng.random())):
        first = rng.integers(len(bands))
        bands[first : first + rng.integers(TIME_MASK + 1)] = 0
