"""Telling which ids of two lists name the same recording."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from asr.errors import InputError
from asr.formats.audio_names import is_audio
from asr.formats.text import StrPath

Key = tuple[str, ...]  # a path's folders, and its name without the suffix of audio


def match_ids(
    given: Iterable[str], wanted: Iterable[str], source: StrPath, paths: Mapping[str, str] = {}
) -> dict[str, str]:
    """For each id of `source` that has one, the wanted id of the same recording.

    Equal ids match, and then those where one is the end of the other's path, with or without the
    suffix: `data/ann/a.wav` matches `ann/a.wav` and `a`. `paths` has the files behind any ids.
    """
    given, free = list(given), dict.fromkeys(wanted)
    matches = {name: name for name in given if name in free}
    left, right = ([name for name in side if name not in matches] for side in (given, free))
    if not (left and right):
        return matches
    by_length: dict[int, set[tuple[str, str]]] = defaultdict(set)
    for length, one, other in _endings(left, right, paths):
        by_length[length].add((one, other))
    for length, other, one in _endings(right, left, paths):
        by_length[length].add((one, other))
    taken: set[str] = set()
    for length in sorted(by_length, reverse=True):
        pairs = sorted((a, b) for a, b in by_length[length] if a not in matches and b not in taken)
        partners: dict[str, str] = {}
        for one, other in pairs:
            for name, partner in (one, other), (other, one):
                if partners.setdefault(name, partner) != partner:
                    cause = f"{name} could be {partners[name]} or {partner}"
                    raise InputError(source, f"{cause}; write the id with its folder")
        matches.update(pairs)
        taken.update(other for _, other in pairs)
    return matches


def _endings(
    short: list[str], long: list[str], paths: Mapping[str, str]
) -> Iterator[tuple[int, str, str]]:
    """The pairs in which the first is an ending of the second, with the length of that ending."""
    named: dict[Key, list[str]] = defaultdict(list)
    for name in short:
        for key in _keys(name, paths):
            named[key].append(name)
    for name in long:
        for key in _keys(name, paths):
            for start in range(len(key)):
                yield from ((len(key) - start, other, name) for other in named.get(key[start:], ()))


def _keys(name: str, paths: Mapping[str, str]) -> set[Key]:
    spellings = [name, os.path.abspath(paths[name])] if name in paths else [name]
    return set(map(_key, spellings))


def _key(path: str) -> Key:
    path = unicodedata.normalize("NFC", path.replace("\\", "/"))
    stem = path.rpartition(".")[0] if is_audio(path) else path
    return tuple(part for part in stem.split("/") if part not in ("", ".", ".."))
