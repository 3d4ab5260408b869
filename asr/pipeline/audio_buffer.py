"""The recent audio of a stream, on the clock of its voice detector."""

import numpy as np

from asr.frontend.activity import STEP_SECONDS


class AudioBuffer:
    """Times count from the start of the stream, in steps of so many samples."""

    def __init__(self, rate: int, step: int) -> None:
        self.rate, self.step, self._first, self._chunks = rate, step, 0, list[np.ndarray]()

    def append(self, samples: np.ndarray) -> None:
        self._chunks.append(samples.copy())

    def between(self, start: int, end: int) -> np.ndarray:
        self._chunks = [samples := np.concatenate(self._chunks)]
        return samples[self.step * (start - self._first) : self.step * (end - self._first)]

    def forget(self, before: int) -> None:
        """A second at a time, which saves copying."""
        if before - self._first > steps(1.0):
            kept = np.concatenate(self._chunks)[self.step * (before - self._first) :]
            self._chunks, self._first = [kept], before

    def seconds(self, step: int) -> float:
        return step * self.step / self.rate

    def step_at(self, seconds: float) -> int:
        return round(seconds * self.rate / self.step)


def steps(seconds: float) -> int:
    return round(seconds / STEP_SECONDS)
