"""What the acoustic units are: phones in their word's context, or parts of whole words."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import median

import numpy as np

from asr.errors import AsrError
from asr.formats.lexicon import SILENCE, Lexicon, Pronunciation
from asr.frontend.spectra import mean_power, speech_weights
from asr.graph.topology import EDGE, triphone
from asr.training.recordings import Recording

FEWEST_PARTS, MOST_PARTS = 2, 16


def loud_frames(recording: Recording) -> np.ndarray:
    power = mean_power(recording.spectra)
    return speech_weights(power, np.array([len(power)])) > 0


def whole_word_lexicon(
    recordings: Sequence[Recording], speech: Iterable[int], unit_frames: int
) -> Lexicon:
    """Each word is a row of units of its own, as many as its usual length calls for.

    `speech` counts the 10 ms frames that are speech in each recording.
    """
    frames = defaultdict(list)
    for recording, spoken in zip(recordings, speech, strict=True):
        letters = sum(len(w) + 2 for w in recording.words)
        for word in recording.words:
            frames[word].append(spoken * (len(word) + 2) / letters)
    lexicon: Lexicon = {}
    for word in sorted(frames):
        parts = min(max(round(median(frames[word]) / unit_frames), FEWEST_PARTS), MOST_PARTS)
        lexicon[word] = (Pronunciation(tuple(f"{word}.{n}" for n in range(1, parts + 1))),)
    return lexicon


def in_context(lexicon: Lexicon) -> tuple[Lexicon, dict[str, str]]:
    """The lexicon in word-internal triphones such as `W-AH+N`, and each triphone's phone."""
    phones_of = {SILENCE: SILENCE}

    def triphones(phones: tuple[str, ...]) -> tuple[str, ...]:
        triples = zip((EDGE, *phones), phones, (*phones[1:], EDGE), strict=False)
        names = tuple(p if p == SILENCE else triphone(left, p, right) for left, p, right in triples)
        phones_of.update(zip(names, phones, strict=True))
        return names

    return {
        word: tuple(entry._replace(phones=triphones(entry.phones)) for entry in entries)
        for word, entries in lexicon.items()
    }, phones_of


def renamed(lexicon: Lexicon, names: Mapping[str, str]) -> Lexicon:
    return {
        word: tuple(e._replace(phones=tuple(names[unit] for unit in e.phones)) for e in entries)
        for word, entries in lexicon.items()
    }


def units_of(lexicon: Lexicon) -> list[str]:
    return sorted({unit for entries in lexicon.values() for e in entries for unit in e.phones})


def pronounceable(lexicon: Lexicon, units: Collection[str], needed: Collection[str]) -> Lexicon:
    """Without the pronunciations that use other units. A `needed` word must keep one."""
    kept, lost, impossible = {}, list[str](), list[str]()
    for word, entries in lexicon.items():
        if usable := tuple(e for e in entries if all(unit in units for unit in e.phones)):
            kept[word] = usable
        if len(usable) < len(entries):
            lacking = sorted({unit for e in entries for unit in e.phones if unit not in units})
            note = f"{' '.join(lacking)} in {word}"
            (impossible if not usable and word in needed else lost).append(note)
    if impossible:
        raise AsrError(f"the lexicon needs phones that the data lacks: {_some(impossible)}")
    if lost:
        message = "left out pronunciations with phones that the data lacks: %s"
        logging.getLogger("asr").warning(message, _some(lost))
    return kept


def _some(notes: list[str]) -> str:
    return "; ".join(notes[:30]) + (f"; and {len(notes) - 30} more" if len(notes) > 30 else "")
