"""Folders of audio, whose words are in files beside it, in its names, or in its folders' names."""

import os
import re
import unicodedata
from collections import deque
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
_PART_OF_CORPUS = re.compile(r"recordings|train|test|dev\b|valid", re.IGNORECASE)


class _Recording(NamedTuple):
    folders: tuple[str, ...]  # between the corpus's folder and the file
    name: str
    path: str
    transcript: str | None


def read_folder(folder: str, report: Report) -> Iterator[Utterance]:
    """The layout is the one that most files follow; the others are left without words."""
    recordings = sorted(_walk(folder, report))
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
        for folders, name, path, _ in recordings
    )


def read_recording(path: str, report: Report) -> Utterance:
    """A file that was named by itself. Its folder's name is not taken for a word."""
    recording = _Recording((), os.path.basename(path), path, transcript_beside(path))
    if recording.transcript:
        return _from_transcript(recording, report)
    return _from_fsdd_name(recording, _FSDD_NAME.fullmatch(recording.name))


def transcript_beside(path: str) -> str | None:
    stems = (os.path.splitext(path)[0], path)
    names = (stem + suffix for stem in stems for suffix in (".txt", ".lab", ".TXT", ".LAB"))
    return next(filter(os.path.isfile, names), None)


def transcript_files(folder: str) -> list[str]:
    return [each.transcript for each in _walk(folder, lambda _: None) if each.transcript]


def _from_transcript(recording: _Recording, report: Report) -> Utterance:
    words = None
    try:
        if recording.transcript and (lines := numbered_lines(recording.transcript)):
            words = label_words(line for _, line in lines)
    except InputError as problem:
        report(problem)
    return Utterance(recording.path, recording.path, words, "/".join(recording.folders) or None)


def _has_fsdd_names(recordings: list[_Recording], named: list[re.Match[str] | None]) -> bool:
    """`yes/1_ann_2.wav` beside `no/1_ann_2.wav` is not FSDD: there, the folders are the words."""
    if len({recording.folders for recording in recordings}) == 1:
        agreeing = sum(name is not None for name in named)
    else:
        agreeing = sum(map(_folder_agrees, recordings, named))
    return 2 * agreeing > len(recordings)


def _folder_agrees(recording: _Recording, name: re.Match[str] | None) -> bool:
    if name is None or len(recording.folders) != 1:
        return name is not None
    folder, (digit, speaker) = recording.folders[0], name.groups()
    is_label = folder.upper() in (digit, DIGITS[int(digit)], speaker.upper())
    return is_label or bool(_PART_OF_CORPUS.match(folder))


def _from_fsdd_name(recording: _Recording, name: re.Match[str] | None) -> Utterance:
    if name is None:
        return Utterance(recording.path, recording.path)
    return Utterance(recording.path, recording.path, (DIGITS[int(name[1])],), name[2])


def _walk(root: str, report: Report) -> Iterator[_Recording]:
    """Every recording under `root`, once: a link to a folder that is there anyway adds nothing."""
    waiting: deque[tuple[str, tuple[str, ...]]] = deque([(root, ())])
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
                yield _Recording(folders, name, prefix + name, beside or None)
            elif entries[name] and name not in _NOT_UTTERANCES:
                add = waiting.appendleft if os.path.islink(prefix + name) else waiting.append
                add((prefix + name, (*folders, name)))


def _stem(name: str) -> str:
    return unicodedata.normalize("NFC", name.rpartition(".")[0])
