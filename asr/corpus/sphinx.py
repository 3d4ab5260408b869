"""Sphinx corpora: NAME.fileids and NAME.transcription, with the audio beside them or in wav/."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import partial

from asr.corpus.utterance import Layout, Report, Utterance
from asr.corpus.walk import find_audio
from asr.errors import InputError
from asr.formats.text import numbered_lines
from asr.formats.transcripts import read_transcripts, transcript_entries


def sphinx_layout(path: str) -> Layout:
    transcription = os.path.splitext(path)[0] + ".transcription"
    return Layout("a Sphinx corpus", [path, transcription], partial(_read, path, transcription))


def _read(path: str, transcription: str, report: Report) -> Iterator[Utterance]:
    entries = [line.replace("\\", "/") for _, line in numbered_lines(path)]
    transcripts = _transcripts(transcription, entries) if os.path.exists(transcription) else {}
    folder = os.path.dirname(path)
    places = (os.path.join(folder, os.pardir, "wav"), os.path.join(folder, "wav"), folder)
    bases = [place for place in places if os.path.isdir(place or os.curdir)]
    uses = Counter(entry.rpartition("/")[2] for entry in entries)
    unused = dict.fromkeys(transcripts)
    for entry in entries:
        speaker_folder, _, name = entry.rpartition("/")
        if entry in transcripts or uses[name] > 1:
            name = entry
        unused.pop(name, None)
        speaker = speaker_folder.rpartition("/")[2] or None
        yield Utterance(name, find_audio(bases, entry), transcripts.get(name), speaker)
    for name in unused:
        cause = f"{name} is not in {os.path.basename(path)}; add it there, or remove its transcript"
        report(InputError(transcription, cause))


def _transcripts(path: str, entries: list[str]) -> dict[str, tuple[str, ...]]:
    """Speakers' folders may hold the same names; then only the order of lines tells them apart."""
    names = [entry.rpartition("/")[2] for entry in entries]
    if len(set(names)) < len(names):
        lines = list(transcript_entries(path))
        if names == [name for _, name, _ in lines]:
            return dict(zip(entries, (words for _, _, words in lines), strict=True))
    return read_transcripts(path)
