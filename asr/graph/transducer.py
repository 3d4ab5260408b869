"""A grammar's own transducer, which reads words and writes the marks that give their meaning."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from asr.errors import AsrError
from asr.formats.text import StrPath

START, FINAL = 0, 1
OTHER_SPEECH = "<GARBAGE>"  # the word that stands for any speech, named as in the W3C's SRGS
MOST_PARTS = 500_000  # words, groups and references, with every rule written out where it is used


class Mark(NamedTuple):
    """What an arc writes. `tag` is the text that a result's tags get, if any."""

    kind: str
    name: str = ""
    value: Any = None
    tag: str | None = None


Marks = tuple[Mark, ...]
Places = dict[str, tuple[StrPath, int | None]]  # the file and line where each word first occurs
Lists = Mapping[str, Iterable[str] | Mapping[str, object]]
WordClass = dict[tuple[str, ...], object]  # phrases, each with its value or None

OPEN = Mark("open")  # where a part begins, which a mark of one of the CLOSING kinds ends
CLOSING = ("slot", "times", "format", "value")


class Arc(NamedTuple):
    source: int
    target: int
    word: str | int | None  # a number reads any phrase of that word class
    marks: Marks
    cost: float


class Transducer(NamedTuple):
    """Its paths lead from START to FINAL. Word classes keep long lists out of the arcs.

    If it is not `weighted`, its costs only choose between parses of one sentence.
    """

    arcs: list[Arc]
    classes: list[WordClass]
    places: Places
    weighted: bool = True


@lru_cache(4096)
def mark_of(tag: str) -> Mark:
    """What a JSGF tag means."""
    if slot := re.fullmatch(r"([^\W\d][\w.-]*)\s*=\s*(.*)", tag, re.DOTALL):
        return Mark("slot", slot[1], slot[2] or None, tag)
    if step := re.fullmatch(r"([+*])\s*(-?\d{1,15}(\.\d+)?)", tag):
        number = float(step[2]) if step[3] else int(step[2])
        return Mark("plus" if step[1] == "+" else "times", value=number, tag=tag)
    if tag in (":number", ":digits", ":clock"):
        return Mark("format", tag[1:])
    return Mark("tag", tag=tag)


def entries_of(lists: Lists, name: str) -> list[tuple[str, object]]:
    """A list's phrases with their values. A phrase with none is its own value."""
    given = lists[name]
    if isinstance(given, Iterable) and not isinstance(given, str):
        pairs = list(given.items()) if isinstance(given, Mapping) else [(p, p) for p in given]
        if len(pairs) <= MOST_PARTS and all(isinstance(phrase, str) for phrase, _ in pairs):
            return [(phrase, value) for phrase, value in pairs]
    wanted = f"up to {MOST_PARTS:,} phrases as text, or a dict from phrases to values"
    raise AsrError(f"the list {name!r} must be {wanted}")
