"""What the readers of transcripts take and give."""

from typing import NamedTuple

from asr.formats.alternations import Tokens

Lines = list[tuple[int, str]]  # with their numbers


class Entry(NamedTuple):
    """One utterance's transcript."""

    line: int
    id: str
    tokens: Tokens


class Timed(NamedTuple):
    """A segment of an STM file or a word of a CTM file, with its words as they are written."""

    line: int
    start: float
    end: float
    tokens: Tokens | None  # None for a stretch that is not scored
    middle: float = 0.0  # decides which segment a word belongs to
    speaker: str | None = None


Channels = dict[str, dict[str, list[Timed]]]  # by file and by channel, in order of time
