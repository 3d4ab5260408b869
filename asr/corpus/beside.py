"""Finding the transcripts that lie beside recordings. `sidecars.py` reads them."""

import os
import unicodedata
from collections.abc import Iterable

from asr.corpus.walk import Contents

SUFFIXES = (".txt", ".lab", ".normalized.txt", ".TextGrid", ".wrd")  # best first
CHAPTER_SUFFIX = ".trans.txt"


def transcript_beside(path: str) -> str | None:
    stem = os.path.splitext(path)[0]
    places = (
        start + spelling
        for suffix in SUFFIXES
        for start in (stem, path)
        for spelling in (suffix, suffix.upper(), suffix.lower())
    )
    chapter = stem.rpartition("-")[0] + CHAPTER_SUFFIX
    return next(filter(os.path.isfile, (*places, chapter)), None)


def transcripts_in(contents: Contents) -> dict[str, str]:
    """The transcript file of each recording that has one."""
    texts = {(file.folders, _plain(file.name)): file.path for file in contents.others}
    by_suffix = {(folders, _lower_suffix(name)): path for (folders, name), path in texts.items()}
    chapters = {f: path for (f, name), path in texts.items() if name.endswith(CHAPTER_SUFFIX)}
    found = {}
    for folders, name, path in contents.recordings if texts else ():
        stem = _plain(name).rpartition(".")[0]
        beside = (start + end.lower() for end in SUFFIXES for start in (stem, _plain(name)))
        options = (*beside, stem.rpartition("-")[0] + CHAPTER_SUFFIX)
        own = next(filter(None, (by_suffix.get((folders, option)) for option in options)), None)
        if transcript := own or chapters.get(folders):
            found[path] = transcript
    return found


def layout_name(transcripts: Iterable[str]) -> str:
    paths = [path.lower() for path in transcripts]
    if any(path.endswith(CHAPTER_SUFFIX) for path in paths):
        return "LibriSpeech"
    kind = "TextGrids" if all(path.endswith(".textgrid") for path in paths) else "transcripts"
    return f"{kind} beside the audio"


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _lower_suffix(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    return stem + suffix.lower()
