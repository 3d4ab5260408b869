"""Transcripts by utterance id: `id words`, sclite and Sphinx trn, CTM, HTK MLF and JSON lines."""

import csv
import json
import re
from collections.abc import Iterable, Iterator

from asr.errors import InputError
from asr.formats.audio_names import is_audio
from asr.formats.text import StrPath, read_text
from asr.formats.words import split_words

__all__ = ["label_words", "read_transcripts", "split_words", "transcript_entries"]

Lines = list[tuple[int, str]]
Entries = Iterator[tuple[int, str, tuple[str, ...]]]  # line number, id, words

# Column names, best first, in lower case and with letters only.
_ID_NAMES = ("id", "uttid", "utteranceid", "utt", "utterance", "sent", "path", "file", "filename")
_TEXT_NAMES = ("text", "transcript", "transcription", "words", "word", "reference", "hypothesis")
_IGNORED = re.compile(r";;|# |[\s,;]*$")  # comments and empty rows
_MOST_TITLE_LINES = 10
_CTM = re.compile(r"(\S+)\s+\w+\s+(\d+\.\d+)\s+\d+\.\d+\s+(\S+)(\s+\S+)?")
_TIMED_LABEL = re.compile(r"(\d{1,18})\s+(\d{4,18})\s+(\S.*)")
_PAUSES = {"SIL", "SP", "SENT-START", "SENT-END"}


def read_transcripts(path: StrPath) -> dict[str, tuple[str, ...]]:
    """Each id's words, in the file's order. The format is told from the content."""
    transcripts: dict[str, tuple[str, ...]] = {}
    first_seen: dict[str, int] = {}
    for number, name, words in transcript_entries(path):
        if not name:
            raise InputError(path, "this transcript has no id", number)
        if first_seen.setdefault(name, number) != number:
            raise InputError(path, f"the id {name} is also on line {first_seen[name]}", number)
        transcripts[name] = words
    return transcripts


def label_words(lines: Iterable[str]) -> tuple[str, ...]:
    """The words of a label file, whose lines may start with two times, as in HTK and TIMIT."""
    words: list[str] = []
    aligned: list[str] = []  # an alignment has `phone score WORD` on each word's first phone
    for line in lines:
        timed = _TIMED_LABEL.fullmatch(line.strip())
        if not timed or int(timed[1]) > int(timed[2]) or timed[3].replace(" ", "").isdigit():
            words += split_words(line)
        else:
            label, *above = re.split(r"\s-?\d+\.\d+(?!\S)", timed[3])
            words += _without_pauses(split_words(label))
            aligned += split_words(" ".join(above))
    return _without_pauses(aligned) if aligned else tuple(words)


def _without_pauses(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word not in _PAUSES)


def transcript_entries(path: StrPath) -> Entries:
    """The transcripts as they come, even where an id repeats."""
    # Tabs at a line's end are kept: they mark an id that has no words.
    numbered = enumerate((line.strip(" ") for line in read_text(path).split("\n")), 1)
    lines = [(n, line) for n, line in numbered if not _IGNORED.match(line)]
    first = lines[0][1].strip() if lines else ""
    if first.upper() == "#!MLF!#":
        return _mlf(path, lines[1:])
    if re.match(r'\{\s*"', first):
        return _json_lines(path, lines)
    if all(_CTM.fullmatch(line.strip()) for _, line in lines):
        return _ctm(lines)
    if 2 * sum(_split_trn(line) is not None for _, line in lines) >= len(lines):
        return _trn(path, lines)
    return _table(path, lines)


def _table(path: StrPath, lines: Lines) -> Entries:
    for index, (_, line) in enumerate(lines[:_MOST_TITLE_LINES]):
        for separator in "\t;, ":
            names = [re.sub(r"[\W_]", "", cell.lower()) for cell in line.split(separator)]
            ids = [names.index(name) for name in _ID_NAMES if name in names]
            texts = [names.index(name) for name in _TEXT_NAMES if name in names]
            if ids and texts and len(names) == 2 and ids[0] == 0:
                return _id_first(path, lines[index + 1 :])
            if ids and texts and separator != " ":
                rows = ((n, _cells(path, n, row, separator)) for n, row in lines[index + 1 :])
                padded = ((n, cells + [""] * len(names)) for n, cells in rows)
                return ((n, cells[ids[0]], split_words(cells[texts[0]])) for n, cells in padded)
    return _id_first(path, lines)


def _id_first(path: StrPath, lines: Lines) -> Entries:
    tabbed = [line.partition("\t")[0].strip() for _, line in lines if "\t" in line]
    ids_have_spaces = any(" " in name for name in tabbed)
    separator = "\t" if tabbed else _first_separator(lines)
    for number, line in lines:
        if separator in line or ids_have_spaces or is_audio(line):
            name, *cells = _cells(path, number, line, separator)
        else:
            name, *cells = line.split()
        if tabbed and sum(map(bool, cells)) > 1 and any(" " in cell for cell in cells):
            cause = "there are more than two columns; add a header row that names `id` and `text`"
            raise InputError(path, cause, number)
        yield number, name, split_words(" ".join(cells))


def _first_separator(lines: Lines) -> str:
    """The comma or semicolon that ends every line's id, or else a tab."""
    for separator in ";,":
        if all(re.match(rf'("[^"]*"|\S+?){separator}', line) for _, line in lines):
            return separator
    return "\t"


def _cells(path: StrPath, number: int, line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator)) if '"' in line else None
    except csv.Error as error:
        raise InputError(path, str(error), number) from None
    return [cell.strip() for cell in cells or line.split(separator)]


def _split_trn(line: str) -> tuple[str, str] | None:
    """The text and id of `text (id)`. An id that is a file's name may hold brackets itself."""
    line, depth = line.rstrip(), 0
    if not line.endswith(")"):
        return None
    for index in reversed(range(len(line))):
        depth += (line[index] == ")") - (line[index] == "(")
        if depth == 0:
            text, name = line[:index], line[index + 1 : -1].strip()
            is_pronunciation = text[-1:].isalnum() and name.isdigit()
            is_remark = text.strip().count("\t") == 1  # id<TAB>words (laughs)
            return None if is_pronunciation or is_remark else (text, name)
    return None


def _trn(path: StrPath, lines: Lines) -> Entries:
    for number, line in lines:
        if (parts := _split_trn(line)) is None:
            raise InputError(path, "the other lines end in `(id)`, and this one does not", number)
        text, name = parts
        if re.search(r"\{[^{}/]*/[^{}]*\}", text):
            raise InputError(path, "alternatives, { A / B }, are not read; choose one", number)
        yield number, re.sub(r" -\d+$", "", name), split_words(text)  # Sphinx adds its score


def _ctm(lines: Lines) -> Entries:
    timed: dict[str, list[tuple[float, int, str]]] = {}
    for number, line in lines:
        name, _, start, _, word, *_ = line.split()
        timed.setdefault(name, []).append((float(start), number, word))
    for name, words in timed.items():
        yield words[0][1], name, split_words(" ".join(word for _, _, word in sorted(words)))


def _mlf(path: StrPath, lines: Lines) -> Entries:
    name, opened = None, 0
    labels: list[str] = []
    for number, line in ((number, line.strip()) for number, line in lines):
        if name is None:
            if not (pattern := re.fullmatch(r'"(?:\*/?)?(.+?)(\.\w+)?"', line)):
                raise InputError(path, 'expected a name in quotes, such as "*/one.lab"', number)
            name, opened, labels = pattern[1].rpartition("/")[2], number, []
        elif line == ".":
            yield opened, name, _without_pauses(label_words(labels))
            name = None
        elif line.lower().endswith(('.lab"', '.rec"')):
            break
        elif line == "///":
            raise InputError(path, "alternative transcripts are not read; keep one", number)
        else:
            labels.append(line)
    if name is not None:
        raise InputError(path, f"the labels of {name} do not end with a line `.`", opened)


def _json_lines(path: StrPath, lines: Lines) -> Entries:
    for number, line in lines:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        match record:
            case {"id": str() | int() as name, "text": str() | None as text}:
                yield number, str(name), split_words(text or "")
            case _:
                raise InputError(path, 'expected one JSON object with "id" and "text"', number)
