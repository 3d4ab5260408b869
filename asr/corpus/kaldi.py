"""Kaldi data directories: wav.scp, with text, segments and utt2spk if they are there."""

import os
import re
from collections.abc import Iterator
from functools import partial

from asr.corpus.times import parse_channel, parse_span
from asr.corpus.utterance import Layout, Report, Utterance
from asr.errors import InputError
from asr.formats.text import numbered_lines
from asr.formats.words import split_words

Table = dict[str, tuple[int, str]]  # by id: the line number and the rest of the line


def kaldi_layout(scp: str) -> Layout:
    tables = [os.path.join(os.path.dirname(scp), name) for name in ("text", "utt2spk", "segments")]
    return Layout("a Kaldi data directory", [scp, *tables], partial(_read, scp, tables))


def _read(scp: str, tables: list[str], report: Report) -> Iterator[Utterance]:
    text_path, speakers_path, segments_path = tables
    listed = _table(scp, report)
    recordings = _recordings(scp, listed, report)
    texts, speakers = (
        _table(path, report) if os.path.isfile(path) else {} for path in (text_path, speakers_path)
    )
    if has_segments := os.path.isfile(segments_path):
        segments = _table(segments_path, report)
    else:
        segments = {name: (number, f"{name} 0 -1") for name, (number, _) in listed.items()}

    for name, (number, segment) in segments.items():
        try:
            if len(fields := segment.split()) not in (3, 4):
                raise ValueError("expected `utterance recording start end [channel]`")
            if fields[0] not in listed:
                raise ValueError(f"the recording {fields[0]} is not in wav.scp")
            start, end = parse_span(fields[1], fields[2])
            channel = parse_channel(fields[3]) if fields[3:] else None
            if fields[3:] and channel is None:
                raise ValueError(f"expected a channel that counts from 0, not {fields[3]!r}")
        except ValueError as fault:
            report(InputError(segments_path, str(fault), number))
            continue
        if fields[0] in recordings:
            words = split_words(texts[name][1]) if name in texts else None
            speaker = speakers[name][1] if name in speakers else None
            audio = recordings[fields[0]]
            yield Utterance(name, audio, words, speaker or None, start, end, channel)

    for name, (number, _) in texts.items():
        if name not in segments:
            cause = f"{name} is not in {'segments' if has_segments else 'wav.scp'}"
            report(InputError(text_path, f"{cause}; add it there, or remove this line", number))


def _table(path: str, report: Report) -> Table:
    table: Table = {}
    for number, line in numbered_lines(path):
        name, rest = [*line.split(None, 1), ""][:2]
        if name in table:
            report(InputError(path, f"the id {name} is also on line {table[name][0]}", number))
        else:
            table[name] = number, rest
    return table


def _recordings(scp: str, listed: Table, report: Report) -> dict[str, str]:
    # Kaldi's paths start at the recipe's folder, which is above data/train.
    bases = [os.path.join(os.path.dirname(scp), *[os.pardir] * up) for up in range(4)]
    bases.insert(1, "")
    recordings = {}
    for name, (number, audio) in listed.items():
        if not audio:
            report(InputError(scp, "expected `recording path`", number))
        elif audio.endswith("|") or audio.startswith("|"):
            cause = "this is a command, and commands are never run; if you trust it, run it "
            cause += "yourself with `> FILE.wav` in place of the last `|`, and put that path here"
            report(InputError(scp, cause, number))
        elif re.search(r":\d+$", audio):
            cause = "audio inside an archive is not read; extract it with Kaldi's wav-copy"
            report(InputError(scp, cause, number))
        elif os.path.isabs(audio := audio.strip('"')):
            recordings[name] = audio
        else:
            places = (os.path.join(base, audio) for base in bases)
            recordings[name] = next(filter(os.path.exists, places), audio)
    return recordings
