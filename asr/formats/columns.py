"""Rows that begin with two whole numbers, however they were saved: frame tables and arc files."""

import os
import re
from itertools import islice

from asr.errors import InputError
from asr.formats.table import SPACE, guess_separator
from asr.formats.text import StrPath, peek_text, read_text

LARGEST_FILE = 4 << 30  # bytes

_FIELD = re.compile(r'[^\s,;|"]+')
_QUOTED = re.compile(r'(?<!\S)"(\S*)"(?!\S)')
_COMMA_IN_NUMBER = re.compile(r"(?<=\d),(?=\d)")
_SURELY_DECIMAL_COMMA = re.compile(r"(?<!\d)0,\d|\d,(\d\d?|\d{4,})(?!\d)")  # 1,234 is not sure
_COUNT = re.compile(r"\d+(\.0+)?")
_COUNTS_WITH_POINTS = re.compile(r"^[ \t]*(\d+)\.0+(?:([ \t]+\d+)\.0+)?(?!\S)", re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)


def read_rows(path: StrPath) -> list[str]:
    """Every line, with white space between fields. Titles, headers and comments become blank."""
    if os.path.isfile(path) and os.path.getsize(path) > LARGEST_FILE:
        raise InputError(path, f"is larger than {LARGEST_FILE >> 30} GB; split it")
    return _plain_rows(read_text(path))


def peek(path: StrPath) -> tuple[str, list[list[str]]]:
    """The text above the first row, and the fields of the first few rows. Never raises."""
    text = peek_text(path)
    rows = filter(None, map(str.split, _plain_rows(text)))
    return text[: _first_row(text)[0]], list(islice(rows, 20))


def is_whole(field: str) -> bool:
    return field.isascii() and field.isdigit() and len(field) <= 18


def is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return field.isascii() and "_" not in field


def not_a_number(field: str) -> str:
    """The message for a field that should have been a number."""
    advice = "; write a decimal point and no thousands separator" if "," in field else ""
    return f"{field[:40]!r} is not a number{advice}"


def _plain_rows(text: str) -> list[str]:
    start, first_row = _first_row(text)
    blank = text.count("\n", 0, start)
    text = "\n" * blank + text[start:]
    # Whole-text replacements are many times quicker than splitting millions of rows into cells.
    if (separator := guess_separator([first_row], ",;|")) != SPACE:
        text = text.replace(separator, " ")
    if "," in text and _SURELY_DECIMAL_COMMA.search(text):
        text = _COMMA_IN_NUMBER.sub(".", text)
    if '"' in text:
        text = _QUOTED.sub(r"\1", text)
    if "#" in text:
        text = _COMMENT.sub("", text)
    if _COUNTS_WITH_POINTS.match(text, blank):  # 7.0, from a program with only floats
        text = _COUNTS_WITH_POINTS.sub(r"\1\2", text)
    return text.replace("\N{MINUS SIGN}", "-").split("\n")


def _first_row(text: str) -> tuple[int, str]:
    """The first line that is data and no title: its offset and text."""
    for line in re.finditer(r".+", text):
        fields = _FIELD.findall(line[0][:400].replace("\N{MINUS SIGN}", "-"))
        if any(map(_COUNT.fullmatch, fields[:2])) and not fields[0].startswith("#"):
            # Lenient, so that a damaged first row is reported instead of passing for a title.
            numbers = sum(map(is_number, fields))
            if numbers >= max(len(fields) / 2, min(len(fields), 2)):
                return line.start(), line[0]
    return len(text), ""
