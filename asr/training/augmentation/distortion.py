"""Other voices, rooms and microphones, imitated on mel power spectra, where that is cheap."""

from functools import cache
from typing import NamedTuple

import numpy as np

from asr.frontend import AudioFrontEnd
from asr.frontend.spectra import cosine_transform, mean_power

VOICES = 500
WARP, WARP_BEND = 0.15, 0.04  # log frequency ratios: for the whole spectrum, and band by band
PITCH, ENVELOPE_CEPSTRA = 0.3, 16  # a further log ratio, for the detail beyond these cepstra
CHANNEL = 0.3  # the spread of the microphone's log gain
NOISE_DECIBELS = (18, 65)  # below the loudest frame
REVERBERATION_CHANCE, NOISE_CHANCE, NARROW_BAND_CHANCE = 0.1, 0.35, 0.06
STRESS = 1.1  # the spread of the log gain within a word
CLARITY, COMPRESSION = 0.5, 0.4  # the most change in contrast: of formants, and of loudness


class AugmentationConfig(NamedTuple):
    """How far a corpus's examples are distorted."""

    strength: float = 1.0  # scales the noise, echo and colouring; 2 suits unknown rooms
    speaking_styles: bool = False  # whether to imitate them; many speakers bring their own
    non_word_chance: float | None = None  # of an example; by default, as the grammar needs
    gate_chance: float = 0.0  # that a noise gate has cut off its faint beginning and end


class Distorter:
    """Leaves the words and their times alone."""

    def __init__(self, front_end: AudioFrontEnd, augmentation: AugmentationConfig) -> None:
        self.strength, self.speaking_styles = augmentation.strength, augmentation.speaking_styles
        self.peaks = front_end.band_edges[1:-1]
        bands, rng = len(self.peaks), np.random.default_rng(0)
        self.warps = np.stack([_voice(self.peaks, rng) for _ in range(VOICES)])
        hiss, _ = front_end.spectra([rng.standard_normal(20 * front_end.rate, np.float32)])
        self.hiss = hiss / hiss.mean(axis=0)
        self.ripples = (
            cosine_transform(9, bands).T[1:] * (bands / 2 / np.arange(1, 9)[:, None]) ** 0.5
        )

    def __call__(self, spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.speaking_styles:
            spectra = _in_another_style(spectra, rng)
        logs = self.in_another_voice(spectra, rng)
        spectra = np.exp(logs + self.strength * CHANNEL * rng.random() * self._curve(rng))
        if rng.random() < self.strength**2 * REVERBERATION_CHANCE:
            spectra = _reverberated(spectra, rng)
        if rng.random() < self.strength * NOISE_CHANCE:
            level = 10 ** (-rng.uniform(*NOISE_DECIBELS) / 10 / self.strength**0.5)
            spectra += level * mean_power(spectra).max() * self.noise(len(spectra), rng)
        if rng.random() < NARROW_BAND_CHANCE:
            low, high = rng.uniform(0, 300), rng.uniform(3300, 4300)
            gain = 1 / (1 + (self.peaks / high) ** 80) / (1 + (low / self.peaks) ** 6)
            spectra *= np.float32(gain + 1e-9)
        return spectra

    def in_another_voice(self, spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Log spectra, with the formants and the pitch moved."""
        return relative_logs(spectra) @ self.warps[rng.integers(len(self.warps))]

    def noise(self, frames: int, rng: np.random.Generator) -> np.ndarray:
        """Coloured noise of mean power about 1, steady or coming and going."""
        colour = np.exp(self._curve(rng))
        noise = self.hiss.take(rng.integers(len(self.hiss)) + np.arange(frames), 0, mode="wrap")
        noise *= colour / colour.mean()
        if rng.random() < 0.4:
            swell = np.exp(rng.uniform(0, 2) * random_curve(frames, rng.uniform(3, 30), rng))
            noise *= (swell / swell.mean())[:, None]
        return noise

    def _curve(self, rng: np.random.Generator) -> np.ndarray:
        return (rng.standard_normal(len(self.ripples)) @ self.ripples).astype(np.float32)


@cache
def cepstral_filter(first: int, end: int, bands: int) -> np.ndarray:
    """The matrix that keeps only these cepstra of a log spectrum."""
    kept = cosine_transform(end, bands)[:, first:]
    return kept @ kept.T


def _voice(peaks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A matrix that moves a log spectrum's formants, and apart from them its harmonics."""
    bands = len(peaks)
    ratio = np.exp(rng.uniform(-WARP, WARP) + WARP_BEND * random_curve(bands, bands / 4, rng))
    harmonics = cepstral_filter(ENVELOPE_CEPSTRA, bands, bands) * np.clip(
        (1400 - peaks) / 600, 0, 1
    )
    pitch = rng.uniform(0.5, 1.3) * _warp(peaks, ratio * np.exp(rng.uniform(-PITCH, PITCH)))
    return ((np.eye(bands) - harmonics) @ _warp(peaks, ratio) + harmonics @ pitch).astype("f4")


def _warp(peaks: np.ndarray, ratio: np.ndarray) -> np.ndarray:
    """Cubic interpolation between bands."""
    places = np.interp(peaks * ratio, peaks, np.arange(len(peaks)))
    far = np.abs(np.arange(len(peaks))[:, None] - places)
    inner, outer = (1.5 * far - 2.5) * far**2 + 1, -0.5 * (far - 1) * (far - 2) ** 2
    kernel = np.select([far < 1, far < 2], [inner, outer])
    return (kernel / kernel.sum(axis=0)).astype(np.float32)


def relative_logs(spectra: np.ndarray) -> np.ndarray:
    """Log spectra, with the loudest frame at about 0."""
    return np.log(spectra / mean_power(spectra).max() + 1e-8)


def random_curve(count: int, spacing: float, rng: np.random.Generator) -> np.ndarray:
    """A random curve that takes a new standard normal value every `spacing` steps."""
    knots = rng.standard_normal(int(count / spacing) + 3)
    return np.interp(np.arange(count) / spacing + rng.random(), np.arange(len(knots)), knots)


def _in_another_style(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Clearer or more mumbled, stressed elsewhere, and with its weak sounds louder or fainter."""
    logs = relative_logs(spectra)
    spoken = np.clip(1 + _loudness(logs) / 12, 0, 1)
    logs += rng.uniform(-CLARITY, CLARITY) * (
        logs @ cepstral_filter(3, ENVELOPE_CEPSTRA, logs.shape[1])
    )
    gain, tilt = (random_curve(len(logs), 10, rng)[:, None] for _ in range(2))
    logs += STRESS * spoken * (gain + tilt * np.linspace(-0.5, 0.5, logs.shape[1]))
    logs += rng.uniform(-COMPRESSION, COMPRESSION) * np.maximum(_loudness(logs), -8)
    return np.exp(logs)


def _loudness(logs: np.ndarray) -> np.ndarray:
    """A column of each frame's log power, against the loudest frame's."""
    power = mean_power(np.exp(logs))
    return np.log(power / power.max())[:, None]


def _reverberated(spectra: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    decay, echo = 1e-6 ** (0.01 / rng.uniform(0.15, 0.8)), spectra.copy()  # 60 dB in that time
    for delay in (1, 2, 4, 8, 16, 32):  # together an exponential tail of 64 frames
        echo[delay:] += decay**delay * echo[:-delay]
    spectra[1:] += (1 - decay) * 10 ** rng.uniform(-1.3, 0.2) * echo[:-1]
    return spectra
