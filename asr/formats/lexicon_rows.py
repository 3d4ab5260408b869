"""Finding the word and the pronunciation in each line of a lexicon."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.table import SPACE, Row, Table, parse_table
from asr.formats.text import StrPath, read_text

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")

_COMMENT = re.compile(r"^[ \t]*(;;|//|##|[#;](?!\S)).*|[ \t](#|;;|//).*", re.MULTILINE)
_BEFORE_PHONES = re.compile(rf"\[.*\]|{NUMBER.pattern}")  # HTK's output symbol, or a probability
_WORD = re.compile(r"(head)?words?|spelling|orthography|graphemes?|term|token|entry")
_PROBABILITY = re.compile(r"(pron\w*)?prob\w*|weight")
# Best first, since a spreadsheet may give one pronunciation in several alphabets.
_PRONUNCIATIONS = [
    re.compile(rf"(alt|alternate|alternative|second|other)?({names})s?\d*")
    for names in (
        "pronunciation|pronounciation|pron|phone|phoneme|alternative|variant",
        "arpabet",
        "transcription|phonetic|phonetictranscription|sampa|xsampa",
        "ipa",
    )
]
_ONE_PHONE = re.compile(r"phone(me)?\d+")
_ADD_HEADER = "separate the columns with tabs or commas, under the header `word,pronunciation,...`"


class Entry(NamedTuple):
    line: int
    word: str
    fields: list[str]  # the phones, perhaps after an output symbol and probabilities


def read_entries(path: StrPath) -> list[Entry]:
    """The lines without comments, a title, a header, or the columns that it gives to notes."""
    table = parse_table(_COMMENT.sub("", read_text(path)), _is_header, "\t,; ")
    if table.header:
        rows = list(_named_columns(table, table.header, path))
    elif table.separator == SPACE:
        rows = table.rows
    else:
        rows = [Row(line, [cell for cell in cells if cell]) for line, cells in table.rows]
        _check_unnamed_columns(rows, path)
    entries = []
    for line, cells in rows:
        if any(cells[1:]) and " " in cells[0]:
            cause = f"{cells[0]!r} is several words; give each a line, or join them with _"
            raise InputError(path, cause, line)
        word, *fields = " ".join(cells).split()
        entries.append(Entry(line, word, fields))
    return entries


def _columns(names: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [index for index, name in enumerate(names) if pattern.fullmatch(name)]


def _pronunciation_columns(names: list[str]) -> list[int]:
    return next(filter(None, (_columns(names, pattern) for pattern in _PRONUNCIATIONS)), [])


def _is_header(names: list[str]) -> bool:
    return bool(_columns(names, _WORD) and _pronunciation_columns(names))


def _named_columns(table: Table, header: Row, path: StrPath) -> Iterator[Row]:
    names = header.cells
    word, weight = _columns(names, _WORD)[0], _columns(names, _PROBABILITY)[:1]
    ways = _pronunciation_columns(names)
    if table.separator == SPACE and ways != [len(names) - 1]:
        raise InputError(path, f"it is not clear where the phones end; {_ADD_HEADER}", header.line)
    for line, cells in table.rows:
        if len(cells) == 1:
            yield Row(line, cells)
            continue
        cells = cells + [""] * (len(names) - len(cells))
        if not cells[word]:
            raise InputError(path, "this row has no word", line)
        weights = [cells[index] or "1" for index in weight]
        if not all(map(NUMBER.fullmatch, weights)):
            raise InputError(path, f"{weights[0][:40]!r} is not a probability", line)
        spelled = [cells[index] for index in ways]
        if not any(names[ways[-1] + 1 :]):  # the phones may go on, one to a cell
            spelled[-1] = " ".join(cells[ways[-1] :])
        if _ONE_PHONE.fullmatch(names[ways[0]]):
            spelled = [" ".join(spelled)]
        for phones in [way for way in spelled if way.strip()] or [""]:
            yield Row(line, [cells[word], *weights, phones])


def _check_unnamed_columns(rows: list[Row], path: StrPath) -> None:
    """A row's phones are all in one cell, or one in each. Any other cell would pass for phones."""
    spoken = [
        (line, [cell for cell in cells[1:] if not _BEFORE_PHONES.fullmatch(cell)], cells[-1])
        for line, cells in rows
    ]
    phones = {p for _, cells, _ in spoken if cells and " " in cells[0] for p in cells[0].split()}
    for line, cells, last in spoken:
        is_spread = len(cells) > 1 or (cells and last != cells[-1])
        if is_spread and phones and (any(" " in cell for cell in cells) or last not in phones):
            cause = f"{last[:40]!r} is in a column that has no name; {_ADD_HEADER}"
            raise InputError(path, cause, line)
