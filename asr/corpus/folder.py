"""Folders of audio, whose words are in files beside it, in its names, or in its folders' names."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from asr.corpus import names
from asr.corpus.beside import layout_name, transcript_beside, transcripts_in
from asr.corpus.utterance import Layout, Report, Utterance
from asr.corpus.walk import Contents, File, walk
from asr.errors import InputError, warn

UNTRANSCRIBED = "recordings without transcripts"

Reader = Callable[[Report], Iterable[Utterance]]


def folder_layout(folder: str) -> Layout:
    """The layout that most files follow; the others are left without words."""
    from asr.corpus import doubts

    contents = walk(folder)
    recordings = contents.recordings
    transcripts = transcripts_in(contents)
    doubt = doubts.unread_transcript(contents, set(transcripts.values()))
    read: Reader
    if transcripts:
        from asr.corpus.sidecars import with_transcripts

        name = layout_name(transcripts.values())
        read = partial(with_transcripts, recordings, transcripts)
    elif not doubt and doubts.has_fsdd_names(recordings):
        name, read = "FSDD's names", lambda _: map(names.from_fsdd_name, recordings)
    else:
        has_subfolders = names.has_subfolders(recordings)
        if has_subfolders:
            doubt = doubt or doubts.about_folders(folder, recordings)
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
    from asr.corpus.sidecars import with_transcripts

    parts = list(with_transcripts([recording], {path: transcript}, report))
    if parts[0].words is None:
        return parts[0]
    return Utterance(path, path, tuple(word for part in parts for word in part.words or ()))


def _read(
    contents: Contents, read: Reader, doubt: InputError | None, report: Report
) -> Iterator[Utterance]:
    for fault in contents.faults:
        report(fault)
    for link in contents.broken_links:
        warn("%s: this link leads nowhere, so it is left out", link)
    for utterance in read(report):
        is_in_doubt = doubt and utterance.words is None and not utterance.problem
        yield replace(utterance, problem=doubt) if is_in_doubt else utterance
