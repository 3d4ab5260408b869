"""Labels with times in seconds: Audacity's `start end label`, and ESPS's `end colour label`."""

import re
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.text import StrPath

_SECONDS = r"\d+(?:[.,]\d+)?"
_LABEL = re.compile(rf"({_SECONDS})(?:\s+|\s*;|,(?=\d+\.))\s*({_SECONDS})(?:[\s,;]+(.*))?")
_ESPS_LABEL = re.compile(rf"({_SECONDS})\s+-?\d+(?:\s+(.*))?")


class Interval(NamedTuple):
    start: float
    end: float
    text: str


def parse_label_track(text: str, source: StrPath) -> list[Interval] | None:
    """None if the text is no such track. Whole numbers, without tabs, are not taken for seconds."""
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if (intervals := _esps(lines)) is not None:
        return intervals
    # A backslash starts the line on which Audacity keeps a label's frequencies.
    rows = [(n, _LABEL.fullmatch(line)) for n, line in lines if not line.startswith("\\")]
    labels = [found for _, found in rows if found]
    if not labels or 2 * len(labels) < len(rows) or not any(map(_is_in_seconds, labels)):
        return None
    intervals = []
    for number, found in rows:
        if found and (start := _seconds(found[1])) <= (end := _seconds(found[2])):
            intervals.append(Interval(start, end, found[3] or ""))
        elif found or intervals:  # what stands above the first label is a header
            raise InputError(source, "expected a start, a later end and a label", number)
    return intervals


def _is_in_seconds(label: re.Match[str]) -> bool:
    if label[1].isdigit() and label[2].isdigit():  # HTK's and TIMIT's units are far smaller
        return "\t" in label[0] and len(label[2]) < 4 and not (label[3] or "0")[0].isdigit()
    return bool(label[3])


def _esps(lines: list[tuple[int, str]]) -> list[Interval] | None:
    texts = [line for _, line in lines]
    body = texts[texts.index("#") + 1 :] if "#" in texts else []
    labels = [found for found in map(_ESPS_LABEL.fullmatch, body) if found]
    if not labels or len(labels) < len(body):
        return None
    ends = [_seconds(label[1]) for label in labels]
    return list(map(Interval, [0.0, *ends], ends, (label[2] or "" for label in labels)))


def _seconds(text: str) -> float:
    return float(text.replace(",", "."))
