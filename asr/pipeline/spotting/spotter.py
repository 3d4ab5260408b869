"""Spotting phrases in a stream of audio, or in a recording of any length."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from asr.corpus.audio import utterance_blocks
from asr.corpus.inputs import Input, Sound, Unreadable
from asr.corpus.utterance import Utterance
from asr.errors import AsrError
from asr.formats.words import split_words
from asr.frontend.audio import audio_info
from asr.frontend.pcm import MonoChunks
from asr.frontend.samples import resample
from asr.models.vocabulary import Vocabulary
from asr.pipeline.scoring import check_rate, score
from asr.pipeline.spotting.confidence import Judge
from asr.pipeline.spotting.phrases import Phrases
from asr.pipeline.spotting.windows import SHORTEST_SECONDS, Window, Windows
from asr.search.engine import relative

MOST_PHRASES, LONGEST_SECONDS = 1_000, 6.0  # the second is of a phrase at its usual pace


class Hit(NamedTuple):
    keyword: str  # as it was typed
    start: float
    end: float
    confidence: float


class Spotter:
    """Holds the graph and the thresholds, which any number of streams can share."""

    def __init__(
        self, vocabulary: Vocabulary, phrases: str | Iterable[str], sensitivity: float = 0.5
    ) -> None:
        if not (isinstance(sensitivity, int | float) and 0 <= sensitivity <= 1):
            raise AsrError(f"a sensitivity lies between 0 and 1, and {sensitivity!r} does not")
        typed = _by_words(phrases)
        self.model = vocabulary.model
        self.keywords: list[str] = list(typed.values())
        self._phrases = Phrases(vocabulary, list(typed))
        if (longest := max(self._phrases.seconds)) > LONGEST_SECONDS:
            keyword = self.keywords[self._phrases.seconds.index(longest)]
            raise AsrError(
                f"{keyword!r} takes over {LONGEST_SECONDS:g} s to say; spot a part of it"
            )
        # Room for a slow speaker, wherever the phrase falls between two windows.
        self.window_seconds = max(1.25 * longest + 0.7, SHORTEST_SECONDS)
        self._judges = [Judge(self.model, own, sensitivity) for own in self._phrases.units]
        for keyword, judge in zip(self.keywords, self._judges, strict=True):
            if judge.warning:
                logging.getLogger("asr").warning("%r %s", keyword, judge.warning)

    def stream(self, rate: int) -> "SpotStream":
        check_rate(self.model, rate, "the stream")
        return SpotStream(self, int(rate))

    def hits(self, item: Input) -> Iterator[Hit]:
        """Those of a recording, which is read in blocks."""
        blocks: Iterable[np.ndarray]
        if isinstance(item, Sound):
            stream, blocks = self.stream(item.rate), [item.samples]
        elif isinstance(item, Utterance):
            check_rate(self.model, audio_info(item.path).rate, item.path)
            stream = self.stream(self.model.rate)
            blocks = utterance_blocks(item, self.model.rate, 10)
        elif isinstance(item, Unreadable):
            raise AsrError(item.reason)
        else:
            raise AsrError(f"{item.id}: spotting needs audio")
        for block in blocks:
            yield from stream.feed(block)
        yield from stream.finish()

    def in_window(self, window: Window, rate: int) -> Iterator[Hit]:
        samples = resample(window.samples, rate, self.model.rate)
        scored, step = score(self.model, [samples]), self.model.front_end.frame_seconds
        if not self._phrases.possible(costs := relative(scored.costs)[0]):
            return
        for found in self._phrases.candidates(costs, scored.lengths):
            judge, start, end = self._judges[found.phrase], *found.seconds(step)
            if window.holds(start, end) and (sureness := judge(found, window)) >= judge.threshold:
                start, end = (round(window.start + min(t, window.seconds), 3) for t in (start, end))
                yield Hit(self.keywords[found.phrase], start, end, round(sureness, 3))


class SpotStream:
    """Times count from the start of the stream."""

    def __init__(self, spotter: Spotter, rate: int) -> None:
        self.spotter, self.rate = spotter, rate
        self._reset()

    def _reset(self) -> None:
        self._chunks, self._windows = MonoChunks(), Windows(self.rate, self.spotter.window_seconds)
        self._ends: dict[str, float] = {}  # of each phrase's latest hit

    def feed(self, chunk: bytes | ArrayLike) -> list[Hit]:
        """Takes samples, or 16-bit little-endian mono PCM."""
        return self._new_hits(self._windows.feed(self._chunks(chunk)))

    def finish(self) -> list[Hit]:
        """Ends the stream. It may then be fed afresh."""
        hits = self._new_hits(self._windows.finish())
        self._reset()
        return hits

    def _new_hits(self, windows: Iterable[Window]) -> list[Hit]:
        """Windows overlap, so most phrases are found several times."""
        hits = []
        for hit in (hit for window in windows for hit in self.spotter.in_window(window, self.rate)):
            if (hit.start + hit.end) / 2 > self._ends.get(hit.keyword, 0):
                hits.append(hit)
                self._ends[hit.keyword] = hit.end
        return hits


def _by_words(phrases: str | Iterable[str]) -> dict[Sequence[str], str]:
    listed = (
        list(phrases)
        if isinstance(phrases, Iterable) and not isinstance(phrases, str)
        else [phrases]
    )
    if not 0 < len(listed) <= MOST_PHRASES:
        raise AsrError(f"spotting needs from 1 to {MOST_PHRASES:,} phrases")
    typed: dict[Sequence[str], str] = {}
    for phrase in listed:
        if not (isinstance(phrase, str) and (words := split_words(phrase))):
            raise AsrError(f"a phrase to spot is one or more words, and {phrase!r} is not")
        typed.setdefault(words, " ".join(phrase.split()))
    return typed
