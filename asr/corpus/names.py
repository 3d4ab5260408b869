"""Words in the names of files and folders."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from asr.corpus.utterance import Utterance
from asr.corpus.walk import File
from asr.formats.words import split_words

DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")

FSDD_NAME = re.compile(r"([0-9])_([^_]+)_\d+\.\w+")
_SPEECH_COMMANDS_NAME = re.compile(r"([^_]+)_nohash_")


def from_fsdd_name(recording: File) -> Utterance:
    if name := FSDD_NAME.fullmatch(recording.name):
        return Utterance(recording.path, recording.path, (DIGITS[int(name[1])],), name[2])
    return Utterance(recording.path, recording.path)


def has_subfolders(recordings: Sequence[File]) -> bool:
    return 2 * sum(len(recording.folders) == 1 for recording in recordings) > len(recordings)


def from_folder_names(recordings: Sequence[File], are_words: bool) -> Iterator[Utterance]:
    words_of = cache(split_words)
    for folders, name, path in recordings:
        words = words_of(folders[0]) if are_words and len(folders) == 1 else None
        speaker = found[1] if (found := _SPEECH_COMMANDS_NAME.match(name)) else None
        yield Utterance(path, path, words or None, speaker)
