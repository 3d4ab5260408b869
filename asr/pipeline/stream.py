"""Recognition as the audio arrives. Each utterance is decoded just as a file would be."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from asr.corpus.inputs import Sound
from asr.frontend.endpoints import Endpointer, Segment
from asr.pipeline.results import Result
from asr.pipeline.scoring import mono_samples


class Stream:
    """Results are numbered from 0, and their times count from the start of the stream.

    A `patient` stream waits out a longer pause while what it has heard is not a whole sentence.
    """

    def __init__(self, decode: Callable[[Sound], Result], rate: int, patient: bool) -> None:
        self._decode, self._patient, self._endpointer = decode, patient, Endpointer(rate)
        self._odd_byte, self._count = b"", 0

    def feed(self, chunk: bytes | np.ndarray) -> list[Result]:
        """Takes samples, or 16-bit little-endian mono PCM. Returns the utterances that ended."""
        if not isinstance(chunk, np.ndarray):
            data = self._odd_byte + bytes(chunk)
            chunk = np.frombuffer(data, "<i2", len(data) // 2)
            self._odd_byte = data[2 * len(chunk) :]
        finals = []
        for segment in self._endpointer.feed(mono_samples(chunk, "the stream")):
            result = self._recognize(segment)
            if segment.certain or result.status == "ok" or not self._patient:
                finals.append(self._final(result))
                if not segment.certain:
                    self._endpointer.cut(had_words=bool(result.words))
        return finals

    def partial(self) -> Result | None:
        """The best guess at the utterance under way; None between utterances."""
        segment = self._endpointer.pending()
        return self._recognize(segment) if segment else None

    def finish(self) -> list[Result]:
        """Ends the stream, and with it any utterance under way."""
        result, self._endpointer = self.partial(), Endpointer(self._endpointer.rate)
        return [self._final(result)] if result else []

    def _recognize(self, segment: Segment) -> Result:
        result = self._decode(Sound(str(self._count), segment.samples, self._endpointer.rate))
        return replace(result, words=tuple(word.shifted(segment.start) for word in result.words))

    def _final(self, result: Result) -> Result:
        """A sound too short for a word is no failure in a stream."""
        self._count += 1
        return Result(result.id, "rejected") if result.status == "no-path" else result
