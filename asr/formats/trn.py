"""Transcripts as sclite and Sphinx write them: `words (id)`, and Sphinx's segmentations."""

import re
from collections.abc import Iterator

from asr.errors import InputError
from asr.formats.alternations import parse_alternations, respelled
from asr.formats.audio_names import is_audio
from asr.formats.entries import Entry, Lines
from asr.formats.text import StrPath
from asr.formats.words import split_words

# `id S scale T total A acoustic L language`, and then `frame acoustic language word` for each word.
HYPSEG_LINE = re.compile(r"(\S+) S -?\d+ T -?\d+ A -?\d+ L -?\d+ (.*)")
_SCORED_ID = re.compile(r"(.+?) +(-?\d+)")
_FILLER = re.compile(r"\+\+\w+\+\+|\[\w+\]")


def split_trn(line: str) -> tuple[str, str] | None:
    """The text and the id. An id that is a file's name may hold brackets itself."""
    line, depth = line.rstrip(), 0
    if not line.endswith(")"):
        return None
    for start in reversed(range(len(line))):
        depth += (line[start] == ")") - (line[start] == "(")
        if depth == 0:
            break
    if is_audio(line[:-1]) and line.count("(") != line.count(")"):
        start, depth = line.find("("), 0
    if depth or start < 0:
        return None
    text, name = line[:start], line[start + 1 : -1].strip()
    is_pronunciation = text[-1:].isalnum() and name.isdigit()
    is_remark = text.strip().count("\t") == 1  # as in `id<TAB>words (laughs)`
    return None if is_pronunciation or is_remark else (text, name)


def without_score(name: str) -> str:
    """Sphinx writes its score after the id."""
    return scored[1] if (scored := _SCORED_ID.fullmatch(name)) else name


def parse_trn(lines: Lines, path: StrPath) -> Iterator[Entry]:
    rows = []
    for number, line in lines:
        if (parts := split_trn(line)) is None:
            raise InputError(path, "the other lines end in `(id)`, and this one does not", number)
        rows.append((number, *parts))
    # Scores are nearly always negative, which tells them from the end of an id such as `take 1`.
    has_scores = any(re.search(r" -\d+$", name) for _, _, name in rows)
    for number, text, name in rows:
        if text.strip() == "(null)":  # PocketSphinx heard nothing
            text = ""
        if re.search(r"[{@]|(?<!\S)\(", text):
            tokens = respelled(parse_alternations(text, path, number), split_words)
        else:
            tokens = split_words(text)
        yield Entry(number, without_score(name) if has_scores else name, tokens)


def parse_hypseg(lines: Lines, path: StrPath) -> Iterator[Entry]:
    for number, line in lines:
        if not (fields := HYPSEG_LINE.fullmatch(line.strip())):
            raise InputError(path, "expected Sphinx's `id S n T n A n L n ...`", number)
        words = (word for word in fields[2].split()[3::4] if not _FILLER.fullmatch(word))
        yield Entry(number, fields[1], split_words(" ".join(words)))
