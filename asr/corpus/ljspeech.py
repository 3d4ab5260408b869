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
    speaker_column = _speaker_column(path, rows)
    for number, cells in rows:
        if not (cells[0] and 2 <= len(cells) <= 3):
            report(InputError(path, "expected `id|text` or `id|text|text as spoken`", number))
            continue
        speaker = cells.pop(speaker_column) if speaker_column and len(cells) == 3 else None
        text = cells[-1] or cells[1]
        yield Utterance(
            cells[0], find_audio(bases, cells[0]), split_words(text) if text else None, speaker
        )


def _speaker_column(path: str, rows: list[Row]) -> int | None:
    """Lists for several voices are `id|speaker|text` or `id|text|speaker`.

    Two spellings of one text share words. A speaker is a number, or one word beside sentences.
    """
    pairs = [row.cells[1:] for row in rows if len(row.cells) == 3 and all(row.cells)]
    if not pairs or any(set(split_words(a)) & set(split_words(b)) for a, b in pairs):
        return None
    second, third = ("".join(column) for column in zip(*pairs, strict=True))
    if third.isdecimal() or (" " in second and " " not in third):
        return 2
    if " " in third:
        return None if " " in second else 1
    if not any(map(str.isalpha, second)):  # numerals, and then the same in words
        return None
    cause = "either of the last two columns may be the speaker"
    raise InputError(path, f"{cause}; give a manifest with the header `path,text,speaker`")
