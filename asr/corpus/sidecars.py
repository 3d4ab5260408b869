"""Transcripts beside the audio: plain text, timed labels, TextGrids and LibriSpeech's lists."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations

from asr.corpus.beside import CHAPTER_SUFFIX
from asr.corpus.utterance import Report, TranscriptError, Utterance
from asr.corpus.walk import File
from asr.errors import InputError
from asr.formats.htk_labels import label_words
from asr.formats.label_track import Interval, parse_label_track
from asr.formats.table import heading
from asr.formats.text import numbered_lines, read_text
from asr.formats.textgrid import Tier, parse_textgrid
from asr.formats.words import split_words

_PAUSES = {(), ("SIL",), ("SP",), ("PAU",), ("H#",), ("<EPS>",)}
_WORD_TIER = re.compile(r"(?:(.+) - )?(?:words?|ort|ort-mau|mots?)", re.IGNORECASE)
_TEXT_TIER = re.compile(r"(utterance|sentence|phrase|text|transcript(ion)?|ortho(graphy)?)s?")
_OTHER_TIER = re.compile(
    r"(.+ - )?(phone(me|tic)?|segment|syllable|note|comment|translation|gloss|tone|mau|kan.*)s?",
    re.IGNORECASE,
)


def with_transcripts(
    recordings: list[File], transcripts: dict[str, str], report: Report
) -> Iterator[Utterance]:
    """`transcripts` has the transcript file for a recording's path."""
    read_chapter = cache(_read_chapter)
    for folders, name, path in recordings:
        whole = Utterance(path, path, None, "/".join(folders) or None)
        try:
            if (transcript := transcripts.get(path)) is None:
                yield whole
            elif transcript.endswith(CHAPTER_SUFFIX):
                stem = name.rpartition(".")[0]  # speaker-chapter-number
                speaker = stem.partition("-")[0] if "-" in stem else whole.speaker
                yield replace(whole, words=read_chapter(transcript).get(stem), speaker=speaker)
            else:
                yield from _read_sidecar(whole, transcript)
        except InputError as error:
            problem = TranscriptError(error.path, error.cause, error.line)
            report(problem)
            yield replace(whole, problem=problem)


def _read_sidecar(whole: Utterance, path: str) -> list[Utterance]:
    """The recording with its words or, if they have times, its segments."""
    text = read_text(path)
    if not text.strip():
        return [whole]
    if path.lower().endswith(".textgrid"):
        parts = list(_from_tiers(whole, parse_textgrid(text, path), path))
    elif (track := parse_label_track(text, path)) is not None:
        parts = _segments(whole, track, path)
    else:
        return [replace(whole, words=label_words(text.split("\n")))]
    if len(parts) < 2:
        return parts or [whole]
    by_speaker = len({part.speaker for part in parts}) > 1
    return [
        replace(part, id=f"{whole.id}@{part.start}" + f"#{part.speaker}" * by_speaker)
        for part in sorted(parts, key=lambda part: part.start)
    ]


def _read_chapter(path: str) -> dict[str, tuple[str, ...]]:
    """LibriSpeech's words for each recording in one folder, by the recording's stem."""
    words: dict[str, tuple[str, ...]] = {}
    for number, line in numbered_lines(path):
        name, *text = line.split(None, 1)
        if name in words:
            raise InputError(path, f"the id {name} is listed twice", number)
        words[name] = split_words("".join(text))
    return words


def _from_tiers(whole: Utterance, tiers: list[Tier], path: str) -> Iterator[Utterance]:
    """As for the Montreal Forced Aligner, a tier is a speaker unless its name says otherwise."""
    tiers = [tier for tier in tiers if any(each.text.strip() for each in tier.intervals)]
    words = [tier for tier in tiers if _WORD_TIER.fullmatch(tier.name)]
    texts = [tier for tier in tiers if _TEXT_TIER.fullmatch(heading(tier.name))]
    chosen = texts or words or [tier for tier in tiers if not _OTHER_TIER.fullmatch(tier.name)]
    if tiers and not chosen:
        raise InputError(path, f"has no tier of words, only {', '.join(t.name for t in tiers)}")
    for one, other in combinations(chosen, 2):
        if _overlap(one, other) > 0.8:
            cause = f"the tiers {one.name!r} and {other.name!r} cover the same time"
            raise InputError(path, f"{cause}; name the one with the spoken words `words`")
    if len(chosen) == 1 and chosen == words:  # an alignment of the whole recording
        said = (word for _, spoken in _spoken(words[0].intervals) for word in spoken)
        yield replace(whole, words=tuple(said))
        return
    for name, intervals in chosen:
        speaker = name.rsplit(" - ", 1)[0] if len(chosen) > 1 else whole.speaker
        yield from _segments(replace(whole, speaker=speaker), intervals, path)


def _overlap(one: Tier, other: Tier) -> float:
    """The share of the briefer tier's speech during which the other has labels too."""
    spans = [[each for each, _ in _spoken(tier.intervals)] for tier in (one, other)]
    total = [sum(each.end - each.start for each in tier) for tier in spans]
    covered, reached = 0.0, 0.0
    for start, end, _ in sorted(spans[0] + spans[1]):
        covered += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return (sum(total) - covered) / min(total) if min(total) > 0 else 0.0


def _spoken(intervals: list[Interval]) -> list[tuple[Interval, tuple[str, ...]]]:
    labelled = ((each, split_words(each.text)) for each in sorted(intervals))
    return [(each, words) for each, words in labelled if words not in _PAUSES]


def _segments(whole: Utterance, intervals: list[Interval], path: str) -> list[Utterance]:
    """One for each interval, but words that follow each other without a gap stay together."""
    spoken = _spoken(intervals)
    if all(start == end for (start, end, _), _ in spoken):  # points, which mark no stretch
        said = tuple(word for _, words in spoken for word in words)
        return [replace(whole, words=said)] if said else []
    runs: list[tuple[float, float, list[str]]] = []
    is_word_by_word = all(len(words) == 1 for _, words in spoken)
    for (start, end, text), words in spoken:
        if not 0 <= start < end:
            raise InputError(path, f"the label {text!r} at {start:g} s has no length")
        if is_word_by_word and runs and abs(start - runs[-1][1]) < 1e-3:
            runs[-1][2].extend(words)
            runs[-1] = runs[-1][0], end, runs[-1][2]
        else:
            runs.append((start, end, list(words)))
    part = replace(whole, part_of=whole.id)
    return [replace(part, words=tuple(words), start=start, end=end) for start, end, words in runs]
