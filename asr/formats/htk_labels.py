"""HTK's label files, and its master label files (MLF), which hold many of them.

A label is a line `[start [end]] name [score]`, with a further name and score for each higher level.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from asr.errors import InputError
from asr.formats.entries import Entry, Lines
from asr.formats.text import StrPath, decode_text, read_text
from asr.formats.words import split_words

_STRING = r'"(?:[^"\\]|\\.)*"'
_FIELD = re.compile(rf"(?:{_STRING}|'(?:[^'\\\s]|\\.)*')(?!\S)|\S+")
_DEFINITION = re.compile(rf"({_STRING})(?:\s*([-=]>)\s*(\S.*))?")
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_SCORE = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_SURE_SCORE = re.compile(r"-\d+(\.\d+)?|\d+\.\d{3,}")  # 7 and 3.5 may be words of a sentence
_TIMED_LABEL = re.compile(r"\s*(\d{1,18})\s+(\d{4,18})\s+(\S.*)")
_PAUSES = {"SIL", "SP", "SENT-START", "SENT-END", "SENT_START", "SENT_END"}
_MARKS = {"!ENTER", "!EXIT", "!NULL"}


def label_words(lines: Iterable[str]) -> tuple[str, ...]:
    """The words of a file of plain sentences, or of timed labels as in HTK and TIMIT."""
    lines = _first_alternative(lines)
    texts = list(map(_timed_text, lines))
    if lines and all(texts) and not _are_sentences(texts):
        return htk_words(lines)
    words: list[str] = []
    for line, text in zip(lines, texts, strict=True):
        words += _spoken(map(_unescaped, _fields(text))) if text else split_words(line)
    return tuple(words)


def htk_words(lines: Iterable[str]) -> tuple[str, ...]:
    """The highest level of the first alternative, without pauses, as HResults reads it."""
    rows = [_without_times(_fields(line)) for line in _first_alternative(lines)]
    if len(rows) == 1 and not any(map(_SURE_SCORE.fullmatch, rows[0][1:])):
        return _spoken(map(_unescaped, rows[0]))  # a whole sentence as one label
    levels = list(map(_names, rows))
    depth = max(map(len, levels), default=0)
    return _spoken(_unescaped(names[-1]) for names in levels if names and len(names) == depth)


def parse_mlf(lines: Lines, path: StrPath) -> Iterator[Entry]:
    """`lines` are those after `#!MLF!#`. An id is a file's stem, with folders if it needs them."""
    entries = list(_definitions(lines, path))
    paths = [
        re.sub(r"^\*/?|\.[\w*]+$", "", entry.id).replace("\\", "/").split("/") for entry in entries
    ]
    uses = Counter(tuple(parts[at:]) for parts in paths for at in range(len(parts)))
    for entry, parts in zip(entries, paths, strict=True):
        at = next((at for at in reversed(range(len(parts))) if uses[tuple(parts[at:])] == 1), 0)
        yield entry._replace(id="/".join(parts[at:]))


def _definitions(lines: Lines, path: StrPath) -> Iterator[Entry]:
    rest = ((number, line.strip()) for number, line in lines)
    for number, line in rest:
        if not (definition := _DEFINITION.fullmatch(line)):
            raise InputError(path, 'expected a name in quotes, such as "*/one.lab"', number)
        pattern, search, folder = definition.groups()
        # A backslash in a name is more often Windows's than an escape.
        name = _unescaped(re.sub(r"\\\\|\\(?![0-3][0-7]{2}|['\"])", "/", pattern))
        if search:
            yield from _label_files(name, _unescaped(folder), search == "=>", path, number)
            continue
        labels = []
        for _, label in rest:
            labels.append(label)
            if label == "." or label.lower().endswith(('.lab"', '.rec"')):
                break
        if labels[-1:] != ["."]:
            raise InputError(path, f"the labels of {name} do not end with a line `.`", number)
        yield Entry(number, name, htk_words(labels[:-1]))


def _label_files(
    pattern: str, folder: str, with_subfolders: bool, path: StrPath, line: int
) -> Iterator[Entry]:
    root = Path(folder) if os.path.isdir(folder) else Path(path).parent / folder
    if not os.path.isdir(root):
        raise InputError(path, f"there is no folder {folder}", line)
    for file in sorted(root.glob("**/*" if with_subfolders else "*")):
        if file.suffix in (".lab", ".rec") and fnmatchcase(file.as_posix(), pattern):
            yield Entry(line, file.as_posix(), htk_words(read_text(file).split("\n")))


def _first_alternative(lines: Iterable[str]) -> list[str]:
    return list(takewhile("///".__ne__, filter(None, map(str.strip, lines))))


def _are_sentences(texts: list[str]) -> bool:
    """Levels are phones under words, so most lines of several levels name only the lowest."""
    rows = list(map(_fields, texts))
    if any(_SURE_SCORE.fullmatch(field) for row in rows for field in row[1:]):
        return False
    lengths = list(map(len, rows))
    return lengths[0] < max(lengths) or max(lengths) > 3 or 2 * lengths.count(1) < len(rows)


def _timed_text(line: str) -> str:
    """What follows a line's two times; nothing if it has none, or only numerals."""
    found = _TIMED_LABEL.match(line)
    is_timed = found and int(found[1]) <= int(found[2]) and not found[3].replace(" ", "").isdigit()
    return found[3] if found and is_timed else ""


def _fields(line: str) -> list[str]:
    return list(takewhile(lambda field: field[0] != ";", _FIELD.findall(line)))


def _without_times(fields: list[str]) -> list[str]:
    for _ in range(2):
        if len(fields) > 1 and fields[0].isdigit() and not _SURE_SCORE.fullmatch(fields[1]):
            fields = fields[1:]
    return fields


def _names(fields: list[str]) -> list[str]:
    """One for each level. A number straight after a name is its score."""
    names, follows_name = [], False
    for field in fields:
        follows_name = not (follows_name and _SCORE.fullmatch(field))
        names += [field] if follows_name else []
    return names


def _unescaped(field: str) -> str:
    """HTK quotes some strings, and writes each byte beyond ASCII as an octal escape."""
    if len(field) > 1 and field[0] == field[-1] and field[0] in "\"'":
        field = field[1:-1]
    if "\\" not in field:
        return field
    data = _ESCAPE.sub(lambda c: bytes([int(c[1], 8)]) if len(c[1]) == 3 else c[1], field.encode())
    return decode_text(data, f"the label {field}")


def _spoken(names: Iterable[str]) -> tuple[str, ...]:
    words = split_words(" ".join(name for name in names if name.upper() not in _MARKS))
    return tuple(word for word in words if word not in _PAUSES)
