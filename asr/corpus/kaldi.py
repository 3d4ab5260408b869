"""Kaldi data directories: wav.scp, with text, segments and utt2spk if they are there."""

import os
import re
from collections.abc import Iterator

from asr.corpus.times import parse_times
from asr.corpus.utterance import Report, Utterance
from asr.errors import InputError
from asr.formats.text import numbered_lines
from asr.formats.transcripts import split_words

Table = dict[str, tuple[int, str]]  # by id: the line number and the rest of the line


def kaldi_tables(scp: str) -> list[str]:
    return [os.path.join(os.path.dirname(scp), name) for name in ("text", "utt2spk", "segments")]


def read_kaldi(scp: str, report: Report) -> Iterator[Utterance]:
    text_path, speakers_path, segments_path = kaldi_tables(scp)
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
            if len(fields := segment.split()) not in (3, 4):  # a fourth is the channel
                raise ValueError("expected `utterance recording start end`")
            if fields[0] not in listed:
                raise ValueError(f"the recording {fields[0]} is not in wav.scp")
            start, end = parse_times(fields[1], fields[2])
        except ValueError as fault:
            report(InputError(segments_path, str(fault), number))
            continue
        if fields[0] in recordings:
            words = split_words(texts[name][1]) if name in texts else None
            speaker = speakers[name][1] if name in speakers else None
            yield Utterance(name, recordings[fields[0]], words, speaker or None, start, end)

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
