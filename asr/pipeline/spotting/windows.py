"""Overlapping windows of the speech in a stream. How it is cut into chunks makes no difference."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from asr.frontend.activity import LOOK_AHEAD, MARGIN_SECONDS, STEP_SECONDS, VoiceDetector

SHORTEST_SECONDS, HOP_SECONDS = 2.0, 0.32  # of a window in unbroken speech, and between two
EDGE_SECONDS = 0.12  # a word that ends nearer than this to a window's end may not be over
_HOP, _EDGE, _MARGIN = (
    round(seconds / STEP_SECONDS) for seconds in (HOP_SECONDS, EDGE_SECONDS, MARGIN_SECONDS)
)


class Window(NamedTuple):
    samples: np.ndarray
    start: float  # in seconds
    seconds: float
    is_first: bool  # of a stretch of speech
    is_last: bool  # of the stream

    def holds(self, start: float, end: float) -> bool:
        """Whether a word at these times in the window is sure to be whole."""
        has_begun = self.is_first or start > EDGE_SECONDS / 2 - 1e-6
        return has_begun and (self.is_last or self.seconds - end > EDGE_SECONDS - 1e-6)


class Windows:
    def __init__(self, rate: int, seconds: float) -> None:
        self._detector, self._size = VoiceDetector(rate), round(seconds / STEP_SECONDS)
        self._samples = np.empty(0, np.float32)
        # All times are in the detector's steps.
        self._first = self._now = self._onset = 0
        self._last_speech = -np.inf
        self._due: int | None = None

    def feed(self, samples: np.ndarray) -> Iterator[Window]:
        detector = self._detector
        for at in range(0, len(samples), 10 * detector.rate):
            block = samples[at : at + 10 * detector.rate]
            unneeded = max(self._now - self._size - self._first, 0)
            self._samples = np.concatenate([self._samples[unneeded * detector.step :], block])
            self._first += unneeded
            yield from self._advance(detector.feed(block))

    def finish(self) -> Iterator[Window]:
        for is_speech in self._detector.finish():
            self._note(is_speech)
        if self._due is not None:
            yield self._window(is_last=True)

    def _advance(self, decisions: Iterable[bool]) -> Iterator[Window]:
        for is_speech in decisions:
            self._note(is_speech)
            if self._now == self._due:
                yield self._window(is_last=False)
                is_over = self._now - self._last_speech > _EDGE
                self._due = None if is_over else self._now + _HOP

    def _note(self, is_speech: bool) -> None:
        self._now += 1
        if is_speech:
            if self._now - self._last_speech > 2 * _MARGIN:
                self._onset = max(self._now - 1 - _MARGIN, 0)
            self._last_speech, self._due = self._now, self._due or self._now + _HOP

    def _window(self, is_last: bool) -> Window:
        step, end = self._detector.step, self._now + LOOK_AHEAD
        start = max(end - self._size, self._onset)
        samples = self._samples[step * (start - self._first) : step * (end - self._first)]
        times = start * step / self._detector.rate, len(samples) / self._detector.rate
        return Window(samples, *times, start == self._onset, is_last)
