"""Labels with times in seconds: Audacity's `start end label`, and ESPS's `end colour label`."""

import re
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.table import SPACE, Row, parse_table
from asr.formats.text import StrPath

_SECONDS = re.compile(r"\d+(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?")
_ESPS_LABEL = re.compile(rf"({_SECONDS.pattern})\s+-?\d+(?:\s+(.*))?")
_FREQUENCIES = re.compile(r"^\\\t.*", re.MULTILINE)  # Audacity may add them below a label
_SCORE = re.compile(r" -?\d+\.\d+$")


class Interval(NamedTuple):
    start: float
    end: float
    text: str


def parse_label_track(text: str, source: StrPath) -> list[Interval] | None:
    """None if the text is no such track, as when it is plain words or has HTK's units."""
    if not re.search(r"\d", text):
        return None
    if (from_esps := _esps(text)) is not None:
        return from_esps
    table = parse_table(_FREQUENCIES.sub("", text), separators="\t;," if "." in text else "\t;")
    labels = [row.cells for row in table.rows if _has_times(row)]
    is_spaced = table.separator == SPACE
    if 2 * len(labels) < len(table.rows) or not any(_in_seconds(c, is_spaced) for c in labels):
        return None
    intervals: list[Interval] = []
    for row in table.rows:
        if not (intervals or re.search(r"\d", "".join(row.cells[:2]))):
            continue  # a header
        if not _has_times(row) or _seconds(row.cells[0]) > _seconds(row.cells[1]):
            raise InputError(source, "expected a start, a later end and a label", row.line)
        start, end, *rest = row.cells
        label = _SCORE.sub("", " ".join(rest).strip()) if rest[1:] else "".join(rest)
        if not is_spaced and label != "".join(rest[:1]):
            raise InputError(source, "expected three columns: start, end and label", row.line)
        intervals.append(Interval(_seconds(start), _seconds(end), label))
    return intervals


def _has_times(row: Row) -> bool:
    return len(row.cells) > 1 and all(map(_SECONDS.fullmatch, row.cells[:2]))


def _in_seconds(cells: list[str], is_spaced: bool) -> bool:
    """Whole numbers may be spoken ones, and large ones count samples or tenths of microseconds."""
    start, end, label = [*cells, ""][:3]
    if start.isdigit() and end.isdigit():
        return not is_spaced and len(end) < 4 and any(map(str.isalpha, label))
    return bool(label) or not is_spaced


def _esps(text: str) -> list[Interval] | None:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    body = lines[lines.index("#") + 1 :] if "#" in lines else []
    labels = [found for found in map(_ESPS_LABEL.fullmatch, body) if found]
    if not labels or len(labels) < len(body):
        return None
    ends = [_seconds(label[1]) for label in labels]
    return list(map(Interval, [0.0, *ends], ends, (label[2] or "" for label in labels)))


def _seconds(text: str) -> float:
    return float(text.replace(",", "."))
