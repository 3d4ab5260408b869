"""Transcripts by utterance id: `id words`, sclite and Sphinx trn, CTM, HTK MLF and JSON lines."""

import csv
import json
import re
from collections.abc import Iterator

from asr.errors import InputError
from asr.formats.audio_names import is_audio
from asr.formats.text import StrPath, read_text
from asr.formats.words import split_words

__all__ = ["label_words", "read_transcripts", "split_words"]

Lines = list[tuple[int, str]]
Entries = Iterator[tuple[int, str, tuple[str, ...]]]  # line number, id, words

_HEADER = re.compile(
    r'"?(id|utt(erance)?([ _-]?id)?|sent(ence)?#?|path|file(name)?)"?\s*([\s,;])\s*'
    r'"?(text|words?|transcript(ion)?|sentence|ref(erence)?|hyp(othesis)?)"?[\s,;]*',
    re.IGNORECASE,
)
_MOST_TITLE_LINES = 10
_CTM = re.compile(r"(\S+)\s+\w+\s+(\d+\.\d+)\s+\d+\.\d+\s+(\S+)(\s+\S+)?")
_TIMED_LABEL = re.compile(r"(\d{1,18})\s+(\d{4,18})\s+(\S.*)")
_PAUSES = {"SIL", "SP", "SENT-START", "SENT-END"}


def read_transcripts(path: StrPath) -> dict[str, tuple[str, ...]]:
    """Each id's words, in the file's order. The format is told from the content."""
    # Tabs at a line's end are kept: they mark an id that has no words.
    numbered = enumerate((line.strip(" ") for line in read_text(path).split("\n")), 1)
    lines = [(n, line) for n, line in numbered if line.strip().strip(",;") and line[:2] != ";;"]
    transcripts: dict[str, tuple[str, ...]] = {}
    first_seen: dict[str, int] = {}
    for number, name, words in _entries(path, lines) if lines else ():
        if not name:
            raise InputError(path, "this transcript has no id", number)
        if first_seen.setdefault(name, number) != number:
            raise InputError(path, f"the id {name} is also on line {first_seen[name]}", number)
        transcripts[name] = words
    return transcripts


def label_words(line: str) -> tuple[str, ...]:
    """The words on a line of a label file, which may start with two times, as in HTK and TIMIT."""
    timed = _TIMED_LABEL.fullmatch(line.strip())
    if not timed or int(timed[1]) > int(timed[2]) or timed[3].replace(" ", "").isdigit():
        return split_words(line)
    # An alignment has `phone score WORD` or `WORD score`; the word is on its first phone only.
    label = re.split(r"\s-?\d+\.\d+(?!\S)", timed[3])
    words = split_words(next((part for part in reversed(label) if part.strip()), ""))
    return tuple(word for word in words if word not in _PAUSES)


def _entries(path: StrPath, lines: Lines) -> Entries:
    first = lines[0][1].strip()
    if first.upper() == "#!MLF!#":
        return _mlf(path, lines[1:])
    if re.match(r'\{\s*"', first):
        return _json_lines(path, lines)
    if all(_CTM.fullmatch(line.strip()) for _, line in lines):
        return _ctm(lines)
    if 2 * sum(_split_trn(line) is not None for _, line in lines) > len(lines):
        return _trn(path, lines)
    return _id_first(path, lines)


def _id_first(path: StrPath, lines: Lines) -> Entries:
    for index, (_, line) in enumerate(lines[:_MOST_TITLE_LINES]):
        if _HEADER.fullmatch(line):
            lines = lines[index + 1 :]
            break
    tabbed = [line.partition("\t")[0].strip() for _, line in lines if "\t" in line]
    for separator in () if tabbed else ";,":
        if all(re.match(rf'("[^"]*"|\S+?){separator}', line) for _, line in lines):
            yield from _separated(path, lines, separator)
            return
    ids_have_spaces = any(" " in name for name in tabbed)
    for number, line in lines:
        if "\t" in line or ids_have_spaces or is_audio(line):
            name, _, text = line.partition("\t")
        else:
            name, text = [*line.split(None, 1), ""][:2]
        yield number, name.strip(), split_words(text)


def _separated(path: StrPath, lines: Lines, separator: str) -> Entries:
    for number, line in lines:
        try:
            name, *cells = next(csv.reader([line], delimiter=separator))
        except csv.Error as error:
            raise InputError(path, str(error), number) from None
        yield number, name.strip(), split_words(" ".join(cells))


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
            return None if is_pronunciation else (text, name)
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
    words: list[str] = []
    for number, line in ((number, line.strip()) for number, line in lines):
        if name is None:
            if not (pattern := re.fullmatch(r'"(?:\*/?)?(.+?)(\.\w+)?"', line)):
                raise InputError(path, 'expected a name in quotes, such as "*/one.lab"', number)
            name, opened, words = pattern[1].rpartition("/")[2], number, []
        elif line == ".":
            yield opened, name, tuple(words)
            name = None
        elif line.lower().endswith(('.lab"', '.rec"')):
            break
        elif line == "///":
            raise InputError(path, "alternative transcripts are not read; keep one", number)
        else:
            words += (word for word in label_words(line) if word not in _PAUSES)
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
