"""A grammar's own transducer, which reads words and writes the marks that give their meaning."""

import re
from functools import lru_cache
from typing import NamedTuple

from asr.formats.text import StrPath

START, FINAL = 0, 1
OTHER_SPEECH = "<GARBAGE>"  # the word that stands for any speech, named as in the W3C's SRGS


class Mark(NamedTuple):
    """What an arc writes. `tag` is the text that a result's tags get, if any."""

    kind: str
    name: str = ""
    value: object = None
    tag: str | None = None


Marks = tuple[Mark, ...]
Places = dict[str, tuple[StrPath, int | None]]  # the file and line where each word first occurs
OPEN = Mark("open")  # where the part that a slot holds begins


class Arc(NamedTuple):
    source: int
    target: int
    word: str | None
    marks: Marks
    cost: float


class Transducer(NamedTuple):
    """Its paths lead from START to FINAL."""

    arcs: list[Arc]
    places: Places


@lru_cache(4096)
def mark_of(tag: str) -> Mark:
    if slot := re.fullmatch(r"([^\W\d][\w.-]*)\s*=\s*(.*)", tag, re.DOTALL):
        return Mark("slot", slot[1], slot[2] or None, tag)
    return Mark("tag", tag=tag)
