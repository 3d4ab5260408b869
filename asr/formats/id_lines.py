"""Transcripts as a table of ids and words, or as a sentence a line with no ids."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.audio_names import AUDIO_SUFFIXES, is_audio
from asr.formats.entries import Entry, Lines
from asr.formats.table import SPACE, Table, guess_separator, parse_table, split_cells
from asr.formats.text import StrPath
from asr.formats.words import split_words

# Headings, best first.
_ID_NAMES = ("id", "uttid", "utteranceid", "utt", "utterance", "sent", "path", "file", "filename")
_TEXT_NAMES = ("text", "transcript", "transcription", "words", "word", "reference", "hypothesis")
_FILE_NAME = re.compile(rf"(.+?(?:{'|'.join(map(re.escape, AUDIO_SUFFIXES))}))(?:\s+|$)", re.I)
_LIKE_AN_ID = re.compile(r".*(\d|[_/\\]|\w[.-]\w).*|[^\W\dIi]")
_COST = re.compile(r"-?\d+\.\d+(e[-+]\d+)?")


class IdLines(NamedTuple):
    entries: Iterator[Entry]
    surely_has_ids: bool


def parse_id_lines(lines: Lines, path: StrPath) -> IdLines:
    table = parse_table(_as_text(lines), _rate_header)
    if table.header and table.separator == SPACE and len(table.header.cells) > 2:
        table = table._replace(header=None)  # a sentence with words such as `file` and `text`
    if table.header:
        columns = _columns(table.header.cells)
        if columns != (0, 1) or len(table.header.cells) > 2:
            return IdLines(_by_heading(table, *columns), True)
        lines = [(number, line) for number, line in lines if number > table.header.line]
    # A tab at a line's end counts too: it marks an id that has no words.
    is_tabbed = 2 * sum("\t" in line for _, line in lines) > len(lines)
    separator = "\t" if is_tabbed else guess_separator(line for _, line in lines)
    # Editors strip such a tab. So if ids have spaces, a line without a tab is one whole id.
    is_spaced = is_tabbed and any(
        " " in s.partition("\t")[0].strip() for _, s in lines if "\t" in s
    )
    rows = [
        (n, _cells(line + "\t" * (is_spaced and "\t" not in line), separator)) for n, line in lines
    ]
    is_sure = bool(table.header) or is_tabbed or _look_like_ids(lines, rows, separator)
    return IdLines(_id_first(rows, path, is_tabbed), is_sure)


def _as_text(lines: Lines) -> str:
    """With each line at its own number."""
    by_number = dict(lines)
    return "\n".join(by_number.get(n + 1, "") for n in range(max(by_number, default=0)))


def _columns(names: list[str]) -> tuple[int, ...]:
    """Those of the id and the words, as far as they are there."""
    found = ([names.index(n) for n in known if n in names] for known in (_ID_NAMES, _TEXT_NAMES))
    return tuple(columns[0] for columns in found if columns)


def _rate_header(names: list[str]) -> int:
    return len(_columns(names)) == 2


def _by_heading(table: Table, name: int, text: int) -> Iterator[Entry]:
    for number, cells in table.rows:
        cells = cells + [""] * (max(name, text) + 1 - len(cells))
        yield Entry(number, cells[name], split_words(cells[text]))


def _cells(line: str, separator: str) -> list[str]:
    if separator != SPACE and separator in line:
        return split_cells(line, separator)
    if "." in line and line[0] != '"' and (name := _FILE_NAME.match(line)):  # it may have spaces
        return [name[1], *line[name.end() :].split()]
    return split_cells(line, SPACE)


def _id_first(rows: list[tuple[int, list[str]]], path: StrPath, is_tabbed: bool) -> Iterator[Entry]:
    previous = None
    for number, (name, *cells) in rows:
        if is_tabbed and len(cells) == 2 and _COST.fullmatch(cells[1]):  # an n-best list
            if name == previous:
                continue
            cells = cells[:1]
        elif is_tabbed and sum(map(bool, cells)) > 1 and any(" " in cell for cell in cells):
            cause = "there are more than two columns; add a header row that names `id` and `text`"
            raise InputError(path, cause, number)
        previous = name
        yield Entry(number, name, split_words(" ".join(cells)))


def _look_like_ids(lines: Lines, rows: list[tuple[int, list[str]]], separator: str) -> bool:
    """Whether the lines begin with something that a sentence would hardly begin with."""
    names, text = [cells[0] for _, cells in rows], " ".join(" ".join(c[1:]) for _, c in rows)
    if not text.strip():  # single words, or sentences in a script without spaces
        return all(map(is_audio, names))
    if separator != SPACE and not any(f"{separator} " in line for _, line in lines[:1]):
        return True
    if all(map(str.isdecimal, names)) and text.replace(" ", "").isdigit():
        numbers = [name.zfill(20) for name in names]
        return len(names) > 1 and numbers == sorted(set(numbers))
    if text.isupper() and all(map(str.islower, names)):
        return True
    is_distinct = len(set(names)) == len(names)
    like_ids = [n for n in names if _LIKE_AN_ID.fullmatch(n) and (is_distinct or len(n) > 1)]
    return 2 * len(like_ids) > len(names) or len(like_ids) == len(names) or _are_letters(names)


def _are_letters(names: list[str]) -> bool:
    """Lines that are lettered a, b, c, even if one letter is repeated by mistake."""
    return all(len(name) == 1 for name in names) and not {"i", "I"} & set(names)
