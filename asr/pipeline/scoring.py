"""From inputs to cost matrices, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asr.acoustic.scorer import score_batch
from asr.batches import starts_of
from asr.corpus.audio import read_utterance, utterance_blocks
from asr.corpus.inputs import Frames, Sound
from asr.corpus.utterance import Utterance
from asr.errors import AsrError, InputError
from asr.frontend.audio import audio_info, resample, to_mono
from asr.frontend.spectra import SpectralFrontEnd, mean_power
from asr.models.model import Model

LOWEST_RATE = 8_000
LONGEST_WHOLE_SECONDS = 3_600  # for jobs that cannot cut a recording at its pauses
LARGEST_COEFFICIENT = 1e12  # so that sums of squares fit 32 bits
STEADY = 2.5  # speech changes its power by a larger factor than this; silence and hum do not


@dataclass(frozen=True)
class Scored:
    costs: np.ndarray  # (T, labels), utterances end to end
    lengths: np.ndarray
    seconds: Sequence[float]
    steady: np.ndarray | None = None  # for audio: which utterances never change


def check_rate(model: Model, rate: int, source: str) -> None:
    """A scorer that has never missed the high band gives nonsense without it."""
    wanted = LOWEST_RATE if model.hears_narrow_band else model.listener.rate
    if rate < wanted:
        remedy = "" if rate < LOWEST_RATE else ", or train with mlp or on audio of this rate"
        raise InputError(
            source, f"{rate} Hz is too low for this model; record at {wanted} Hz{remedy}"
        )


def mono_samples(samples: np.ndarray, source: str) -> np.ndarray:
    """An array of floats or of integer PCM, (T,) or (T, channels), as mono float32."""
    samples = np.asarray(samples)
    if samples.ndim not in (1, 2) or samples.dtype.kind not in "fiu":
        raise InputError(source, "samples are numbers, of shape (frames,) or (frames, channels)")
    if samples.ndim == 2 and samples.shape[1] > max(len(samples), 8):
        samples = samples.T  # channels first, as librosa has them
    if not np.isfinite(samples).all():
        raise InputError(source, "some samples are NaN or infinite")
    return to_mono(samples if samples.dtype.kind == "f" else samples / np.float32(2**15))


def read_input(
    model: Model, item: Utterance | Sound | Frames, longest: float | None = None
) -> np.ndarray:
    """Samples at the model's rate, or a table's coefficients. May raise `TooLong`."""
    if isinstance(item, Frames):
        return _coefficients(model, item)
    rate = model.listener.rate
    if isinstance(item, Sound):
        check_rate(model, item.rate, item.id)
        return resample(mono_samples(item.samples, item.id), item.rate, rate)
    if longest:
        samples, own_rate = read_utterance(item, rate, longest)
    else:
        samples, own_rate = read_whole(item, rate)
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
    front_end, steady = model.front_end, None
    if isinstance(front_end, SpectralFrontEnd):
        frames, lengths = front_end.spectra(inputs)
        seconds = [len(samples) / front_end.rate for samples in inputs]
        power, starts = mean_power(frames), starts_of(lengths)
        steady = np.maximum.reduceat(power, starts) < STEADY * np.minimum.reduceat(power, starts)
    else:
        frames, lengths = np.concatenate(inputs), np.array([len(table) for table in inputs])
        seconds = (lengths * front_end.frame_seconds).tolist()
    features, lengths = front_end.features(frames, lengths)
    return Scored(score_batch(model.scorer, features, lengths), lengths, seconds, steady)


def _coefficients(model: Model, item: Frames) -> np.ndarray:
    if isinstance(model.front_end, SpectralFrontEnd):
        raise AsrError(
            f"{item.path}: these are features, and the model makes its own from audio; "
            "train on a labelled table of the same kind, and give that model with -m"
        )
    if item.features.shape[1] != (width := model.front_end.width):
        cause = f"has {item.features.shape[1]} coefficients a frame, and the model needs {width}"
        raise InputError(item.path, cause)
    return usable_coefficients(item)


def usable_coefficients(item: Frames) -> np.ndarray:
    if not (abs(item.features) < LARGEST_COEFFICIENT).all():
        raise InputError(item.path, f"a coefficient is NaN, or beyond ±{LARGEST_COEFFICIENT:g}")
    return np.asarray(item.features, np.float32)
