"""NIST's CTM format: one line `id channel start duration word [confidence]` for each word."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from asr.errors import InputError
from asr.formats.alternations import Choice, Tokens, parse_token
from asr.formats.entries import Channels, Lines, Timed
from asr.formats.text import StrPath

TIME = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# NIST's later evaluations add the word's type and its speaker after the confidence.
CTM_LINE = re.compile(
    rf"(\S+)\s+(\S+)\s+(?P<times>({TIME}|\*)\s+({TIME}|\*))\s+(\S+)"
    rf"(?:\s+(?:{TIME}|NA|<NA>|nan|-?inf)(?:\s+\S+){{0,2}})?(?:\s+;;.*)?"
)

Span = tuple[str, float, float, float | None]  # name, start and end in seconds, confidence


def format_ctm(utterance_id: str, spans: Iterable[Span]) -> str:
    """The lines of one utterance, each ended by a line break."""
    lines = []
    for name, start, end, confidence in spans:
        duration = round(end, 3) - round(start, 3)  # so that neighbours still meet after rounding
        tail = "" if confidence is None else f" {confidence:.3f}"
        lines.append(f"{_field(utterance_id)} 1 {start:.3f} {duration:.3f} {_field(name)}{tail}\n")
    return "".join(lines)


def parse_ctm(lines: Lines, path: StrPath) -> Channels:
    files: Channels = {}
    options: list[list[Timed]] = []  # those of the choice that is open
    for number, line in lines:
        if not (fields := CTM_LINE.fullmatch(line.strip())):
            raise InputError(path, "expected CTM: `file channel start duration word`", number)
        name, channel, times, start, duration, word = fields.groups()
        words = files.setdefault(name, {}).setdefault(channel, [])
        mark = word.upper()
        if mark == ("<ALT>" if options else "<ALT_BEGIN>"):
            options.append([])
        elif mark == "<ALT_END>" and options:
            words += _choice(options)
            options = []
        elif mark in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>") or ("*" in times and word != "@"):
            raise InputError(path, "expected <ALT_BEGIN>, <ALT> and <ALT_END> in order", number)
        elif "*" not in times:
            first, length = float(start), float(duration)
            timed = Timed(number, first, first + length, parse_token(word), first + length / 2)
            (options[-1] if options else words).append(timed)
    if options:
        raise InputError(path, "the last <ALT_BEGIN> has no <ALT_END>", lines[-1][0])
    for channels in files.values():
        for words in channels.values():
            words.sort(key=lambda word: word.start)
    return files


def _choice(options: list[list[Timed]]) -> list[Timed]:
    """The options as one word, which lies in the segment of their last."""
    if not (words := [word for option in options for word in option]):
        return []
    tokens: list[Tokens] = [sum((word.tokens or () for word in option), ()) for option in options]
    start, end = min(word.start for word in words), max(word.end for word in words)
    middle = max(word.middle for word in words)
    return [Timed(words[0].line, start, end, (Choice(tuple(tokens)),), middle)]


def _field(text: str) -> str:
    """White space would split the field, and `;;` would turn the line into a comment."""
    unsafe = r"\s|^;|%(?=[0-9A-F]{2})|[\udc80-\udcff]"  # the last are a file name's raw bytes
    return re.sub(unsafe, lambda found: quote(found[0], errors="surrogateescape"), text)
