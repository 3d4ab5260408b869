"""Folders of audio, whose words are in files beside it, in its names, or in its folders' names."""

import logging
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from asr.corpus import names, sidecars
from asr.corpus.utterance import Layout, Report, TranscriptError, Utterance
from asr.corpus.walk import Contents, File, walk
from asr.errors import InputError

UNTRANSCRIBED = "recordings without transcripts"

Reader = Callable[[Report], Iterable[Utterance]]


def folder_layout(folder: str) -> Layout:
    """The layout that most files follow; the others are left without words."""
    contents = walk(folder)
    recordings = contents.recordings
    transcripts = _transcripts(contents)
    doubt = names.unread_transcript(contents, set(transcripts.values()))
    read: Reader
    if transcripts:
        name, read = _name_of(transcripts.values()), partial(_from_files, recordings, transcripts)
    elif not doubt and names.has_fsdd_names(recordings):
        name, read = "FSDD's names", lambda _: map(names.from_fsdd_name, recordings)
    else:
        has_subfolders = names.has_subfolders(recordings)
        if has_subfolders:
            doubt = doubt or names.doubt_about_folders(folder, recordings)
        are_words = has_subfolders and not doubt
        name = "one subfolder a word" if are_words else UNTRANSCRIBED
        read = lambda _: names.from_folder_names(recordings, are_words)  # noqa: E731
    files = list(dict.fromkeys(transcripts.values()))
    return Layout(name, files, partial(_read, contents, read, doubt))


def read_recording(path: str, report: Report) -> Utterance:
    """A file that was named by itself, whole. Its folder's name is not taken for a word."""
    recording = File((), os.path.basename(path), path)
    if not (transcript := transcript_beside(path)):
        return names.from_fsdd_name(recording)
    parts = list(_from_files([recording], {path: transcript}, report))
    if parts[0].words is None:
        return parts[0]
    return Utterance(path, path, tuple(word for part in parts for word in part.words or ()))


def transcript_beside(path: str) -> str | None:
    stem = os.path.splitext(path)[0]
    places = (
        start + spelling
        for suffix in sidecars.SUFFIXES
        for start in (stem, path)
        for spelling in (suffix, suffix.upper(), suffix.lower())
    )
    chapter = stem.rpartition("-")[0] + sidecars.CHAPTER_SUFFIX
    return next(filter(os.path.isfile, (*places, chapter)), None)


def _read(
    contents: Contents, read: Reader, doubt: InputError | None, report: Report
) -> Iterator[Utterance]:
    for fault in contents.faults:
        report(fault)
    for link in contents.broken_links:
        logging.getLogger("asr").warning("%s: this link leads nowhere, so it is left out", link)
    for utterance in read(report):
        is_in_doubt = doubt and utterance.words is None and not utterance.problem
        yield replace(utterance, problem=doubt) if is_in_doubt else utterance


def _transcripts(contents: Contents) -> dict[str, str]:
    """The transcript file of each recording that has one."""
    texts = {(file.folders, _plain(file.name)): file.path for file in contents.others}
    by_suffix = {(folders, _lower_suffix(name)): path for (folders, name), path in texts.items()}
    chapters = {
        f: path for (f, name), path in texts.items() if name.endswith(sidecars.CHAPTER_SUFFIX)
    }
    found = {}
    for folders, name, path in contents.recordings if texts else ():
        stem = _plain(name).rpartition(".")[0]
        beside = (
            start + end.lower() for end in sidecars.SUFFIXES for start in (stem, _plain(name))
        )
        options = (*beside, stem.rpartition("-")[0] + sidecars.CHAPTER_SUFFIX)
        own = next(filter(None, (by_suffix.get((folders, option)) for option in options)), None)
        if transcript := own or chapters.get(folders):
            found[path] = transcript
    return found


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _lower_suffix(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    return stem + suffix.lower()


def _name_of(transcripts: Iterable[str]) -> str:
    paths = [path.lower() for path in transcripts]
    if any(path.endswith(sidecars.CHAPTER_SUFFIX) for path in paths):
        return "LibriSpeech"
    kind = "TextGrids" if all(path.endswith(".textgrid") for path in paths) else "transcripts"
    return f"{kind} beside the audio"


def _from_files(
    recordings: list[File], transcripts: dict[str, str], report: Report
) -> Iterator[Utterance]:
    read_chapter = cache(sidecars.read_chapter)
    for folders, name, path in recordings:
        whole = Utterance(path, path, None, "/".join(folders) or None)
        try:
            if (transcript := transcripts.get(path)) is None:
                yield whole
            elif transcript.endswith(sidecars.CHAPTER_SUFFIX):
                stem = name.rpartition(".")[0]  # speaker-chapter-number
                speaker = stem.partition("-")[0] if "-" in stem else whole.speaker
                yield replace(whole, words=read_chapter(transcript).get(stem), speaker=speaker)
            else:
                yield from sidecars.read_sidecar(whole, transcript)
        except InputError as error:
            problem = TranscriptError(error.path, error.cause, error.line)
            report(problem)
            yield replace(whole, problem=problem)
