"""The classic front end: log mel bands, or the MFCCs that are made from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from asr.batches import positions, starts_of
from asr.frontend import check_ranges

TELEPHONE_RATE = 8_000
WINDOW_SECONDS, HOP_SECONDS = 0.025, 0.01
BANDS, CEPSTRA = 40, 13
LOWEST_HERTZ = 60  # a DC offset leaks no higher than the first Fourier bin, at 40 Hz
EMPHASIS = 0.9  # a first difference, applied to the spectrum, lifts the weak high bands
FLOOR = 1e-6  # of the loudest frame's mean band power; below it, recordings differ by chance
SPEECH_RANGE = 6.5  # frames within this log power (28 dB) of the loudest one count as speech
BLOCK = 384  # frames that are transformed at once, so that they stay in the cache


@dataclass(frozen=True)
class SpectralFrontEnd:
    rate: int
    cepstra: int = CEPSTRA  # 0 keeps the log mel bands themselves
    deltas: int = 2
    stack: int = 1  # this many 10 ms frames make one frame for the scorer
    usual_spectrum: Sequence[float] = (0.0,) * BANDS  # the mean log spectrum of training speech
    usual_frames: float = 50.0  # the amount of speech that is trusted as much as the usual
    channel: Sequence[float] = (0.0,) * BANDS  # how an adapted-to speaker differs from the usual
    narrow_band: bool = False  # whether the scorer has also heard copies without the high band
    name: ClassVar[str] = "spectra"
    whole_seconds: ClassVar[float] = 10.0

    @property
    def lowest_rate(self) -> int:
        return TELEPHONE_RATE if self.narrow_band else self.rate

    @property
    def description(self) -> str:
        kind = f"{self.cepstra} MFCCs" if self.cepstra else f"{BANDS} log mel bands"
        return f"audio, as {kind} at {self.rate} Hz"

    def extract(self, inputs: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        return self.features(*self.spectra(inputs))

    def example(self) -> np.ndarray:
        rates = self.rate, TELEPHONE_RATE, 192_000
        check_ranges(rates, (self.cepstra, 0, BANDS), (self.stack, 1, 100), (self.deltas, 0, 2))
        return np.zeros(1, np.float32)

    @property
    def frame_seconds(self) -> float:
        return HOP_SECONDS * self.stack

    @property
    def band_edges(self) -> np.ndarray:
        """In hertz, equally spaced in mels; band `b` peaks at edge `b + 1`."""
        return np.geomspace(700 + LOWEST_HERTZ, 700 + self.rate / 2, BANDS + 2) - 700

    @cached_property
    def _transforms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Windowed cosines and sines for samples 1 to N/2 of a frame, and the mel filters."""
        size = round(WINDOW_SECONDS * self.rate)
        turn, half = 2 * np.pi * np.arange(size) / size, np.arange(1, size // 2 + 1)
        bins = half[1:]
        steps = np.outer(half, bins) % size
        hann = 0.5 - 0.5 * np.cos(turn[half, None])
        hann[2 * half == size] /= 2  # the middle sample is its own mirror image
        edges, hertz = self.band_edges, bins * self.rate / size
        triangles = np.stack([np.interp(hertz, edges[b : b + 3], (0, 1, 0)) for b in range(BANDS)])
        triangles *= 1 + EMPHASIS**2 - 2 * EMPHASIS * np.cos(turn[bins])
        cosines, sines = (
            (hann * wave(turn)[steps]).astype(np.float32) for wave in (np.cos, np.sin)
        )
        return cosines, sines, np.ascontiguousarray(triangles.T, np.float32)

    def spectra(self, recordings: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Mel power spectra (T, BANDS) and lengths. Each recording has at least one frame.

        For frames this short, a matrix product is quicker than an FFT. Cosines are symmetric and
        sines antisymmetric, so folding each frame at its middle halves that product.
        """
        cosines, sines, triangles = self._transforms
        size, hop = round(WINDOW_SECONDS * self.rate), round(HOP_SECONDS * self.rate)
        recordings = [r if len(r) >= size else np.zeros(size, np.float32) for r in recordings]
        samples = np.array([len(recording) for recording in recordings])
        lengths = 1 + (samples - size) // hop
        starts = np.repeat(starts_of(samples), lengths) + hop * positions(lengths)
        joined = np.concatenate(recordings, dtype=np.float32)
        windows = np.lib.stride_tricks.sliding_window_view(joined, size)
        heads, tails = windows[:, 1 : size // 2 + 1], windows[:, ::-1][:, : size // 2]
        spectra = np.empty((len(starts), BANDS), np.float32)
        for part in (slice(at, at + BLOCK) for at in range(0, len(starts), BLOCK)):
            head, tail = heads[starts[part]], tails[starts[part]]
            real, imaginary = (head + tail) @ cosines, np.subtract(head, tail, out=head) @ sines
            power = np.square(real, out=real)
            power += np.square(imaginary, out=imaginary)
            np.matmul(power, triangles, out=spectra[part])
        return spectra, lengths

    def features(self, frames: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Features and their lengths, from `spectra`."""
        logs, means, speech = log_spectra(frames, lengths)
        channel = np.asarray(self.channel, np.float32)
        means -= np.asarray(self.usual_spectrum, np.float32) + channel
        # A short word's mean spectrum says more about the word than about the microphone.
        level = means.mean(axis=1, keepdims=True)
        trust = (speech / (speech + self.usual_frames))[:, None]
        logs -= np.repeat(channel + level + trust * (means - level), lengths, axis=0)
        static = logs @ cosine_transform(self.cepstra) if self.cepstra else logs
        features = with_deltas(static, lengths, self.deltas)
        if self.stack == 1:
            return features, lengths
        rows, stacked_lengths = stacked_rows(lengths, self.stack)
        return features.take(rows, axis=0).reshape(len(rows), -1), stacked_lengths


def stacked_rows(lengths: np.ndarray, stack: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows (T', stack) that make each longer frame, and the new lengths."""
    groups = -(-lengths // stack)
    within = stack * positions(groups)[:, None] + np.arange(stack)
    last, first = (np.repeat(a, groups)[:, None] for a in (lengths - 1, starts_of(lengths)))
    return first + np.minimum(within, last), groups


def mean_power(spectra: np.ndarray) -> np.ndarray:
    return spectra @ np.full(spectra.shape[1], 1 / spectra.shape[1], np.float32) + 1e-20


def speech_weights(power: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """From 0 for an utterance's quiet frames to 1 for its loud ones."""
    energy, starts = np.log(power), starts_of(lengths)
    loudest, quietest = np.maximum.reduceat(energy, starts), np.minimum.reduceat(energy, starts)
    reach = np.clip(0.7 * (loudest - quietest), 1.0, SPEECH_RANGE)
    return np.clip(2 + 2 * (energy - loudest.repeat(lengths)) / reach.repeat(lengths), 0, 1)


def log_spectra(
    spectra: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Floored log spectra, each utterance's mean over its speech, and its frames of speech."""
    power, starts = mean_power(spectra), starts_of(lengths)
    logs = spectra / np.maximum.reduceat(power, starts).repeat(lengths)[:, None]
    logs += FLOOR
    np.log(logs, out=logs)
    weights = speech_weights(power, lengths)
    speech = np.add.reduceat(weights, starts)
    sums = [weights[a:b] @ logs[a:b] for a, b in zip(starts, starts + lengths, strict=True)]
    return logs, np.array(sums) / speech[:, None], speech


def cosine_transform(count: int, bands: int = BANDS) -> np.ndarray:
    """The orthonormal DCT-II that turns log bands into cepstra, (bands, count)."""
    matrix = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(count)))
    return (matrix / np.linalg.norm(matrix, axis=0)).astype(np.float32)


def with_deltas(frames: np.ndarray, lengths: np.ndarray, order: int) -> np.ndarray:
    """Appends slopes over five frames, and slopes of those; edge frames are repeated."""
    if not order:
        return frames
    copies = np.ones(len(frames), np.intp)
    copies[starts_of(lengths)] += 2
    copies[np.cumsum(lengths) - 1] += 2
    rows = np.arange(len(frames)) + 4 * np.arange(len(lengths)).repeat(lengths)
    parts = [frames]
    for _ in range(order):
        padded = parts[-1].repeat(copies, axis=0)
        slopes = 0.2 * (padded[4:] - padded[:-4]) + 0.1 * (padded[3:-1] - padded[1:-3])
        parts.append(slopes.take(rows, axis=0))
    return np.hstack(parts)
