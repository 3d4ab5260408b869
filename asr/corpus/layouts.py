"""Telling which layout a corpus has."""

import os
from collections.abc import Iterable
from typing import NoReturn

from asr.corpus.folder import read_folder, transcript_files
from asr.corpus.kaldi import kaldi_tables, read_kaldi
from asr.corpus.manifest import is_manifest, read_manifest
from asr.corpus.sphinx import read_sphinx, transcription_of
from asr.corpus.utterance import Report, Utterance
from asr.errors import InputError
from asr.formats.audio_names import is_audio
from asr.formats.text import StrPath


def is_corpus(path: StrPath) -> bool:
    """Whether `path` is a folder or a list of recordings, and not one recording or a table."""
    path = os.fspath(path)
    if os.path.isdir(path) or path.lower().endswith((".fileids", "wav.scp")):
        return True
    return not is_audio(path) and is_manifest(path)


def _raise(problem: InputError) -> NoReturn:
    raise problem


def read_corpus(path: StrPath, *, report: Report = _raise) -> list[Utterance]:
    """The utterances, with unique ids, in the order of their list or else of their paths.

    The audio is not opened. A faulty entry raises InputError, unless `report` takes it instead.
    """
    utterances: dict[str, Utterance] = {}
    for utterance in _read(os.fspath(path), report):
        if utterances.setdefault(utterance.id, utterance) is not utterance:
            report(InputError(path, f"two utterances have the id {utterance.id}"))
    if not utterances:
        report(InputError(path, "no recordings were found"))
    return list(utterances.values())


def source_files(path: StrPath) -> list[str]:
    """The text files that `read_corpus` reads, which no output may replace."""
    path = os.fspath(path)
    listing = _listing_in(path) if os.path.isdir(path) else path
    if listing is None:
        return transcript_files(path)
    if listing.lower().endswith("wav.scp"):
        return [listing, *kaldi_tables(listing)]
    if listing.lower().endswith(".fileids"):
        return [listing, transcription_of(listing)]
    return [listing]


def _read(path: str, report: Report) -> Iterable[Utterance]:
    if os.path.isdir(path):
        listing = _listing_in(path)
        return _read(listing, report) if listing else read_folder(path, report)
    if path.lower().endswith("wav.scp"):
        return read_kaldi(path, report)
    if path.lower().endswith(".fileids"):
        return read_sphinx(path, report)
    if is_audio(path) and os.path.exists(path):
        raise InputError(path, "is one recording; name its folder or a manifest")
    return read_manifest(path, report)


def _listing_in(folder: str) -> str | None:
    """The file that lists this folder's utterances, if it has one."""
    if os.path.isfile(scp := os.path.join(folder, "wav.scp")):
        return scp
    listings = [
        path
        for path in _files(folder, (".fileids", "manifest.tsv", "manifest.csv", "metadata.csv"))
        if is_corpus(path)
    ] or _files(os.path.join(folder, "etc"), (".fileids",))
    if len(listings) > 1:
        raise InputError(folder, f"has several lists; name one of {', '.join(listings)}")
    return listings[0] if listings else None


def _files(folder: str, endings: tuple[str, ...]) -> list[str]:
    try:
        names = os.listdir(folder) if os.path.isdir(folder) else []
    except OSError as error:
        raise InputError(folder, error.strerror or "cannot be read") from None
    found = (name for name in names if name.lower().endswith(endings) and name[0] != ".")
    return [os.path.join(folder, name) for name in sorted(found)]
