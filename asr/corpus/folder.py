"""Folders of audio, whose words are in files beside it, in its names, or in its folders' names."""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from asr.corpus.utterance import Report, Utterance
from asr.errors import InputError
from asr.formats.audio_names import is_audio
from asr.formats.text import numbered_lines
from asr.formats.transcripts import label_words, split_words

DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")

_FSDD_NAME = re.compile(r"([0-9])_([^_]+)_\d+\.\w+")
_SPEECH_COMMANDS_NAME = re.compile(r"([0-9a-f]{8})_nohash_")
_NOT_UTTERANCES = ("__MACOSX", "_background_noise_")
_NOT_WORDS = ("recordings", "train", "test", "dev", "valid", "validation")


class _Recording(NamedTuple):
    path: str
    name: str
    folders: tuple[str, ...]  # between the corpus's folder and the file
    transcript: str | None


def read_folder(folder: str, report: Report) -> Iterator[Utterance]:
    """The layout is the one that most files follow; the others are left without words."""
    recordings = list(_walk(folder, report))
    if any(recording.transcript for recording in recordings):
        return (_from_transcript(recording, report) for recording in recordings)
    named = [_FSDD_NAME.fullmatch(recording.name) for recording in recordings]
    if _has_fsdd_names(recordings, named):
        return map(_from_fsdd_name, recordings, named)
    by_word = 2 * sum(len(recording.folders) == 1 for recording in recordings) > len(recordings)
    words_of = cache(split_words)
    return (
        Utterance(
            path,
            path,
            words_of(folders[0]) or None if by_word and len(folders) == 1 else None,
            found[1] if (found := _SPEECH_COMMANDS_NAME.match(name)) else None,
        )
        for path, name, folders, _ in recordings
    )


def _from_transcript(recording: _Recording, report: Report) -> Utterance:
    words = None
    try:
        if recording.transcript and (lines := numbered_lines(recording.transcript)):
            words = tuple(word for _, line in lines for word in label_words(line))
    except InputError as problem:
        report(problem)
    return Utterance(recording.path, recording.path, words, "/".join(recording.folders) or None)


def _has_fsdd_names(recordings: list[_Recording], named: list[re.Match[str] | None]) -> bool:
    """`yes/1_ann_2.wav` beside `no/1_ann_2.wav` is not FSDD: there, the folders are the words."""
    agreeing = sum(
        len(folders) != 1 or folders[0] == name[2] or folders[0].lower() in _NOT_WORDS
        or folders[0].upper() in (name[1], DIGITS[int(name[1])])
        for (_, _, folders, _), name in zip(recordings, named, strict=True)
        if name
    )  # fmt: skip
    return 2 * agreeing > len(recordings)


def _from_fsdd_name(recording: _Recording, name: re.Match[str] | None) -> Utterance:
    if name is None:
        return Utterance(recording.path, recording.path)
    return Utterance(recording.path, recording.path, (DIGITS[int(name[1])],), name[2])


def _walk(root: str, report: Report) -> Iterator[_Recording]:
    """Every recording under `root`, in the same order on every system."""
    waiting: list[tuple[str, tuple[str, ...]]] = [(root, ())]
    visited = set()  # links may lead in a circle
    while waiting:
        folder, folders = waiting.pop()
        if (real := os.path.realpath(folder)) in visited:
            continue
        visited.add(real)
        try:
            with os.scandir(folder) as scan:
                entries = {e.name: e.is_dir() for e in scan if not e.name.startswith(".")}
        except OSError as error:
            report(InputError(folder, error.strerror or "cannot be read"))
            continue
        prefix, names = os.path.join(folder, ""), sorted(entries)
        transcripts = {
            _stem(name): prefix + name for name in names if name.lower().endswith((".lab", ".txt"))
        }
        for name in names:
            if not entries[name] and is_audio(name):
                beside = transcripts and (
                    transcripts.get(_stem(name)) or transcripts.get(_stem(name + ".txt"))
                )
                yield _Recording(prefix + name, name, folders, beside or None)
        waiting += (
            (prefix + name, (*folders, name))
            for name in reversed(names)
            if entries[name] and name not in _NOT_UTTERANCES
        )


def _stem(name: str) -> str:
    return unicodedata.normalize("NFC", name.rpartition(".")[0])
