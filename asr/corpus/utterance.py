"""What every corpus layout is read into."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass

from asr.errors import InputError

# Readers pass each fault to one of these and carry on, so that a check can list them all.
Report = Callable[[InputError], None]


@dataclass(frozen=True)
class Utterance:
    """A recording, or the part of one from `start` to `end` seconds.

    `words` is None when there is no transcript, and empty when nothing is said.
    `channel` counts from 0; with None, the channels are mixed.
    """

    id: str
    path: str
    words: tuple[str, ...] | None = None
    speaker: str | None = None
    start: float = 0.0
    end: float | None = None
    channel: int | None = None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A cluster's workers have working folders of their own, so they get the whole path."""
        path = os.path.abspath(self.path)
        part = self.start, self.end, self.channel
        return Utterance, (self.id, path, self.words, self.speaker, *part)


def parse_times(start: str, end: str) -> tuple[float, float | None]:
    """A segment's times; an end that is blank or -1 is the recording's. Raises ValueError."""
    try:
        first, last = float(start.replace(",", ".") or 0), float(end.replace(",", ".") or -1)
    except ValueError:
        first = last = math.nan
    if 0 <= first < math.inf and last == -1:
        return first, None
    if 0 <= first < last < math.inf:
        return first, last
    raise ValueError(f"expected a start and a later end in seconds, not {start!r} and {end!r}")
