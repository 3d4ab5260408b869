"""Training speech with the times of its words and phones, model-labelled by PocketSphinx."""

import pickle
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from asr.corpus import Utterance
from asr.formats.output import atomic_write
from asr.frontend.audio import read_audio
from asr.parallel import Workers, shards_of
from asr.progress import progress
from asr.pronunciation.pronouncer import Pronouncer

RATE, HOP = 16_000, 160
OFFSET = 1  # frames from the start of PocketSphinx's window to its middle
PHONES = (  # noqa: SIM905
    "SIL AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW "
    "V W Y Z ZH"
).split()


class Clip(NamedTuple):
    """Times are in samples."""

    speaker: str
    samples: np.ndarray  # 16-bit
    words: tuple[str, ...]
    word_times: np.ndarray  # (words, 2)
    phones: np.ndarray  # (phones, 3): the place in PHONES, the start and the end; no silences


def labelled(utterances: Sequence[Utterance], kept_in: Path, workers: Workers) -> list[Clip]:
    """Leaves out what does not align."""
    if not kept_in.exists():
        shards = shards_of(utterances, most=100)
        done = progress(workers.map(_align_all, shards), f"Aligning {kept_in.stem}", len(shards))
        rows = [tuple(clip) for clips in done for clip in clips]
        with atomic_write(kept_in) as file:
            pickle.dump(rows, file)
    with kept_in.open("rb") as file:
        return [Clip(*row) for row in pickle.load(file)]


@cache
def _aligner() -> Any:
    from pocketsphinx import Decoder

    # Scoring every other frame with two Gaussians is twice as fast, and moves few boundaries.
    beams = {"beam": 1e-80, "pbeam": 1e-80, "wbeam": 1e-60}
    return Decoder(lm=None, loglevel="FATAL", bestpath=False, topn=2, ds=2, **beams)


def _align_all(utterances: Sequence[Utterance]) -> list[Clip]:
    return [clip for utterance in utterances if (clip := _align(utterance))]


def _align(utterance: Utterance) -> Clip | None:
    aligner, words = _aligner(), utterance.words or ()
    unknown = {word for word in words if not aligner.lookup_word(word.lower())}
    for word, (guess, *_) in Pronouncer([], english=True).lexicon(sorted(unknown)).items():
        aligner.add_word(word.lower(), " ".join(guess.phones), False)
    samples = read_audio(utterance.path, RATE)[0]
    samples = (30_000 / (np.abs(samples).max() + 1e-9) * samples).astype(np.int16)

    def search() -> None:
        aligner.start_utt()
        aligner.process_raw(samples.tobytes(), full_utt=True)
        aligner.end_utt()

    try:
        aligner.set_align_text(" ".join(words).lower())
        search()  # for the words
        aligner.set_alignment()
        search()  # for their phones
    except RuntimeError:
        _aligner.cache_clear()
        return None
    word_times, phones = [], []
    for word in aligner.get_alignment():
        if own := [(p.name, p.start, p.duration) for p in word if p.name in PHONES[1:]]:
            word_times.append(_samples_of(word.start, word.duration))
            phones += [(PHONES.index(name), *_samples_of(*times)) for name, *times in own]
    if len(word_times) != len(words):
        return None
    return Clip(utterance.speaker or "", samples, words, np.array(word_times), np.array(phones))


def _samples_of(start: int, duration: int) -> tuple[int, int]:
    return HOP * (start + OFFSET), HOP * (start + duration + OFFSET)
