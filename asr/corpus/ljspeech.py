"""LJSpeech and its imitators: lines `id|text|text as spoken`, with the audio in wavs/."""

import os
from collections.abc import Iterator
from functools import partial

from asr.corpus.utterance import Layout, Report, Utterance
from asr.corpus.walk import find_audio
from asr.errors import InputError
from asr.formats.table import Row, guess_separator, parse_table
from asr.formats.text import peek_text, read_text
from asr.formats.words import split_words

_AUDIO_FOLDERS = ("wavs", "wav", "audio", "")


def is_ljspeech(path: str) -> bool:
    """The list has no header, so its name or its recordings must show what it is."""
    text = peek_text(path)
    if guess_separator(text.split("\n")) != "|":
        return False
    bases, rows = _bases(path), parse_table(text, separators="|").rows[:10]
    is_named = os.path.basename(path).lower() == "metadata.csv"
    return is_named or any(os.path.isfile(find_audio(bases, row.cells[0])) for row in rows)


def ljspeech_layout(path: str) -> Layout:
    return Layout("LJSpeech", [path], partial(_read, path))


def _bases(path: str) -> list[str]:
    places = (os.path.join(os.path.dirname(path), name) for name in _AUDIO_FOLDERS)
    return [place for place in places if os.path.isdir(place or os.curdir)]


def _read(path: str, report: Report) -> Iterator[Utterance]:
    rows, bases = parse_table(read_text(path), separators="|").rows, _bases(path)
    speaker_column = _speaker_column(rows)
    for number, cells in rows:
        if not (cells[0] and 2 <= len(cells) <= 3):
            report(InputError(path, "expected `id|text` or `id|text|text as spoken`", number))
            continue
        speaker = cells.pop(speaker_column) if speaker_column and len(cells) == 3 else None
        text = cells[-1] or cells[1]
        yield Utterance(
            cells[0], find_audio(bases, cells[0]), split_words(text) if text else None, speaker
        )


def _speaker_column(rows: list[Row]) -> int | None:
    """Lists for several voices are `id|speaker|text` or `id|text|speaker`.

    Two spellings of one text mostly share words and differ from row to row. A speaker does neither.
    """
    pairs = [row.cells[1:] for row in rows if len(row.cells) == 3 and all(row.cells)]
    if not pairs or any(set(split_words(a)) & set(split_words(b)) for a, b in pairs):
        return None
    second, third = zip(*pairs, strict=True)
    if all(map(str.isdecimal, third)):
        return 2
    names = [not any(" " in cell for cell in column) for column in (second, third)]
    counts = [len(set(column)) for column in (second, third)]
    if names[1] and (counts[1] < counts[0] or not names[0]):
        return 2
    return 1 if names[0] and (counts[0] < counts[1] or not names[1]) else None
