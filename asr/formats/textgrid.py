"""Praat's TextGrid format, with one interval tier for each kind of span."""

from collections.abc import Iterable, Iterator, Mapping

from asr.formats.ctm import Span
from asr.formats.output import write_text
from asr.formats.text import StrPath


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
