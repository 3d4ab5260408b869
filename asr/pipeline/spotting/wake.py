"""A stream that takes a command only after a wake phrase."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from asr.frontend.pcm import MonoChunks
from asr.pipeline.results import Result
from asr.pipeline.spotting.spotter import Hit, SpotStream
from asr.pipeline.stream import Stream

TIMEOUT_SECONDS = 5.0  # from the phrase to the start of the command, unless the caller says
BLOCK_SECONDS = 0.08  # audio is taken in equal blocks, so that chunk sizes make no difference


class _Turn(NamedTuple):
    """The audio from the end of a wake phrase on."""

    hit: Hit
    stream: Stream


class WakeStream:
    """As a `Stream`, but with one result for each time that the phrase is said.

    The phrase may be said again before the command, or be a part of it. So a second hit opens a
    second turn, and the first turn to hear a command wins.
    """

    def __init__(self, spotting: SpotStream, new_stream: Callable[[], Stream]) -> None:
        new_stream()  # refuses faulty options now, and not at the first hit
        self._spotting, self._new_stream, self.rate = spotting, new_stream, spotting.rate
        self._block = round(BLOCK_SECONDS * self.rate)
        self._reset()

    def _reset(self) -> None:
        self._chunks, self._turns = MonoChunks(), list[_Turn]()
        self._waiting = self._past = np.empty(0, np.float32)
        self._heard, self._count, self._answered = 0, 0, 0.0

    @property
    def awake(self) -> Hit | None:
        """The wake phrase, while its command is awaited."""
        return self._turns[-1].hit if self._turns else None

    def feed(self, chunk: bytes | ArrayLike) -> list[Result]:
        samples = np.concatenate([self._waiting, self._chunks(chunk)])
        whole = len(samples) - len(samples) % self._block
        self._waiting, blocks = samples[whole:].copy(), samples[:whole].reshape(-1, self._block)
        return [result for block in blocks for result in self._advance(block, last=False)]

    def partial(self) -> Result | None:
        guess = self._turns[-1].stream.partial() if self._turns else None
        return guess and self._placed(guess, self._turns[-1])

    def finish(self) -> list[Result]:
        results = self._advance(self._waiting, last=True)
        self._reset()
        return results

    def _advance(self, block: np.ndarray, last: bool) -> list[Result]:
        kept = round((self._spotting.spotter.window_seconds + 1) * self.rate)
        self._past = np.concatenate([self._past[-kept:], block])
        self._heard += len(block)
        unheard = [(turn, block) for turn in self._turns]
        for hit in self._spotting.feed(block) + (self._spotting.finish() if last else []):
            since = max(self._heard - round(hit.end * self.rate), 0)
            unheard.append((_Turn(hit, self._new_stream()), self._past[len(self._past) - since :]))
        self._turns, results = [], []
        for turn, samples in unheard:
            if (turn.hit.start + turn.hit.end) / 2 < self._answered:
                continue  # it was a part of the command
            ended = turn.stream.feed(samples)
            if last:
                ended += [*turn.stream.finish(), Result("", "no-input")]
            if not ended:
                self._turns.append(turn)
            elif ended[0].words or turn is unheard[-1][0]:
                results.append(result := self._placed(ended[0], turn))
                self._answered = result.words[-1].end if result.words else turn.hit.end
                self._turns, self._count = [], self._count + 1
        return results

    def _placed(self, result: Result, turn: _Turn) -> Result:
        return replace(result.retimed(lambda seconds: seconds + turn.hit.end), id=str(self._count))
