"""Decoding a list of inputs: the job of one worker.

Long pauses are cut short first, so only the speech in a recording counts, and not its length.
That speech is decoded as one sentence. If it is none, or is too long for one, the recording is
taken as a stream of utterances.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from asr.batches import starts_of
from asr.corpus.audio import utterance_blocks
from asr.corpus.inputs import ArcFile, Frames, Input, Unreadable
from asr.corpus.utterance import Utterance
from asr.errors import AsrError
from asr.frontend.activity import MARGIN_SECONDS, speech_spans, within
from asr.frontend.audio import TooLong, audio_info
from asr.models.model import Model
from asr.pipeline.decoder import Decoder
from asr.pipeline.endpointing import LONGEST_SECONDS, Endpointing
from asr.pipeline.options import DecodeOptions
from asr.pipeline.results import Result
from asr.pipeline.scoring import check_rate, read_input

BLOCK_SECONDS = 30  # a longer file is read in blocks
BATCH_SECONDS, BATCH_COSTS = 240, 5_000_000

Blocks = Callable[[], Iterable[np.ndarray]]


class _Speech(NamedTuple):
    """What the scorer gets of an input."""

    content: np.ndarray
    spans: np.ndarray | None = None  # where its parts lie in the recording, if it was cut
    blocks: Blocks | None = None  # the whole recording, if it was cut


@dataclass(frozen=True, eq=False)
class Transcriber:
    model: Model
    decoder: Decoder
    options: DecodeOptions

    def __call__(self, items: Sequence[Input]) -> list[Result]:
        """One result for each input, in order, whatever is wrong with it."""
        results: dict[int, Result] = {}
        batch: dict[int, _Speech] = {}
        size = 0
        for at, item in enumerate(items):
            try:
                read = self._read(item)
            except AsrError as error:
                read = Result(item.id, "error", reason=str(error))
            if isinstance(read, Result):
                results[at] = read
            else:
                batch[at], size = read, size + len(read.content)
            if batch and (size > self._batch_size or at == len(items) - 1):
                found = self._decode([items[n].id for n in batch], [*batch.values()])
                results.update(zip(batch, found, strict=True))
                batch, size = {}, 0
        return [results[at] for at in range(len(items))]

    def _read(self, item: Input) -> _Speech | Result:
        """A result, for an input that does not join a batch."""
        if isinstance(item, Unreadable):
            raise AsrError(item.reason)
        if isinstance(item, ArcFile):
            scored = self.decoder.read_arcs(item.path)
            return self.decoder.results([item.id], scored, self.options)[0]
        try:
            read = read_input(self.model, item, BLOCK_SECONDS)
        except TooLong:
            assert isinstance(item, Utterance)
            check_rate(self.model, audio_info(item.path).rate, item.path)
            return self._find_speech(item.id, lambda: utterance_blocks(item, self.model.rate, 10))
        if isinstance(item, Frames):
            return _Speech(read)
        if self.options.reject and not np.count_nonzero(read[1:] != read[:1]):
            return Result(item.id, "rejected")  # digital silence
        if len(read) <= self.model.front_end.whole_seconds * self.model.rate:
            return _Speech(read)
        size = BLOCK_SECONDS * self.model.rate
        return self._find_speech(item.id, lambda: np.split(read, range(size, len(read), size)))

    def _find_speech(self, name: str, blocks: Blocks) -> _Speech | Result:
        rate = self.model.rate
        spans = speech_spans(blocks(), rate)
        if np.diff(spans).sum() > LONGEST_SECONDS * rate:
            if self.options.nbest or self.options.lattices:
                cause = f"n-best lists and lattices need at most {LONGEST_SECONDS} s of speech"
                raise AsrError(f"{name}: {cause}")
            return Result.of_utterances(name, self._utterances(blocks, Endpointing()))
        if not len(spans):
            if self.options.reject:
                return Result(name, "rejected")
            spans = np.array([[0, LONGEST_SECONDS * rate]])  # a choice is forced all the same
        return _Speech(np.concatenate([*within(spans, blocks())]), spans, blocks)

    def _decode(self, ids: Sequence[str], batch: Sequence[_Speech]) -> list[Result]:
        scored = self.decoder.score(self.model, [speech.content for speech in batch])
        results = self.decoder.results(ids, scored, self.options)
        for at, (result, (_, spans, blocks)) in enumerate(zip(results, batch, strict=True)):
            if spans is not None and blocks:
                results[at] = result.retimed(_clock(spans / self.model.rate))
                if result.status == "rejected" and len(spans) > 1:
                    apart = Result.of_utterances(result.id, self._apart(spans, blocks))
                    results[at] = apart if apart.status == "ok" else result
        return results

    def _apart(self, spans: np.ndarray, blocks: Blocks) -> list[Result]:
        """The utterances of a recording that is not one sentence."""
        parts = self._utterances(blocks, Endpointing())
        if len(parts) > 1 and all(part.status == "ok" for part in parts):
            return parts
        # Only the long pauses count now, or a sentence with a word too many would pass.
        longest = (spans[1:, 0] - spans[:-1, 1]).max() / self.model.rate + 2 * MARGIN_SECONDS
        wait = Endpointing.wait
        return self._utterances(blocks, Endpointing(pause=wait)) if longest > wait else []

    def _utterances(self, blocks: Blocks, endpointing: Endpointing) -> list[Result]:
        from asr.pipeline.long_recordings import RecordingStream

        model = self.model
        stream = RecordingStream(model, self.decoder, model.rate, self.options, endpointing)
        return stream.utterances(blocks())

    @cached_property
    def _batch_size(self) -> float:
        """In samples, or in a table's frames."""
        step = self.model.front_end.frame_seconds
        seconds = min(BATCH_SECONDS, BATCH_COSTS * step / len(self.decoder.labels))
        return seconds * (self.model.front_end.rate or 1 / step)


def _clock(spans: np.ndarray) -> Callable[[float], float]:
    """From a time in the spans, laid end to end, to the time in their recording."""
    starts = starts_of(spans[:, 1] - spans[:, 0])
    shifts = (spans[:, 0] - starts).tolist()
    return lambda seconds: seconds + shifts[np.searchsorted(starts, seconds, "right") - 1]
