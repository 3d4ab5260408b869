"""Periodic signals whose pitch rises or falls."""

from dataclasses import dataclass

import numpy as np

RATE = 8000
TABLE = 1024  # samples in one stored period
LEAST_GLIDE = 2 / 12  # octaves
NOISE = 0.03  # relative to the signal's RMS: 30 dB down


def oscillate(harmonics: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    """A wavetable oscillator: complex amplitudes from the fundamental up, and Hz each sample."""
    period = np.fft.irfft(np.append(0, harmonics), TABLE)
    place = TABLE * (np.cumsum(pitch / RATE) % 1)
    return np.interp(place, np.arange(TABLE + 1), np.append(period, period[0]))


def ramp(
    start: float, end: float, seconds: float, rng: np.random.Generator | None = None
) -> np.ndarray:
    """A sawtooth gliding from `start` to `end` Hz; with `rng`, any timbre and loudness contour."""
    count = round(seconds * RATE)
    numbers = np.arange(1, int(RATE / 2 / max(start, end)))  # higher harmonics would alias
    pitch = np.geomspace(start, end, count)
    if rng is None:
        signal = oscillate(1j / numbers, pitch)
    else:
        amplitudes = numbers ** -rng.uniform(0, 2) * rng.lognormal(0, 0.7, len(numbers))
        signal = oscillate(amplitudes * np.exp(2j * np.pi * rng.random(len(numbers))), pitch)
        decibels = np.interp(np.linspace(0, 4, count), np.arange(5), rng.uniform(-20, 0, 5))
        signal *= 10 ** (decibels / 20)
        signal += rng.normal(0, NOISE * signal.std(), count)
    return 0.8 * signal / np.abs(signal).max()


@dataclass(frozen=True)
class Condition:
    """The ranges that a set of signals is drawn from."""

    seconds: tuple[float, float]
    hertz: tuple[float, float]
    varied: bool = True  # in timbre and loudness contour

    def draw(self, count: int, rng: np.random.Generator) -> tuple[list[np.ndarray], np.ndarray]:
        """Signals, and whether each one rises; every second one does."""
        low, high = np.log2(self.hertz)
        signals, rising = [], np.arange(count) % 2 == 0
        for rises in rising:
            glide = rng.uniform(LEAST_GLIDE, high - low)
            bottom = 2 ** rng.uniform(low, high - glide)
            start, end = (bottom, bottom * 2**glide)[:: 1 if rises else -1]
            seconds = rng.uniform(*self.seconds)
            signals.append(ramp(start, end, seconds, rng if self.varied else None))
        return signals, rising
