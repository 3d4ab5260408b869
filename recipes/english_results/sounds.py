"""Test recordings in memory, and noise mixed into them as Picovoice's benchmarks do."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from asr import Recognizer, Result
from asr.corpus import Utterance
from asr.corpus.audio import read_utterance
from asr.corpus.inputs import Sound
from asr.errors import AsrError
from asr.frontend.audio import read_audio

RATE, BLOCK = 16_000, 2_048

Row = tuple[str, str, str]  # what was measured, the figure, and a note


def corpus(name: str) -> Path:
    folder = Path(os.environ.get("ASR_CORPORA", "."), name)
    if not folder.is_dir():
        raise AsrError(f"set ASR_CORPORA to a folder that holds {name}/; see this recipe's README")
    return folder


def sounds_of(utterances: Sequence[Utterance]) -> list[Sound]:
    return [Sound(u.id, read_utterance(u, RATE)[0], RATE) for u in utterances]


@cache
def kitchen() -> np.ndarray:
    return read_audio(corpus("coffee") / "kitchen.flac", RATE)[0]


def in_noise(
    sounds: Sequence[Sound], noise: np.ndarray, decibels: float | None, rng: np.random.Generator
) -> list[Sound]:
    """The speech's loudest block has so many decibels more energy than the noise's loudest."""
    if decibels is None:
        return list(sounds)
    mixed = []
    for name, speech, rate in sounds:
        stretch = noise.take(rng.integers(len(noise)) + np.arange(len(speech)), mode="wrap")
        both = (
            speech + stretch * (_loudest(speech) / _loudest(stretch) / 10 ** (decibels / 10)) ** 0.5
        )
        mixed.append(Sound(name, both / max(np.abs(both).max(), 1), rate))
    return mixed


def as_stream(recognizer: Recognizer, sound: Sound) -> list[Result]:
    stream, size = recognizer.stream(sound.rate), sound.rate // 10
    chunks = (sound.samples[at : at + size] for at in range(0, len(sound.samples), size))
    return [result for chunk in chunks for result in stream.feed(chunk)] + stream.finish()


def accepted(results: Sequence[Result]) -> str:
    return out_of(sum(result.status == "ok" for result in results), len(results))


def out_of(count: int, total: int) -> str:
    return f"{count} of {total}, {count / total:.1%}"


def _loudest(samples: np.ndarray) -> float:
    return float(
        np.square(samples[: len(samples) // BLOCK * BLOCK]).reshape(-1, BLOCK).sum(1).max()
    )
