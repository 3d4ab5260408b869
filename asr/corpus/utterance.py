"""What every corpus layout is read into."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from asr.errors import InputError

# Readers pass each fault to one of these and carry on, so that a check can list them all.
Report = Callable[[InputError], None]


class TranscriptError(InputError):
    """A recording's own transcript cannot be read. The recording can still be decoded."""


@dataclass(frozen=True)
class Utterance:
    """A recording, or the part of one from `start` to `end` seconds.

    `words` is None when there is no transcript, and empty when nothing is said. If there seems to
    be a transcript but it is unreadable or in doubt, `problem` says why. `channel` counts from 0;
    with None, the channels are mixed. A segment that has no id of its own in a list has that of its
    recording in `part_of`. `columns` has the other cells of its manifest's row, by heading.
    """

    id: str
    path: str
    words: tuple[str, ...] | None = None
    speaker: str | None = None
    start: float = 0.0
    end: float | None = None
    channel: int | None = None
    problem: InputError | None = field(default=None, compare=False, repr=False)
    part_of: str | None = field(default=None, compare=False, repr=False)
    columns: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    @property
    def is_whole(self) -> bool:
        return not self.start and self.end is None and self.channel is None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A cluster's workers have working folders of their own, so they get the whole path."""
        path = os.path.abspath(self.path)
        rest = self.words, self.speaker, self.start, self.end, self.channel
        return Utterance, (self.id, path, *rest, self.problem, self.part_of, self.columns)


class Layout(NamedTuple):
    """How a corpus is laid out."""

    name: str  # completes "read as ..."
    files: Sequence[str]  # its lists and transcripts
    read: Callable[[Report], Iterable[Utterance]]
