"""Where an utterance ends: after what silence, and between which words if it never pauses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Real

import numpy as np

from asr.errors import AsrError
from asr.pipeline.decoder import Decoder
from asr.pipeline.results import Word
from asr.pipeline.scoring import Scored

LONGEST_SECONDS = 30  # of an utterance
# Speech is where silence falls this far short of the best label, in log probability, for this long.
LEAST_SHORTFALL, LEAST_SECONDS = 1.5, 0.06
UNSETTLED_SECONDS = 1.5  # the last words may still change with what follows


@dataclass(frozen=True)
class Endpointing:
    """All in seconds."""

    pause: float = 0.4  # ends a complete sentence
    wait: float = 2.0  # ends one that is not
    timeout: float | None = None  # without speech, gives a `no-input` result

    def __post_init__(self) -> None:
        settings = [("pause", self.pause, 10), ("wait", self.wait, 10)]
        for name, value, most in settings + [("timeout", self.timeout, 3600)] * (
            self.timeout is not None
        ):
            if not (isinstance(value, Real) and 0.1 <= value <= most):
                raise AsrError(f"the {name} is from 0.1 to {most} seconds, not {value!r}")


def end_of_speech(decoder: Decoder, costs: np.ndarray) -> float | None:
    """In seconds, as the scorer hears it. It knows noise better than the voice detector does."""
    shortfalls = costs[:, decoder.quiet].min(axis=1, initial=np.inf) - costs.min(axis=1)
    speech = decoder.calibration.scale * shortfalls > LEAST_SHORTFALL
    size = max(round(LEAST_SECONDS / decoder.frame_seconds), 1)
    runs = np.flatnonzero(np.convolve(speech, np.ones(size))[: len(speech)] == size)
    return float(runs[-1] + 1) * decoder.frame_seconds if len(runs) else None


def cut_between(decoder: Decoder, words: Sequence[Word], start: float, end: float) -> float | None:
    """The middle of the widest gap, in the later half, before which the words make a sentence."""
    gaps = [
        (after.start - before.end, count, (before.end + after.start) / 2)
        for count, (before, after) in enumerate(pairwise(words), 1)
        if (start + end) / 2 < before.end < end - UNSETTLED_SECONDS
    ]
    for _, count, middle in sorted(gaps, reverse=True):
        if decoder.allows([word.word for word in words[:count]]):
            return middle
    return None


def part_of(scored: Scored, start: float, end: float, step: float) -> Scored:
    """The frames of one utterance between two times. Cut like this, a word keeps its context."""
    costs = scored.costs[round(start / step) : int(np.ceil(round(end / step, 3)))]
    return replace(scored, costs=costs, lengths=np.array([len(costs)]), seconds=[end - start])
