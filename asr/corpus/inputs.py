"""The things that can be decoded, and which of them a path holds."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

import numpy as np

from asr.corpus.beside import transcript_beside
from asr.corpus.folder import UNTRANSCRIBED, read_recording
from asr.corpus.layouts import find_layout, is_corpus, read_corpus, source_files
from asr.corpus.utterance import TranscriptError, Utterance
from asr.errors import AsrError, InputError
from asr.formats.audio_names import is_audio
from asr.formats.text import StrPath, peek_text


class Sound(NamedTuple):
    id: str
    samples: np.ndarray
    rate: int


class Frames(NamedTuple):
    """A sentence of a frame table, or an HTK feature file."""

    id: str
    features: np.ndarray
    path: str = "the frames"
    labels: tuple[str, ...] | None = None


class ArcFile(NamedTuple):
    id: str
    path: str

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return ArcFile, (self.id, os.path.abspath(self.path))  # as for an Utterance


class Unreadable(NamedTuple):
    id: str
    reason: str


Input = Utterance | Sound | Frames | ArcFile | Unreadable
Source = StrPath | Input
Kind = TypeVar("Kind")


def gather(sources: Iterable[Source]) -> list[Input]:
    """In order. A file that cannot be read stays in the list, so that it gets a reason."""
    groups: list[tuple[str, list[Input]]] = []
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            groups.append(("", [source]))
            continue
        try:
            groups.append((os.fspath(source), _inputs_in(os.fspath(source))))
        except AsrError as error:
            groups.append((os.fspath(source), [Unreadable(os.fspath(source), str(error))]))
    return _with_distinct_ids(groups)


def of_kind(items: Sequence[Input], kind: type[Kind], need: str) -> list[Kind]:
    """For jobs that take one kind of input, and cannot do without any of it."""
    for item in items:
        if not isinstance(item, kind):
            raise AsrError(item.reason if isinstance(item, Unreadable) else f"{item.id}: {need}")
    if not items:
        raise AsrError(need)
    return [item for item in items if isinstance(item, kind)]


def layouts_of(sources: Iterable[StrPath]) -> Iterator[str]:
    """A line on each corpus among these, which says how it will be read."""
    for source in sources:
        with suppress(InputError):  # reading it will say what is wrong
            if is_corpus(source) and (layout := find_layout(source)).name != UNTRANSCRIBED:
                yield f"Reading {source} as {layout.name}."


def files_behind(
    sources: Iterable[Source | None], items: Iterable[Input] = ()
) -> Iterator[StrPath]:
    """Every file that these inputs come from, which no output may replace."""
    for source in sources:
        if isinstance(source, str | os.PathLike):
            yield source
            if is_audio(source) and (transcript := transcript_beside(os.fspath(source))):
                yield transcript
            yield from source_files(source) if os.path.exists(source) and is_corpus(source) else ()
    yield from (item.path for item in items if isinstance(item, Utterance | Frames | ArcFile))


def _with_distinct_ids(groups: list[tuple[str, list[Input]]]) -> list[Input]:
    """Where two tables or corpora use the same id, their paths go in front of their ids."""
    uses = Counter(item.id for _, items in groups for item in items)
    distinct = []
    for path, items in groups:
        if path and any(uses[item.id] > 1 and not item.id.startswith(path) for item in items):
            items = [_renamed(item, f"{path}:{item.id}") for item in items]
        distinct += items
    return distinct


def _renamed(item: Input, name: str) -> Input:
    return replace(item, id=name) if isinstance(item, Utterance) else item._replace(id=name)


def _inputs_in(path: str) -> list[Input]:
    if is_audio(path) and not os.path.isdir(path):
        return [read_recording(path, _unless_transcript)]
    if not os.path.isdir(path):
        if found := _features_in(path, path):
            return found
        if is_corpus(path):
            return [*read_corpus(path)]
        _check_not_text(path)
        return [Utterance(path, path)]  # the audio reader knows the remedies for the rest
    try:
        return [*read_corpus(path, report=_unless_transcript)]
    except InputError:
        if found := _features_in_folder(path):
            return found
        raise


def _unless_transcript(fault: InputError) -> None:
    """A faulty transcript stays with its utterance, and stops only a job that needs its words."""
    if not isinstance(fault, TranscriptError):
        raise fault


def _check_not_text(path: str) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        return  # looking into a pipe would use up its content
    try:
        with open(path, "rb") as file:
            head = file.read(4096)
    except OSError as error:
        raise InputError(path, error.strerror or "cannot be read") from None
    if not head:
        raise InputError(path, "the file is empty")
    if (b"\0" not in head or peek_text(path)) and not head.startswith(b"NIST"):
        kinds = "a frame table (`sent# frame# label C0 ...`), an arc file (`t t+1 LABEL cost`)"
        raise InputError(path, f"is not audio, {kinds} or a manifest with the header `path text`")


def _features_in(path: str, name: str) -> list[Input]:
    from asr.formats.arcs import is_arc_file
    from asr.formats.frame_table import is_table, read_table
    from asr.formats.htk import is_htk, read_htk

    if path.lower().endswith(".arcs") or is_arc_file(path):
        return [ArcFile(name, path)]
    if is_table(path):
        return [Frames(s.id, s.features, path, s.labels) for s in read_table(path)]
    return [Frames(name, read_htk(path), path)] if is_htk(path) else []


def _features_in_folder(folder: str) -> list[Input]:
    """Tables, or arc files under the ids that `asr arcs` made their names from."""

    def by_number(name: str) -> list[str]:
        return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]

    groups = []
    for name in sorted((n for n in os.listdir(folder) if not n.startswith(".")), key=by_number):
        path = os.path.join(folder, name)
        if os.path.isfile(path) and not name.endswith(".syms"):
            try:
                groups.append((path, _features_in(path, unquote(os.path.splitext(name)[0]))))
            except InputError as error:
                groups.append((path, [Unreadable(path, str(error))]))
    return _with_distinct_ids(groups)
