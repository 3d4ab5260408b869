"""What was really said in each input."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from asr.corpus.ids import match_ids
from asr.corpus.inputs import Input, Unreadable
from asr.corpus.layouts import is_corpus, read_corpus
from asr.corpus.utterance import Utterance
from asr.errors import AsrError, InputError, OptionError
from asr.formats.text import StrPath
from asr.formats.transcripts import read_transcripts
from asr.formats.words import Spelling

References = Mapping[str, tuple[str, ...]]


def references(
    items: Sequence[Input], path: StrPath | None = None, *, skip_faulty: bool = False
) -> References:
    """By the inputs' ids: the words in a transcript file or corpus, or else the inputs' own.

    With `skip_faulty`, an utterance whose transcript cannot be read is left out, not refused.
    """
    for item in items:
        if isinstance(item, Unreadable):
            raise AsrError(item.reason)
    own = [item for item in items if isinstance(item, Utterance)]
    if not path:
        return corpus_words(own, skip_faulty)
    labelled = read_corpus(path) if is_corpus(path) else []
    found = corpus_words(labelled, skip_faulty) if labelled else read_transcripts(path)
    if not found:
        raise InputError(path, "has no transcripts")
    ids = match_ids(found, (item.id for item in items), path, whole_files([*labelled, *own]))
    if not ids:
        raise InputError(path, f"has none of the data's ids, such as {items[0].id!r}")
    return {ids.get(name, name): words for name, words in found.items()}


def corpus_words(utterances: Sequence[Utterance], skip_faulty: bool = False) -> References:
    found = {u.id: u.words for u in utterances if u.words is not None}
    if not (found and skip_faulty):
        check_transcripts(utterances)
    if not found:
        raise OptionError("the data has no transcripts; give references for it", "ref")
    return found


def respelled(truths: References, vocabulary: Collection[str]) -> References:
    """With each word as the vocabulary spells it, such as STRASSE for STRAẞE."""
    spell = Spelling(vocabulary)
    return {name: tuple(map(spell, words)) for name, words in truths.items()}


def with_spelling(utterances: Iterable[Utterance], vocabulary: Collection[str]) -> list[Utterance]:
    spell = Spelling(vocabulary)
    return [replace(u, words=u.words and tuple(map(spell, u.words))) for u in utterances]


def check_transcripts(utterances: Iterable[Utterance]) -> None:
    """Refuse utterances that seem to have words, which could not be read or are in doubt."""
    for utterance in utterances:
        if utterance.problem:
            raise utterance.problem


def whole_files(utterances: Iterable[Utterance]) -> dict[str, str]:
    """The paths that can stand for ids. That of a segment cannot."""
    return {u.id: u.path for u in utterances if u.is_whole}
