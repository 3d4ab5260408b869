"""What a manifest's columns mean."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from asr.corpus.times import parse_channel, parse_span, time_columns
from asr.corpus.utterance import Report, Utterance
from asr.errors import InputError
from asr.formats.table import Row, heading
from asr.formats.words import split_words

if TYPE_CHECKING:
    from asr.frontend.audio import AudioInfo

# Each column's headings, best first.
_NAMES = {
    "id": "id uttid utteranceid",
    "path": "path filepath audiopath audiofilepath wavfilename filename file audio wav "
    "audiofile audiofilename wavpath wavfile wavfilepath",
    "text": "text transcript transcription sentence words word label "
    "wrd normalizedtext transcripts prompt phrase command",
    "speaker": "speaker speakerid spk spkid clientid speakername",
    "channel": "channelindex channelselector channel",
}

# A spreadsheet would take these for a formula, number or date; an apostrophe keeps them text.
_NOT_TEXT = re.compile(r"'*([=+\-@]|[\d.][\d.,:/\-Ee%]*$)")
_TIMES = ("start", "end", "duration")


class _Entry(NamedTuple):
    """A row's cells by their meaning. Those of absent columns are empty."""

    id: str
    path: str
    text: str
    speaker: str
    channel: str
    start: str
    end: str
    duration: str


def find_columns(names: list[str]) -> dict[str, int]:
    return {
        column: names.index(found)
        for column, known in _NAMES.items()
        if (found := next((name for name in known.split() if name in names), None))
    }


def guard(cell: str) -> str:
    return "'" + cell if _NOT_TEXT.match(cell) else cell


def read_rows(
    path: str, header: Row, rows: Sequence[Row], bases: list[str], report: Report
) -> Iterator[Utterance]:
    """Audio is looked for from each of `bases`. The header's cells are as they were written."""
    names = list(map(heading, header.cells))
    columns = find_columns(names)
    times = time_columns(header, rows, set(columns.values()), path)
    if "start" not in times and "duration" in times and "dur" not in names[times["duration"].index]:
        del times["duration"]  # a length by itself may be one in words or bytes
    columns |= {role: column.index for role, column in times.items()}
    for name in (names[index] for index in columns.values()):
        if names.count(name) > 1:
            raise InputError(path, f"two columns are called {name}; rename one", header.line)
    entries = list(map(_Entry, *(_column(rows, columns.get(name)) for name in _Entry._fields)))
    others = {n: _column(rows, at) for at, n in enumerate(names) if at not in columns.values()}
    from_zero = "channel" in columns and names[columns["channel"]] != "channel"
    channel_of = _channel_reader({entry.channel for entry in entries}, from_zero)
    if entries and _is_sum(entries[-1]):
        entries.pop()
    units = [times[role].per_second if role in times else 1 for role in _TIMES]
    locate, words_of = _locator(bases), cache(split_words)

    def utterance_of(entry: _Entry, rest: dict[str, str]) -> Utterance:
        """Raises ValueError for a faulty row."""
        if not entry.path:
            raise ValueError("this row has no path")
        audio = locate(entry.path)
        name, start, end = _segment(entry, audio, units)
        if (channel := channel_of(entry.channel, audio) if entry.channel else None) is not None:
            name += f"#{channel}"
        words = words_of(entry.text) if entry.text else None
        speaker = unicodedata.normalize("NFC", entry.speaker) or None
        return Utterance(entry.id or name, audio, words, speaker, start, end, channel, columns=rest)

    first_seen: dict[str, int] = {}
    for at, (row, entry) in enumerate(zip(rows, entries, strict=False)):
        try:
            utterance = utterance_of(entry, {name: cells[at] for name, cells in others.items()})
            if (earlier := first_seen.setdefault(utterance.id, row.line)) != row.line:
                raise ValueError(f"{utterance.id} is also on line {earlier}")
        except ValueError as fault:
            report(InputError(path, str(fault), row.line))
        else:
            yield utterance


ChannelReader = Callable[[str, str], int | None]  # from a cell and its recording's path


def _channel_reader(values: set[str], from_zero: bool) -> ChannelReader:
    """Some lists count channels from 0 and some from 1. Only the whole column can show which."""
    numbers = {parse_channel(value) for value in values if value.isdecimal()}
    first = 0 if from_zero or 0 in numbers else 1

    def channel_of(cell: str, audio: str) -> int | None:
        if first and len(numbers) == 1 and cell.isdecimal():
            if (info := _info(audio)) and info.channels > 1:
                raise ValueError(f"channel {cell} may count from 0 or from 1; write A or B")
            return None
        return parse_channel(cell, first)

    return channel_of


def _column(rows: Sequence[Row], at: int | None) -> list[str]:
    """Its cells, without the apostrophes that `guard` put in front."""
    if at is None:
        return [""] * len(rows)
    cells = (row.cells[at] if at < len(row.cells) else "" for row in rows)
    return [cell[1:] if cell[:1] == "'" and _NOT_TEXT.match(cell) else cell for cell in cells]


def _is_sum(entry: _Entry) -> bool:
    """A last row of totals need not have a label."""
    return not (entry.path or entry.text or entry.id)


def _segment(entry: _Entry, audio: str, units: Sequence[int]) -> tuple[str, float, float | None]:
    """A name for the part of the recording that the row picks, its start and its end."""
    has_limits = entry.start or entry.end
    if not (has_limits or entry.duration):
        return entry.path, 0.0, None
    start, end = parse_span(entry.start, entry.end, entry.duration, units)
    if not has_limits:
        return entry.path, start, end if end and _is_shorter(end, audio) else None
    return f"{entry.path}@{start}" if start or end else entry.path, start, end


def _is_shorter(duration: float, path: str) -> bool:
    """A duration without a start is mostly the recording's own length, rounded."""
    rounding = 1 if duration.is_integer() else 0.1
    return (info := _info(path)) is not None and duration < info.seconds - rounding


def _info(path: str) -> "AudioInfo | None":
    from asr.frontend.audio import audio_info

    try:
        return audio_info(path)
    except InputError:  # it is reported when the audio is needed
        return None


def _locator(bases: list[str]) -> Callable[[str], str]:
    """Finds a file, also when Windows wrote its separators or macOS its accents."""
    bases = [bases[0], *(base for base in bases[1:] if os.path.isdir(base or os.curdir))]

    def locate(audio: str) -> str:
        usual = os.path.join(bases[0], audio)
        if len(bases) == 1 and audio.isascii() and "\\" not in audio:
            return usual  # there is nowhere else to look
        slashed = audio.replace("\\", "/")
        spellings = (audio, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")))
        places = (os.path.join(base, name) for base in bases for name in dict.fromkeys(spellings))
        return next(filter(os.path.exists, places), usual)

    return locate
