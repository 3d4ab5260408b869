"""Which part of a recording a list picks: times in their many spellings, and channels."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from asr.errors import InputError, warn
from asr.formats.table import Row, heading

_ROLES = {
    "start": "starts?|beg(?:in|inn|inning)?|onset|from|[tx]min|t0|anfang|d[ée]but|ini[cz]io",
    "end": "end|ends|stop|finish|to|until|[tx]max|ende|fin|fine",
    "duration": "duration|dur|length|len|dauer|dur[ée]e|duraci[oó]n|durata",
    "offset": "offset",
}
_PREFIX = "(?:segment|seg|utterance|utt|clip|speech|word|audio|timestamp|time|ts|t)?"
_SECONDS = "s|secs?|seconds?|(?:hh?)?(?:mm)?ss(?:ms|msec|mmm|fff)?"
_MILLISECONDS = "ms|msecs?|millis|millisecs?|milliseconds?"
_UNIT = f"(?:in)?(?:{_SECONDS}|(?P<ms>{_MILLISECONDS}))?"
_TIME_COLUMN = re.compile(
    _PREFIX
    + f"(?:{'|'.join(f'(?P<{role}>{names})' for role, names in _ROLES.items())})"
    + f"(?:time|timestamp|ts|t|at|pos|position)?{_UNIT}"
)
_TIME_WORD = re.compile(
    r"\w*(time|start|onset|offset|duration)\w*|t\d?|ts|in|out|s|ms|secs?|(milli)?seconds?|"
    + "|".join(_ROLES.values())
)
_TIME = re.compile(
    r"(?:(?:(\d{1,9}):)?(\d{1,9}):)?(-?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?) ?(ms|s|sec)?",
    re.IGNORECASE,
)
_LONGEST = 1e9  # a larger number is a date
_SIDES = {"left": 0, "l": 0, "right": 1, "r": 1}


class TimeColumn(NamedTuple):
    index: int  # type: ignore[assignment]
    per_second: int


def parse_time(text: str, per_second: int = 1) -> float:
    """Seconds from `1.5`, `1,5`, `1500 ms` or `0:01.5`; NaN from anything else."""
    if not (found := _TIME.fullmatch(text)):
        return math.nan
    hours, minutes, number, unit = found.groups()
    if unit or minutes:
        per_second = 1000 if (unit or "").lower() == "ms" else 1
    elif per_second > 1 and re.fullmatch(r"\d+[.,]\d{3}", number) and not number.endswith(".000"):
        return math.nan  # 1,500 ms may have a thousands separator or a decimal comma
    return (
        3600 * int(hours or 0)
        + 60 * int(minutes or 0)
        + float(number.replace(",", ".")) / per_second
    )


def parse_span(
    start: str, end: str, duration: str = "", per_second: Sequence[int] = (1, 1, 1)
) -> tuple[float, float | None]:
    """An end that is blank or -1 is the recording's. Raises ValueError."""
    first = parse_time(start or "0", per_second[0])
    if end or not duration:
        last = -1 if end in ("", "-1") else parse_time(end, per_second[1])
    else:
        last = round(first + parse_time(duration, per_second[2]), 9)
    if 0 <= first < math.inf and last == -1:
        return first, None
    if 0 <= first < last < math.inf:
        return first, last
    wanted = "a later end" if end or not duration else "a duration"
    raise ValueError(
        f"expected a start and {wanted} in seconds, not {start!r} and {end or duration!r}"
    )


def parse_channel(text: str, first: int = 0) -> int | None:
    """From `A`, `left`, or a number that counts from `first`. None from anything else."""
    if (text := text.lower()) in _SIDES:
        return _SIDES[text]
    if re.fullmatch("[a-h]", text):
        return ord(text) - ord("a")
    return int(text) - first if re.fullmatch(r"\d{1,4}", text) else None


def time_columns(
    header: Row, rows: Sequence[Row], taken: set[int], path: str
) -> dict[str, TimeColumn]:
    """The columns for `start`, `end` and `duration`. Any other that holds times is pointed out.

    The header's cells are as they were written.
    """
    columns: dict[str, TimeColumn] = {}
    unknown = []
    for index, name in enumerate(header.cells):
        found = _TIME_COLUMN.fullmatch(heading(name))
        if index in taken or not (found or _holds_times(rows, index)):
            continue
        if not found:
            unknown.append(index)
        elif found[0] not in ("from", "to", "length", "len") or _holds_times(rows, index):
            role = next(role for role in _ROLES if found[role])
            columns.setdefault(role, TimeColumn(index, 1000 if found["ms"] else 1))
    if offset := columns.pop("offset", None):
        start = heading(header.cells[columns["start"].index]) if "start" in columns else ""
        role = "end" if "onset" in start else "start"  # of a sound, or into a file
        if columns.setdefault(role, offset) != offset:
            unknown.append(offset.index)
    is_complete = "start" in columns and len(columns) > 1
    for name, is_sure in _time_like(header, rows, unknown):
        cause = f"the column {name!r} looks like a time, and is not read"
        if is_sure and not is_complete:
            remedy = "give seconds under `start`, `end` or `duration`, or remove it"
            raise InputError(path, f"{cause}; {remedy}", header.line)
        warn("%s: %s", path, cause)
    return columns


def _values(rows: Sequence[Row], index: int) -> list[str]:
    return [cell for row in rows[:100] for cell in row.cells[index : index + 1] if cell]


def _holds_times(rows: Sequence[Row], index: int) -> bool:
    values = _values(rows, index)
    times = [value for value in values if parse_time(value) < _LONGEST or value.count(":") == 3]
    return 2 * len(times) > len(values)


def _time_like(header: Row, rows: Sequence[Row], numeric: list[int]) -> Iterator[tuple[str, bool]]:
    """Columns that look like times by their names, which is sure, or only by their values."""
    for index in numeric:
        name, values = header.cells[index], _values(rows, index)
        words = re.findall(r"[^\W\d_]+\d?", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
        following = _values(rows, index + 1) if index + 1 in numeric else []
        pairs = zip(map(parse_time, values), map(parse_time, following), strict=False)
        rises = following and all(a < b for a, b in pairs) and not all(map(str.isdigit, values))
        if any(map(_TIME_WORD.fullmatch, words)):
            yield name, True
        elif rises or any(":" in value for value in values):
            yield name, False
