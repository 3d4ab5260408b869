"""Transcripts by utterance id, in whichever format a file has."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import unquote

from asr.errors import InputError
from asr.formats.alternations import plain_words, respelled
from asr.formats.audio_names import is_audio
from asr.formats.ctm import CTM_LINE, parse_ctm
from asr.formats.entries import Channels, Entry, Lines
from asr.formats.htk_labels import label_words, parse_mlf
from asr.formats.id_lines import parse_id_lines
from asr.formats.stm import STM_LINE, parse_stm
from asr.formats.text import StrPath, read_text
from asr.formats.trn import HYPSEG_LINE, parse_hypseg, parse_trn, split_trn
from asr.formats.words import split_words

# `lines` may be ids and words, or only sentences. `ids` is any other format that has no times.
Form = Literal["stm", "ctm", "mlf", "labels", "ids", "lines"]

_COMMENT = re.compile(r";;|# ")
_EMPTY_ROW = re.compile(r"[\s,;]*")


@dataclass(frozen=True)
class TranscriptFile:
    path: StrPath
    form: Form
    entries: Iterable[Entry]  # can be gone through once
    channels: Channels = field(default_factory=dict)  # of STM and CTM
    lines: list[str] = field(default_factory=list)  # of plain text, even the blank ones

    def by_id(self) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for entry in self.entries:
            if not entry.id:
                raise InputError(self.path, "this transcript has no id", entry.line)
            if (first := found.setdefault(entry.id, entry)) is not entry:
                cause = f"the id {entry.id} is also on line {first.line}"
                raise InputError(self.path, cause, entry.line)
        return found


def read_transcripts(path: StrPath) -> dict[str, tuple[str, ...]]:
    """Each id's words, in the file's order."""
    entries = open_transcripts(path).by_id().values()
    return {name: plain_words(tokens, path, line) for line, name, tokens in entries}


def transcript_entries(path: StrPath) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    """Line number, id and words as they come, even where an id repeats."""
    for line, name, tokens in open_transcripts(path).entries:
        yield line, name, plain_words(tokens, path, line)


def open_transcripts(path: StrPath) -> TranscriptFile:
    """The format is told from the content, and from the suffix where that leaves doubt."""
    text = read_text(path).removesuffix("\n")
    numbered = enumerate((line.strip(" ") for line in text.split("\n")), 1)
    kept = [(number, line) for number, line in numbered if not _is_comment(line)]
    lines = [(number, line) for number, line in kept if not _EMPTY_ROW.fullmatch(line)]
    stem, suffix = os.path.splitext(os.path.basename(path))
    first = lines[0][1].strip() if lines else ""
    if first.upper() == "#!MLF!#":
        return TranscriptFile(path, "mlf", parse_mlf(lines[1:], path))
    if re.match(r'\{\s*"', first):
        return TranscriptFile(path, "ids", _json_lines(lines, path))
    if HYPSEG_LINE.fullmatch(first):
        return TranscriptFile(path, "ids", parse_hypseg(lines, path))
    if form := _timed_form(lines, suffix.lower()):
        channels = (parse_stm if form == "stm" else parse_ctm)(lines, path)
        return TranscriptFile(path, form, _whole_files(channels, path), channels)
    endings = [split_trn(line) is not None for _, line in lines if not line.endswith("\t")]
    if any(endings) and 2 * sum(endings) >= len(endings):
        return TranscriptFile(path, "ids", parse_trn(lines, path))
    if suffix.lower() in (".lab", ".rec"):
        words = label_words(line for _, line in lines)
        return TranscriptFile(path, "labels", [Entry(1, stem, words)])
    entries, has_ids = parse_id_lines(lines, path)
    plain = [] if has_ids and "\t" in text else [line for _, line in kept]
    return TranscriptFile(path, "ids" if has_ids and lines else "lines", entries, lines=plain)


def _is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line)) and not ("\t" in line and is_audio(line.partition("\t")[0]))


def _timed_form(lines: Lines, suffix: str) -> Form | None:
    """Most lines decide, so that a damaged one is reported instead of changing the format."""
    sample = [line.strip() for _, line in lines[:200]]
    votes: dict[Form, int] = {}
    form: Form
    for form, pattern in ("ctm", CTM_LINE), ("stm", STM_LINE):
        found = [fields for fields in map(pattern.fullmatch, sample) if fields]
        if suffix == f".{form}" and (found or not sample):
            return form
        if any("." in fields["times"] for fields in found):
            votes[form] = len(found)
        # Whole seconds could be spoken numerals, so every line must have a one-character channel
        # and must not end in a number.
        elif found and all(len(f[2]) == 1 and not f[0].split()[-1].isdigit() for f in found):
            votes[form] = len(found) if len(found) == len(sample) else 0
    best = max(votes, key=votes.__getitem__, default=None)
    return best if best and votes[best] and 2 * votes[best] >= len(sample) else None


def _whole_files(channels: Channels, path: StrPath) -> Iterator[Entry]:
    """All that was said in each file, for matching with transcripts that have no times."""
    for name, by_channel in channels.items():
        parts = sorted((p for each in by_channel.values() for p in each), key=lambda p: p.start)
        if not parts:
            continue
        for part in parts:
            if part.tokens is None:
                cause = "only `asr score` with a CTM file can leave this segment out"
                raise InputError(path, cause, part.line)
        tokens = tuple(token for part in parts for token in part.tokens or ())
        yield Entry(parts[0].line, unquote(name), respelled(tokens, split_words))


def _json_lines(lines: Lines, path: StrPath) -> Iterator[Entry]:
    for number, line in lines:
        try:
            record = json.loads(line)
            # The second names are NeMo's, which writes its hypothesis beside the reference.
            name = record["id" if "id" in record else "audio_filepath"]
            text = record["pred_text" if "pred_text" in record else "text"]
        except (ValueError, RecursionError, LookupError, TypeError):
            name = text = None
        if not (isinstance(name, str | int) and isinstance(text, str | None)):
            raise InputError(path, 'expected one JSON object with "id" and "text"', number)
        yield Entry(number, str(name), split_words(text or ""))
