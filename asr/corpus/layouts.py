"""Telling which layout a corpus has."""

import os
import re
from typing import NoReturn

from asr.corpus.folder import folder_layout
from asr.corpus.ljspeech import is_ljspeech, ljspeech_layout
from asr.corpus.manifest import is_manifest, manifest_layout
from asr.corpus.utterance import Layout, Report, Utterance
from asr.errors import InputError
from asr.formats.audio_names import is_audio
from asr.formats.text import StrPath

_FILEIDS = r".*\.fileids"
_MANIFEST = r"(.*manifest|metadata)\.([ct]sv|jsonl?)"


def is_corpus(path: StrPath) -> bool:
    """Whether `path` is a folder or a list of recordings, and not one recording or a table."""
    path = os.fspath(path)
    if os.path.isdir(path) or path.lower().endswith((".fileids", "wav.scp")):
        return True
    return not is_audio(path) and (is_manifest(path) or is_ljspeech(path))


def _raise(problem: InputError) -> NoReturn:
    raise problem


def read_corpus(path: StrPath, *, report: Report = _raise) -> list[Utterance]:
    """The utterances, with unique ids, in the order of their list or else of their paths.

    No samples are read. A faulty entry raises InputError, unless `report` takes it instead.
    """
    utterances: dict[str, Utterance] = {}
    for utterance in find_layout(path).read(report):
        if utterances.setdefault(utterance.id, utterance) is not utterance:
            report(InputError(path, f"two utterances have the id {utterance.id}"))
    if not utterances:
        report(InputError(path, "no recordings were found"))
    return list(utterances.values())


def source_files(path: StrPath) -> list[str]:
    """The text files that `read_corpus` reads, which no output may replace."""
    return list(find_layout(path).files)


def find_layout(path: StrPath) -> Layout:
    path = os.fspath(path)
    if os.path.isdir(path):
        listing = _listing_in(path)
        return find_layout(listing) if listing else folder_layout(path)
    if path.lower().endswith("wav.scp"):
        from asr.corpus.kaldi import kaldi_layout

        return kaldi_layout(path)
    if path.lower().endswith(".fileids"):
        from asr.corpus.sphinx import sphinx_layout

        return sphinx_layout(path)
    if is_audio(path) and os.path.exists(path):
        raise InputError(path, "is one recording; name its folder or a manifest")
    if not is_manifest(path) and is_ljspeech(path):
        return ljspeech_layout(path)
    return manifest_layout(path)


def _listing_in(folder: str) -> str | None:
    """The file that lists this folder's utterances, if it has one."""
    if os.path.isfile(scp := os.path.join(folder, "wav.scp")):
        return scp
    common_voice = r"|.*\.tsv" if os.path.isdir(os.path.join(folder, "clips")) else ""
    named = _files(folder, f"{_FILEIDS}|{_MANIFEST}{common_voice}")
    listings = list(filter(is_corpus, named)) or _files(os.path.join(folder, "etc"), _FILEIDS)
    if len(listings) > 1:
        raise InputError(folder, f"has several lists; name one of {', '.join(listings)}")
    return listings[0] if listings else None


def _files(folder: str, pattern: str) -> list[str]:
    try:
        names = os.listdir(folder) if os.path.isdir(folder) else []
    except OSError as error:
        raise InputError(folder, error.strerror or "cannot be read") from None
    fits = re.compile(pattern, re.IGNORECASE).fullmatch
    return [os.path.join(folder, name) for name in sorted(filter(fits, names)) if name[0] != "."]
