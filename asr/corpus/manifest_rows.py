"""What a manifest's columns mean."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from asr.corpus.times import TimeColumn, parse_channel, parse_span, time_columns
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
    cells = [
        {name: _unguard(row.cells[at]) for name, at in columns.items() if at < len(row.cells)}
        for row in rows
    ]
    from_zero = "channel" in columns and names[columns["channel"]] != "channel"
    channel_of = _channel_reader({cell.get("channel", "") for cell in cells}, from_zero)
    if cells and _is_sum(cells[-1]):
        cells.pop()
    first_seen: dict[str, int] = {}
    others = {name: at for at, name in enumerate(names) if at not in columns.values()}
    for (number, row), cell in zip(rows, cells, strict=False):
        try:
            rest = {name: _unguard(row[at]) if at < len(row) else "" for name, at in others.items()}
            utterance = _utterance(cell, rest, times, bases, channel_of)
            if (earlier := first_seen.setdefault(utterance.id, number)) != number:
                raise ValueError(f"{utterance.id} is also on line {earlier}")
        except ValueError as fault:
            report(InputError(path, str(fault), number))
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


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell) else cell


def _is_sum(cell: dict[str, str]) -> bool:
    """A last row of totals need not have a label."""
    return not any(cell.get(name) for name in ("path", "text", "id"))


def _utterance(
    cell: dict[str, str],
    rest: dict[str, str],
    times: dict[str, TimeColumn],
    bases: list[str],
    channel_of: ChannelReader,
) -> Utterance:
    """Raises ValueError for a faulty row."""
    if not (audio := cell.get("path")):
        raise ValueError("this row has no path")
    path = _locate(bases, audio)
    first, last, length = (cell.get(role, "") for role in _TIMES)
    units = [times[role].per_second if role in times else 1 for role in _TIMES]
    start, end = parse_span(first, last, length, units)
    name = f"{audio}@{start}" if start or (end and (first or last)) else audio
    if end and not (first or last) and not _is_shorter(end, path):
        end = None
    if (channel := channel_of(cell.get("channel", ""), path)) is not None:
        name += f"#{channel}"
    return Utterance(
        cell.get("id") or name,
        path,
        split_words(cell["text"]) if cell.get("text") else None,
        unicodedata.normalize("NFC", cell.get("speaker", "")) or None,
        start,
        end,
        channel,
        columns=rest,
    )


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


def _locate(bases: list[str], audio: str) -> str:
    """The file, also when Windows wrote its separators or macOS its accents."""
    slashed = audio.replace("\\", "/")
    spellings = (audio, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD")))
    places = (os.path.join(base, name) for base in bases for name in dict.fromkeys(spellings))
    return next(filter(os.path.exists, places), os.path.join(bases[0], audio))
