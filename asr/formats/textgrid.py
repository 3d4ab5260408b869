"""Praat's TextGrid format, with one interval tier for each kind of span."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.ctm import Span
from asr.formats.label_track import Interval
from asr.formats.output import write_text
from asr.formats.text import StrPath

# Praat reads only strings and free-standing numbers. All else is a comment, so that its long and
# short forms are one format.
_TOKEN = re.compile(r'"((?:[^"]|"")*+)"|!.*|(?<!\S)([-+]?\.?\d[\d.]*(?:[eE][-+]?\d+)?)(?!\S)')


class Tier(NamedTuple):
    name: str
    intervals: list[Interval]


def parse_textgrid(text: str, source: StrPath) -> list[Tier]:
    """The interval tiers. Tiers of points are left out."""
    tokens = (token for token in _TOKEN.finditer(text) if token.lastindex)

    def take(group: int) -> str:
        if (token := next(tokens, None)) is None:
            raise InputError(source, "this TextGrid is cut short")
        if token[group] is None or (group == 2 and token[2].count(".") > 1):
            cause = f"a TextGrid has {'a number' if group == 2 else 'text in quotes'} here"
            raise InputError(source, cause, text.count("\n", 0, token.start()) + 1)
        return token[group]

    def string() -> str:
        return take(1).replace('""', '"')

    def number() -> float:
        return float(take(2))

    def counted() -> range:
        """An extent in time, and then how many tiers, intervals or points follow."""
        _, _, count = number(), number(), number()
        return range(int(min(max(count, 0), len(text))))

    if not re.match(r'[^"]*"ooTextFile[^"]*"[^"]*"TextGrid"', text):
        raise InputError(source, "is not a TextGrid; in Praat, choose `Save as text file`", 1)
    string(), string()
    tiers = []
    for _ in () if "<absent>" in text.partition('"IntervalTier"')[0] else counted():
        kind, name = string(), string()
        if kind == "IntervalTier":
            tiers.append(Tier(name, [Interval(number(), number(), string()) for _ in counted()]))
        else:
            for _ in counted():
                number(), string()
    if extra := next(tokens, None):
        line = text.count("\n", 0, extra.start()) + 1
        raise InputError(source, "this TextGrid holds more than its sizes say", line)
    return tiers


def write_textgrid(path: StrPath, tiers: Mapping[str, Iterable[Span]], seconds: float) -> None:
    """Write spans that are in time order. They are cut to the recording; gaps become blank."""
    from praatio.utilities.textgrid_io import getTextgridAsStr

    extent = {"xmin": 0.0, "xmax": float(seconds)}
    filled = [
        {"class": "IntervalTier", "name": name, "entries": [*_intervals(spans, seconds)], **extent}
        for name, spans in tiers.items()
    ]
    grid = {"tiers": filled, **extent}
    write_text(path, getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True))


def _intervals(spans: Iterable[Span], seconds: float) -> Iterator[tuple[float, float, str]]:
    """Praat allows neither overlaps, even by a rounding error, nor intervals of no length."""
    reached = 0.0
    for name, start, end, _ in spans:
        start = max(round(float(start), 6), reached)
        end = min(round(float(end), 6), float(seconds))
        if start < end:
            yield start, end, name
            reached = end
