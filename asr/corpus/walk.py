"""Finding files: all that a folder holds, and the recording that a list names."""

import os
from collections import deque
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.audio_names import AUDIO_SUFFIXES, is_audio

_NOT_UTTERANCES = ("__MACOSX", "_background_noise_")


class File(NamedTuple):
    folders: tuple[str, ...]  # between the corpus's folder and the file
    name: str
    path: str


class Contents(NamedTuple):
    recordings: list[File]
    others: list[File]
    broken_links: list[str]
    faults: list[InputError]


def walk(root: str) -> Contents:
    """Every file under `root`, once: a link to a folder that is there anyway adds nothing."""
    found = Contents([], [], [], [])
    waiting: deque[tuple[str, tuple[str, ...]]] = deque([(root, ())])
    visited = set()  # links may lead in a circle
    while waiting:
        folder, folders = waiting.pop()
        if (real := os.path.realpath(folder)) in visited:
            continue
        visited.add(real)
        try:
            with os.scandir(folder) as scan:
                entries = sorted((e for e in scan if e.name[0] != "."), key=lambda e: e.name)
        except OSError as error:
            found.faults.append(InputError(folder, error.strerror or "cannot be read"))
            continue
        for entry in entries:
            is_broken = entry.is_symlink() and not os.path.exists(entry.path)
            if not is_broken and entry.is_dir():
                if entry.name not in _NOT_UTTERANCES:
                    add = waiting.appendleft if entry.is_symlink() else waiting.append
                    add((entry.path, (*folders, entry.name)))
            elif is_audio(entry.name):  # if it is a broken link, reading it will say so
                found.recordings.append(File(folders, entry.name, entry.path))
            elif is_broken:
                found.broken_links.append(entry.path)
            else:
                found.others.append(File(folders, entry.name, entry.path))
    found.recordings.sort()
    found.others.sort()
    return found


def find_audio(bases: list[str], entry: str) -> str:
    """The entry's audio or, if it has none, the most likely name for the message to give."""
    suffixes = ("",) if is_audio(entry) else AUDIO_SUFFIXES
    places = (
        os.path.join(base, entry + spelling)
        for suffix in suffixes
        for spelling in (suffix, suffix.upper())
        for base in reversed(bases)
    )
    return next(filter(os.path.isfile, places), os.path.join(bases[0], entry + suffixes[0]))
