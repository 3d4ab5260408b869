"""What all text formats share: reading lines, and the one spelling of a word."""

import unicodedata
from os import PathLike
from pathlib import Path

from asr.errors import InputError

StrPath = str | PathLike[str]


def read_text(path: StrPath) -> str:
    """The file as UTF-8 text, without a byte-order mark and with `\\n` line ends."""
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(path, "this is not UTF-8 text; save it as UTF-8", line) from None
    except OSError as error:
        raise InputError(path, error.strerror or "cannot be read") from None


def numbered_lines(path: StrPath) -> list[tuple[int, str]]:
    """The stripped lines that are not blank, each with its line number."""
    stripped = (line.strip() for line in read_text(path).split("\n"))
    return [(number, line) for number, line in enumerate(stripped, 1) if line]


def canonical(word: str) -> str:
    """Upper case with composed accents, so that every file spells a word alike."""
    return unicodedata.normalize("NFC", word.upper().replace("’", "'"))
