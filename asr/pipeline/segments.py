"""Putting the aligned segments of a recording back on the recording's own clock."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from asr.corpus.inputs import Input
from asr.corpus.utterance import Utterance
from asr.formats.ctm import Span
from asr.frontend.audio import audio_info
from asr.pipeline.alignment import Alignment


class Tiers(NamedTuple):
    id: str
    spans: dict[str, list[Span]]  # `words` and `phones`; with several speakers, `ann - words`
    seconds: float


def recording_id(item: Input) -> str:
    """A segment from a TextGrid or a label file is written with the rest of its recording."""
    return item.part_of or item.id if isinstance(item, Utterance) else item.id


def recording_file(item: Input) -> str | None:
    """The audio file that `recording_id` stands for, unless that is only a part of one."""
    return item.path if isinstance(item, Utterance) and (item.is_whole or item.part_of) else None


def by_recording(items: Sequence[Input], alignments: Iterable[Alignment]) -> Iterator[Tiers]:
    """The segments of one recording must follow each other, as they do in a corpus."""
    parts = {item.id: item for item in items if isinstance(item, Utterance) and item.part_of}
    names = {item.id: recording_id(item) for item in items}
    for name, group in groupby(alignments, lambda found: names[found.id]):
        aligned = list(group)
        if (first := aligned[0]).id not in parts:
            yield Tiers(name, {"words": [*first.words], "phones": [*first.phones]}, first.seconds)
            continue
        has_speakers = len({parts[found.id].speaker for found in aligned}) > 1
        spans: dict[str, list[Span]] = {}
        for found in aligned:
            part = parts[found.id]
            for kind, own in ("words", found.words), ("phones", found.phones):
                tier = spans.setdefault(f"{part.speaker} - {kind}" if has_speakers else kind, [])
                tier += ((label, part.start + a, part.start + b, sure) for label, a, b, sure in own)
        yield Tiers(name, spans, audio_info(parts[first.id].path).seconds)
