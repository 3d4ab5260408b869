"""Recognizing audio as it arrives.

The voice detector finds where speech begins and pauses. At each pause the utterance so far is
decoded as a file would be, and the search says whether its sentence is complete.
"""

import time
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from asr.errors import AsrError
from asr.frontend.activity import LOOK_AHEAD, MARGIN_SECONDS, STEP_SECONDS, VoiceDetector
from asr.frontend.pcm import MonoChunks
from asr.frontend.samples import resample
from asr.models.model import Model
from asr.pipeline.decoder import Decoder
from asr.pipeline.options import DecodeOptions
from asr.pipeline.rejection import judged
from asr.pipeline.results import Result
from asr.pipeline.scoring import Scored, check_rate

LONGEST_SECONDS = 30  # of an utterance
HOPELESS = 0.01  # speech that begins no sentence with more confidence than this is not waited on
# In noise that passes for speech there is no pause, so the search also looks for one: this often,
# and less often as the utterance grows, which keeps the work in proportion to the audio.
LOOK_SECONDS, LOOK_GROWTH = 0.6, 0.25
PARTIAL_SHARE = 0.1  # of a core, that partial results may take
_UNJUDGED = DecodeOptions(reject=False)


@dataclass(frozen=True)
class Endpointing:
    """All in seconds."""

    pause: float = 0.35  # ends a complete sentence
    wait: float = 2.0  # ends one that is not
    timeout: float | None = None  # without speech, gives a `no-input` result

    def __post_init__(self) -> None:
        settings = [("pause", self.pause, 10), ("wait", self.wait, 10)]
        for name, value, most in settings + [("timeout", self.timeout, 3600)] * (
            self.timeout is not None
        ):
            if not (isinstance(value, Real) and 0.1 <= value <= most):
                raise AsrError(f"the {name} is from 0.1 to {most} seconds, not {value!r}")


class Stream:
    """Results are numbered from 0, and their times count from the start of the stream."""

    def __init__(
        self,
        model: Model,
        decoder: Decoder,
        rate: int,
        options: DecodeOptions,
        endpointing: Endpointing,
    ) -> None:
        check_rate(model, rate, "the stream")
        self.model, self.decoder, self.rate = model, decoder, int(rate)
        self._threshold = options.least_confidence(decoder.calibration)
        self._pause = max(_steps(endpointing.pause) - LOOK_AHEAD, 1)
        self._wait = max(_steps(endpointing.wait) - LOOK_AHEAD, self._pause)
        self._timeout = _steps(endpointing.timeout or np.inf)
        self._reset()

    def _reset(self) -> None:
        self._detector, self._mono, self._count = VoiceDetector(self.rate), MonoChunks(), 0
        self._chunks: list[np.ndarray] = []
        # All times are in the detector's steps.
        self._first = self._now = self._ended = self._last_event = self._last_speech = 0
        self._start: int | None = None  # of the utterance under way
        self._partial: Result | None = None
        self._next_look = self._next_partial = self._give_up = 0.0

    def feed(self, chunk: bytes | ArrayLike) -> list[Result]:
        """Takes samples, or 16-bit little-endian mono PCM. Returns the utterances that ended."""
        samples, finals = self._mono(chunk), list[Result]()
        for at in range(0, len(samples), 10 * self.rate):
            self._chunks.append(block := samples[at : at + 10 * self.rate].copy())
            finals += filter(None, map(self._advance, self._detector.feed(block)))
            self._forget()
        return finals

    def partial(self) -> Result | None:
        """The best guess at the utterance under way; None between utterances."""
        if self._start is None:
            return None
        if self._now >= self._next_partial:
            began = time.thread_time()
            self._partial = self._decode(self.decoder.of_prefixes, self._score(self._start))
            self._next_partial = self._now + _steps((time.thread_time() - began) / PARTIAL_SHARE)
        return self._partial

    def finish(self) -> list[Result]:
        """Ends the stream, and with it any utterance under way. It may then be fed afresh."""
        finals = [*filter(None, map(self._advance, self._detector.finish()))]
        if self._start is not None:
            self._now += LOOK_AHEAD
            finals += filter(None, [self._look(self._start, last=True)])
        self._reset()
        return finals

    def _advance(self, is_speech: bool) -> Result | None:
        self._now += 1
        if is_speech:
            self._last_speech = self._now
        if self._start is None:
            if is_speech:
                self._start = max(self._now - 1 - int(_steps(MARGIN_SECONDS)), self._ended)
                self._next_look, self._next_partial = self._now + 2 * _steps(LOOK_SECONDS), 0
            elif self._now - self._last_event >= self._timeout:
                return self._final(Result("", "no-input"))
            return None
        quiet = self._now - self._last_speech
        if self._now - self._start >= _steps(LONGEST_SECONDS):
            return self._look(self._start, last=True)
        if quiet == self._pause or (quiet < self._pause and self._now >= self._next_look):
            return self._look(self._start, last=quiet >= self._wait)
        if quiet > self._pause and quiet >= self._give_up:
            return self._look(self._start, last=True)
        return None

    def _look(self, start: int, last: bool) -> Result | None:
        """Ends the utterance if its sentence is complete, or if this is its `last` chance."""
        scored, paused = self._score(start), self._now - self._last_speech >= self._pause
        self._next_look = self._now + max(_steps(LOOK_SECONDS), LOOK_GROWTH * (self._now - start))
        result, likely = self._decode(self.decoder, scored), self.decoder.calibration.threshold
        if result.words and result.confidence >= likely:
            after = self._now * self._detector.step / self.rate - result.words[-1].end
            return self._final(result) if last or paused or _steps(after) >= self._pause else None
        if not (last or paused):
            return None
        beginning = self._decode(self.decoder.of_prefixes, scored)
        if not beginning.words and beginning.confidence >= likely:  # a noise, and no speech at all
            self._start, self._ended = None, self._now - int(self._pause) // 2
            return None
        hopeless = self._threshold and beginning.confidence < HOPELESS
        self._give_up = min(2 * self._pause, self._wait) if hopeless else self._wait
        return self._final(result) if last else None

    def _final(self, result: Result) -> Result:
        if result.status == "no-path":  # a sound too short for a sentence is no failure here
            result = Result("", "rejected")
        self._start, self._last_event, self._count = None, self._now, self._count + 1
        # Some of the pause leads in to the next utterance.
        self._ended = self._now - min(self._now - self._last_speech, int(self._pause)) // 2
        return replace(judged(result, self._threshold), id=str(self._count - 1))

    def _score(self, start: int) -> Scored:
        self._chunks, step = [np.concatenate(self._chunks)], self._detector.step
        first, end = step * (start - self._first), step * (self._now + LOOK_AHEAD - self._first)
        samples = resample(self._chunks[0][first:end], self.rate, self.model.rate)
        return self.decoder.score(self.model, [samples])

    def _decode(self, decoder: Decoder, scored: Scored) -> Result:
        offset = (self._start or 0) * self._detector.step / self.rate
        [result] = decoder.results([str(self._count)], scored, _UNJUDGED)
        return result.retimed(lambda seconds: seconds + offset)

    def _forget(self) -> None:
        """Drops the audio that no utterance can include any more."""
        needed = self._now - int(_steps(MARGIN_SECONDS)) if self._start is None else self._start
        if needed - self._first > _steps(1.0):
            kept = np.concatenate(self._chunks)[(needed - self._first) * self._detector.step :]
            self._chunks, self._first = [kept], needed


def _steps(seconds: float) -> float:
    return round(seconds / STEP_SECONDS, 0)
