"""A recording of several utterances is taken as a stream, but one that may think again."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from asr.frontend.activity import MARGIN_SECONDS
from asr.pipeline.audio_buffer import steps
from asr.pipeline.endpointing import LONGEST_SECONDS
from asr.pipeline.results import Result
from asr.pipeline.stream import CONTEXT_SECONDS, Stream


class _Utterance(NamedTuple):
    start: int
    context: int
    end: int
    is_likely: bool


class RecordingStream(Stream):
    """A sentence may go on after a pause, and nobody is waiting for it here.

    So a doubtful utterance and a likely neighbour are tried as one, as in a short recording.
    """

    _previous: _Utterance | None = None

    def utterances(self, blocks: Iterable[np.ndarray]) -> list[Result]:
        finals = [result for block in blocks for result in self.feed(block)] + self.finish()
        self._previous = None
        return list({result.id: result for result in finals}.values())  # the last word on each

    def _final(self, result: Result) -> Result:
        own = _Utterance(self._start, self._context, self._now - self._quiet, self._likely(result))
        if (
            (previous := self._previous)
            and previous.is_likely != own.is_likely
            and own.start + steps(MARGIN_SECONDS) - previous.end < self._wait
            and self._now - previous.start < steps(LONGEST_SECONDS)
        ):
            self._start, self._context = previous.start, previous.context
            if self._likely(joined := self._decode(self.decoder, self._utterance())):
                own = previous._replace(end=own.end, is_likely=True)
                result, self._count = joined, self._count - 1
        self._previous = own
        return super()._final(result)

    def _check_for_pause(self) -> None:
        """That doubles the work, only to find an end sooner than the search would."""
        self._heard = self._now

    def _needed(self) -> int:
        return min(super()._needed(), self._now - steps(LONGEST_SECONDS + CONTEXT_SECONDS))
