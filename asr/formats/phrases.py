"""The plainest grammar: a list with a phrase a line."""

import re

from asr.errors import InputError
from asr.formats.text import StrPath, read_text
from asr.formats.words import split_words

_COMMENT = re.compile(r"#(?!\d)|//")
_TITLE = re.compile(r"\w.*:[\s,;]*")
_BULLET = re.compile(r"[-*•–]\s+")
_NUMBERING = re.compile(r"\d+[.)]\s+")
_MARKUP = re.compile(r"[<>{}\[\]|=*\\]|^FSG_BEGIN|^grammar \S+;", re.IGNORECASE)
_STATE = r'("\d+"|\d+)'
_ARC = re.compile(rf"{_STATE}[\s,;]+{_STATE}[\s,;]+[^\s,;]")
_FINAL = re.compile(rf'{_STATE}([\s,;]+"?[-+]?[\d.,]+([eE][-+]?\d+)?"?)?[\s,;]*')


def parse_phrases(text: str, source: StrPath) -> dict[tuple[str, ...], int]:
    """The distinct phrases, each with its line."""
    phrases: dict[tuple[str, ...], int] = {}
    for number, line in _entries(text):
        if mark := _MARKUP.search(line):
            cause = (
                f"a list of phrases has no `{mark[0]}`, and this is not an ARPA model, an AT&T "
                "acceptor or JSGF, whose rules look like `public <name> = yes | no;`"
            )
            raise InputError(source, cause, number)
        if words := split_words(line):
            phrases.setdefault(words, number)
    if not phrases:
        raise InputError(source, "has no phrase; write one a line")
    return phrases


def read_list(path: StrPath) -> list[str]:
    """The phrases as they are written, which is how a slot holds them."""
    rows = (line.strip(",;\t ") for _, line in _entries(read_text(path)))
    return [
        row[1:-1].replace('""', '"') if row[0] == row[-1] == '"' else row
        for row in rows
        if split_words(row)
    ]


def is_att(text: str) -> bool:
    """Whether the lines are arcs, perhaps faulty ones, and not phrases such as "7 30 pm"."""
    lines = [line for _, line in _lines(text)]
    arcs = [(arc[1], arc[2]) for line in lines if (arc := _ARC.match(line))]
    finals = [end[1] for line in lines if not _ARC.match(line) and (end := _FINAL.fullmatch(line))]
    if not arcs or 2 * (len(arcs) + len(finals)) < len(lines):
        return False
    sources, targets = zip(*arcs, strict=True)
    first, joined = sources[0].strip('"'), set(targets) & {*sources, *finals}
    return bool(joined or first == "0" or (first == "1" and finals))


def _entries(text: str) -> list[tuple[int, str]]:
    """The lines, without a title, bullets or numbering."""
    lines = _lines(text)
    if len(lines) > 1 and _TITLE.fullmatch(lines[0][1]) and not _TITLE.fullmatch(lines[1][1]):
        del lines[0]
    lead = _NUMBERING if all(_NUMBERING.match(line) for _, line in lines) else _BULLET
    return [(n, line[found.end() :] if (found := lead.match(line)) else line) for n, line in lines]


def _lines(text: str) -> list[tuple[int, str]]:
    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    return [(n, line) for n, line in stripped if line.strip(",;\t") and not _COMMENT.match(line)]
