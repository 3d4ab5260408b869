"""From inputs to cost matrices, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asr.acoustic.scorer import score_batch
from asr.corpus.audio import read_utterance, utterance_blocks
from asr.corpus.inputs import Frames, Sound
from asr.corpus.utterance import Utterance
from asr.errors import AsrError, InputError
from asr.frontend.audio import audio_info
from asr.frontend.samples import HIGHEST_RATE, mono_samples, resample
from asr.frontend.spectra import TELEPHONE_RATE
from asr.models.model import Model

LONGEST_WHOLE_SECONDS = 3_660  # for jobs that cannot cut a recording at its pauses
LARGEST_COEFFICIENT = 1e12  # so that sums of squares fit 32 bits


@dataclass(frozen=True)
class Scored:
    costs: np.ndarray  # (T, labels), utterances end to end
    lengths: np.ndarray
    seconds: Sequence[float]
    is_audio: bool = False  # tables and arc files are never rejected


def check_rate(model: Model, rate: float, source: str) -> None:
    """A scorer that has never missed the high band gives nonsense without it."""
    if not isinstance(rate, (int, float, np.number)) or not rate <= HIGHEST_RATE:
        raise InputError(
            source, f"a sample rate is a number of at most {HIGHEST_RATE}, not {rate!r}"
        )
    if rate < (lowest := model.front_end.lowest_rate or model.rate):
        remedy = ", or train with mlp or on audio of this rate" * (rate >= TELEPHONE_RATE)
        raise InputError(
            source, f"{rate} Hz is too low for this model; record at {lowest} Hz{remedy}"
        )


def read_input(
    model: Model, item: Utterance | Sound | Frames, longest: float | None = None
) -> np.ndarray:
    """Samples at the model's rate, or a table's coefficients. May raise `TooLong`."""
    if isinstance(item, Frames):
        return _coefficients(model, item)
    rate = model.rate
    if isinstance(item, Sound):
        check_rate(model, item.rate, item.id)
        return resample(mono_samples(item.samples, item.id), item.rate, rate)
    samples, own_rate = read_utterance(item, rate, longest) if longest else read_whole(item, rate)
    check_rate(model, own_rate, item.path)
    return samples


def read_whole(item: Utterance, rate: int) -> tuple[np.ndarray, int]:
    """As `read_audio`, but a long file is never in memory at its own rate and channels."""
    own_rate, seconds, _ = audio_info(item.path)
    if (item.end or seconds) - item.start > LONGEST_WHOLE_SECONDS:
        raise InputError(item.path, f"is longer than {LONGEST_WHOLE_SECONDS} s; cut it up")
    return np.concatenate([*utterance_blocks(item, rate, 30)]), own_rate


def score(model: Model, inputs: Sequence[np.ndarray]) -> Scored:
    """`inputs` come from `read_input`."""
    front_end = model.front_end
    features, lengths = front_end.extract(inputs)
    step = 1 / front_end.rate if front_end.rate else front_end.frame_seconds
    seconds = [len(own) * step for own in inputs]
    costs = score_batch(model.scorer, features, lengths)
    return Scored(costs, lengths, seconds, is_audio=front_end.rate is not None)


def _coefficients(model: Model, item: Frames) -> np.ndarray:
    if model.front_end.rate:
        raise AsrError(
            f"{item.path}: these are features, and the model makes its own from audio; "
            "train on a labelled table of the same kind, and decode with that model"
        )
    if item.features.shape[1] != (width := model.front_end.example().shape[1]):
        cause = f"has {item.features.shape[1]} coefficients a frame, and the model needs {width}"
        raise InputError(item.path, cause)
    return usable_coefficients(item)


def usable_coefficients(item: Frames) -> np.ndarray:
    if not (abs(item.features) < LARGEST_COEFFICIENT).all():
        raise InputError(item.path, f"a coefficient is NaN, or beyond ±{LARGEST_COEFFICIENT:g}")
    return np.asarray(item.features, np.float32)
