"""Decoding a list of inputs: the job of one worker."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from asr.corpus.audio import utterance_blocks
from asr.corpus.inputs import ArcFile, Frames, Input, Unreadable
from asr.corpus.utterance import Utterance
from asr.errors import AsrError
from asr.frontend.audio import TooLong, audio_info
from asr.models.model import Model
from asr.pipeline.decoder import DecodeOptions, Decoder
from asr.pipeline.results import Result
from asr.pipeline.scoring import check_rate, read_input, score
from asr.pipeline.stream import Stream
from asr.search.confidence import overall

LONGEST_SECONDS = 30  # a longer recording is cut at its pauses
BATCH_SECONDS, BATCH_COSTS = 240, 5_000_000


@dataclass(frozen=True, eq=False)
class Transcriber:
    model: Model
    decoder: Decoder
    wanted: DecodeOptions
    patient: bool = False  # see Stream

    def __call__(self, items: Sequence[Input]) -> list[Result]:
        """One result for each input, in order, whatever is wrong with it."""
        results: dict[int, Result] = {}
        batch: dict[int, np.ndarray] = {}
        room = 1.0

        def flush() -> None:
            scored = score(self.model, list(batch.values()))
            costs = self.decoder.in_own_columns(self.model.scorer.labels, scored.costs, "the model")
            ids = [items[at].id for at in batch]
            found = self.decoder.results(ids, replace(scored, costs=costs), self.wanted)
            results.update(zip(batch, found, strict=True))
            batch.clear()

        for at, item in enumerate(items):
            try:
                read = self._read(item)
            except AsrError as error:
                read = Result(item.id, "error", reason=str(error))
            if isinstance(read, Result):
                results[at] = read
                continue
            batch[at], room = read, room - self._share_of_batch(read)
            if room < 0:
                flush()
                room = 1.0
        if batch:
            flush()
        return [results[at] for at in range(len(items))]

    def stream(self, rate: int) -> Stream:
        check_rate(self.model, rate, "the stream")
        decoder = replace(self, wanted=replace(self.wanted, speech_only=True))
        return Stream(lambda sound: decoder([sound])[0], rate, self.patient)

    def _read(self, item: Input) -> np.ndarray | Result:
        """What the scorer needs, or the result of an input that does not join a batch."""
        if isinstance(item, Unreadable):
            raise AsrError(item.reason)
        if isinstance(item, ArcFile):
            scored = self.decoder.read_arcs(item.path)
            return self.decoder.results([item.id], scored, self.wanted)[0]
        try:
            read = read_input(self.model, item, LONGEST_SECONDS)
        except TooLong:
            assert isinstance(item, Utterance)
            check_rate(self.model, audio_info(item.path).rate, item.path)
            blocks = utterance_blocks(item, self.model.listener.rate, 10)
            return self._decode_long(item.id, blocks)
        if isinstance(item, Frames) or len(read) <= LONGEST_SECONDS * self.model.listener.rate:
            return read
        return self._decode_long(item.id, [read])

    def _share_of_batch(self, read: np.ndarray) -> float:
        step = self.model.front_end.frame_seconds
        seconds = len(read) * step if read.ndim == 2 else len(read) / self.model.listener.rate
        return seconds * max(1 / BATCH_SECONDS, len(self.decoder.labels) / step / BATCH_COSTS)

    def _decode_long(self, name: str, blocks: Iterable[np.ndarray]) -> Result:
        """The accepted utterances of a long recording, one after the other."""
        if self.wanted.nbest or self.wanted.lattices:
            raise AsrError(f"{name}: n-best lists and lattices need at most {LONGEST_SECONDS} s")
        stream = self.stream(self.model.listener.rate)
        parts = [result for block in blocks for result in stream.feed(block)] + stream.finish()
        if not (words := tuple(word for part in parts for word in part.words)):
            return Result(name, "rejected")
        confidence = overall([word.confidence for word in words])
        return Result(name, "ok", words, confidence, tags=sum((part.tags for part in parts), ()))
