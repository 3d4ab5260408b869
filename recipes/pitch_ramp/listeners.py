"""Three ways to tell whether a signal's pitch rises."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pooling import MeanPool
from ramps import RATE

from asr.learn.network import Dense, Network, Relu, Splice
from recipes.classifier import relu_layers, train_classifier

WINDOW, HOP, FFT = 512, 192, 2048  # samples
PERIODS = np.arange(RATE // 700, RATE // 55)  # the quefrencies that can be a pitch, in samples
BINS_PER_OCTAVE = 36
FREQUENCIES = 120 * 2 ** (np.arange(4 * BINS_PER_OCTAVE) / BINS_PER_OCTAVE)
REACH = 5  # a filter sees this many bins on each side, in two successive frames
FILTERS = 16


def power_spectra(frames: np.ndarray) -> np.ndarray:
    return np.abs(np.fft.rfft(frames * np.hanning(WINDOW), FFT)) ** 2


def end_cepstra(signal: np.ndarray) -> np.ndarray:
    """The power spectrum of the log power spectrum of the first and last window, (2, PERIODS)."""
    power = power_spectra(np.stack([signal[:WINDOW], signal[-WINDOW:]]))
    logs = np.log(power + 1e-4 * power.max(axis=1, keepdims=True))
    cepstra = np.fft.irfft(logs)[:, PERIODS] ** 2
    return cepstra / cepstra.max(axis=1, keepdims=True)


class CepstralPeaks:
    """Nothing to learn: the pitch rises if the cepstrum peaks at a shorter period in the end."""

    def rises(self, signals: Sequence[np.ndarray]) -> np.ndarray:
        first, last = np.array([end_cepstra(signal).argmax(axis=1) for signal in signals]).T
        return last < first


class CepstralNetwork:
    """A hidden layer over the two cepstra, with separate weights for every period."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.network = Network(relu_layers([2 * len(PERIODS), 32, 1], rng))

    def train(
        self,
        signals: Sequence[np.ndarray],
        rising: np.ndarray,
        steps: int,
        rng: np.random.Generator,
    ) -> list[float]:
        inputs = self._inputs(signals)
        batches = iter(rng.integers(len(signals), size=(steps, 64)))
        return train_classifier(
            self.network, lambda: (inputs[rows := next(batches)], rising[rows], None), steps
        )

    def rises(self, signals: Sequence[np.ndarray]) -> np.ndarray:
        return self.network.predict(self._inputs(signals))[:, 0] > 0

    def _inputs(self, signals: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([end_cepstra(signal).ravel() for signal in signals], np.float32)


def log_frequency_spectra(signal: np.ndarray) -> np.ndarray:
    """(frames, FREQUENCIES). On this axis a change of pitch is a shift, whatever the pitch."""
    magnitudes = power_spectra(sliding_window_view(signal, WINDOW)[::HOP]) ** 0.25
    places, bins = FREQUENCIES * FFT / RATE, np.arange(magnitudes.shape[1])
    spectra = np.array([np.interp(places, bins, frame) for frame in magnitudes])
    spectra -= spectra.mean(axis=1, keepdims=True)
    return (spectra / (spectra.std(axis=1, keepdims=True) + 1e-12)).astype(np.float32)


def frame_pairs(signal: np.ndarray) -> np.ndarray:
    """A row for each frequency of each frame: its value in that frame and in the next."""
    spectra = np.pad(log_frequency_spectra(signal), [(0, 0), (0, REACH)])  # keeps frames apart
    return np.column_stack([spectra[:-1].ravel(), spectra[1:].ravel()])


class SlidingNetwork:
    """The same small filters at every time and frequency, averaged over the whole signal."""

    def __init__(self, rng: np.random.Generator) -> None:
        taps = range(-REACH, REACH + 1)
        filters = Dense.random(2 * len(taps), FILTERS, rng)
        vote = Dense.random(FILTERS, 1, rng)
        self.network = Network([Splice(taps), filters, Relu(), MeanPool(), vote])

    def train(
        self,
        signals: Sequence[np.ndarray],
        rising: np.ndarray,
        steps: int,
        rng: np.random.Generator,
    ) -> list[float]:
        pairs = [frame_pairs(signal) for signal in signals]

        def draw() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            chosen = rng.integers(len(pairs), size=8)
            batch = [pairs[number] for number in chosen]
            return np.vstack(batch), rising[chosen], np.array([len(rows) for rows in batch])

        return train_classifier(self.network, draw, steps, rate=0.05)

    def log_odds(self, signals: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([self.network.predict(frame_pairs(signal))[0, 0] for signal in signals])

    def rises(self, signals: Sequence[np.ndarray]) -> np.ndarray:
        return self.log_odds(signals) > 0
