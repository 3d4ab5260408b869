"""Voice activity detection: a small network that tells speech from noise, at any rate or level."""

import os
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

STEP_SECONDS, WINDOW_SECONDS = 0.02, 0.025
BANDS, LOWEST_HERTZ, HIGHEST_HERTZ = 32, 80, 3_800  # the telephone's band, which every rate has
DILATIONS = (1, 1, 2, 4, 8, 16)  # of the layers, which each have three taps
CONTEXT, LOOK_AHEAD = 2 * sum(DILATIONS), 4  # other steps that a decision sees; how many are later
SPEECH_FROM, SPEECH_UNTIL = 0.5, 0.35  # the probabilities at which speech begins and ends
MARGIN_SECONDS = 0.4  # kept around speech, since words often begin and end faintly
WEIGHTS = os.path.join(os.path.dirname(__file__), "activity.npy")


class VoiceDetector:
    """How the samples are cut into chunks makes no difference."""

    def __init__(self, rate: int) -> None:
        self.rate, self.step = rate, round(STEP_SECONDS * rate)
        self._samples, self._bands = np.empty(0, np.float32), np.empty((0, BANDS), np.float32)
        self._speaking = False

    def feed(self, samples: np.ndarray) -> list[bool]:
        """Whether each further step is speech. The last few wait for their look-ahead."""
        self._samples = np.concatenate([self._samples, samples])
        if not len(bands := log_bands(self._samples, self.rate)):
            return []
        self._samples = self._samples[len(bands) * self.step :]
        past = self._bands if len(self._bands) else bands[:1].repeat(CONTEXT - LOOK_AHEAD, axis=0)
        return self._decide(np.concatenate([past, bands]))

    def finish(self) -> list[bool]:
        return self._decide(np.concatenate([self._bands, self._bands[-1:].repeat(LOOK_AHEAD, 0)]))

    def _decide(self, bands: np.ndarray) -> list[bool]:
        self._bands, decisions = bands[-CONTEXT:], []
        for chance in speech_probabilities(bands).tolist() if len(bands) > CONTEXT else ():
            self._speaking = chance > (SPEECH_UNTIL if self._speaking else SPEECH_FROM)
            decisions.append(self._speaking)
        return decisions


def speech_spans(blocks: Iterable[np.ndarray], rate: int) -> np.ndarray:
    """The first and the end sample of each stretch of speech with its margins, (stretches, 2)."""
    detector, speech, size = VoiceDetector(rate), list[bool](), 0
    for block in blocks:
        speech += detector.feed(block)
        size += len(block)
    steps = np.flatnonzero(speech + detector.finish())
    margin = round(MARGIN_SECONDS / STEP_SECONDS)
    firsts = steps[np.diff(steps, prepend=-np.inf) > 2 * margin + 1]
    lasts = steps[np.diff(steps, append=np.inf) > 2 * margin + 1]
    return (detector.step * np.column_stack([firsts - margin, lasts + 1 + margin])).clip(0, size)


def within(spans: np.ndarray, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """The parts of the blocks that lie in these spans."""
    at = 0
    for block in blocks:
        yield from (block[first:end] for first, end in (spans - at).clip(0, len(block)))
        at += len(block)


def log_bands(samples: np.ndarray, rate: int) -> np.ndarray:
    """(steps, BANDS), for each whole window."""
    from numpy.fft import rfft

    hann, triangles = _filters(rate)
    if len(samples) < len(hann):
        return np.empty((0, BANDS), np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(samples, len(hann))
    spectra = rfft(windows[:: round(STEP_SECONDS * rate)] * hann).view(np.float32)
    return np.log(np.square(spectra[:, : len(triangles)]) @ triangles + np.float32(1e-13))


def speech_probabilities(bands: np.ndarray) -> np.ndarray:
    """CONTEXT fewer than there are rows. Each of the first layer's filters sums to zero."""
    x, (*hidden, (weights, bias)) = bands, _layers()
    for number, (gap, (taps, own_bias)) in enumerate(zip(DILATIONS, hidden, strict=True)):
        spliced = np.concatenate([x[: -2 * gap], x[gap:-gap], x[2 * gap :]], axis=1)
        y = np.maximum(spliced @ taps + own_bias, 0)
        x = y + x[2 * gap :] if number else y
    return 0.5 + 0.5 * np.tanh((x @ weights + bias)[:, 0] / 2)


@cache
def _layers() -> list[tuple[np.ndarray, np.ndarray]]:
    """The file holds one array after another: a layer's weights, with its bias as the last row."""
    with open(WEIGHTS, "rb") as file:
        arrays = [np.load(file).astype(np.float32) for _ in range(len(DILATIONS) + 1)]
    return [(array[:-1], array[-1]) for array in arrays]


@cache
def _filters(rate: int) -> tuple[np.ndarray, np.ndarray]:
    """The window, and mel triangles with a row for each real and imaginary part in their band."""
    size = round(WINDOW_SECONDS * rate)
    hertz = np.arange(int(HIGHEST_HERTZ * size / rate) + 1).repeat(2) * rate / size
    edges = np.geomspace(700 + LOWEST_HERTZ, 700 + HIGHEST_HERTZ, BANDS + 2) - 700
    triangles = [np.interp(hertz, edges[b : b + 3], (0, 1, 0)) for b in range(BANDS)]
    return np.hanning(size).astype(np.float32) / size, np.array(triangles, np.float32).T.copy()
