"""An utterance's own part of its recording: its times and its channel."""

from collections.abc import Iterator

import numpy as np

from asr.corpus.utterance import Utterance
from asr.frontend.audio import audio_blocks, read_audio


def read_utterance(
    utterance: Utterance, rate: int | None = None, max_seconds: float | None = None
) -> tuple[np.ndarray, int]:
    """The samples, at `rate` if it is given, and the file's own rate."""
    u = utterance
    return read_audio(u.path, rate, u.start, u.end, max_seconds, channel=u.channel)


def utterance_blocks(utterance: Utterance, rate: int, seconds: float) -> Iterator[np.ndarray]:
    """The samples at `rate`, in blocks of about `seconds`."""
    u = utterance
    return audio_blocks(u.path, rate, seconds, u.start, u.end, channel=u.channel)
