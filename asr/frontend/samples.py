"""Bringing samples to one channel and one rate."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from asr.errors import InputError
from asr.formats.text import StrPath

LOWEST_RATE, HIGHEST_RATE = 2_000, 768_000
_STEPS = {bits: np.array(2.0 ** (1 - bits), np.float32) for bits in (8, 16, 32, 64)}
DEAD_CHANNEL = 1e-3  # of the loudest channel's power: 30 dB down


def mono_samples(samples: ArrayLike, source: str) -> np.ndarray:
    """A caller's floats or integers, (T,) or (T, channels), as mono float32."""
    unusable = InputError(source, "samples are numbers, of shape (frames,) or (frames, channels)")
    try:
        array = np.asarray(samples)
    except (TypeError, ValueError):
        raise unusable from None
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
        raise unusable
    if array.size == 0:
        return np.zeros(0, np.float32)
    if array.ndim == 2 and array.shape[1] > max(len(array), 8):
        array = array.T  # channels first, as librosa has them
    array = to_float(array)
    if not np.isfinite(array).all():
        raise InputError(source, "some samples are NaN or infinite")
    return to_mono(array)


def to_float(samples: np.ndarray) -> np.ndarray:
    """As float32, with the range of an integer type brought to [-1, 1]."""
    if samples.dtype == np.float32:
        return samples
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):  # callers look for what is not finite
            return samples.astype(np.float32)
    bits, is_signed = 8 * samples.itemsize, samples.dtype.kind == "i"
    if bits == 64 and is_signed:
        # Lists and arithmetic give this type to narrower samples, so the values must tell their
        # width. There is headroom, since a sum of 16-bit signals may pass full scale.
        peak = max(int(samples.max(initial=0)), -int(samples.min(initial=0)))
        bits = next(width for width in (16, 32, 64) if peak < 2 ** (width + 1))
    scaled = samples.astype(np.float32)
    scaled *= _STEPS[bits]
    return scaled if is_signed else scaled - 1


def to_mono(samples: np.ndarray) -> np.ndarray:
    """(T,) or (T, channels) to (T,) float32: the mean of the live channels, put in phase."""
    samples = np.asarray(samples, np.float32)
    if samples.ndim == 1:
        return samples
    if samples.shape[1] == 1 or len(samples) == 0:
        return samples[:, 0]
    centred = np.array(samples.T, order="C")
    centred -= centred.mean(axis=1, keepdims=True)
    power = np.einsum("ct,ct->c", centred, centred)
    return samples @ _mixing_weights(power, lambda channel: centred @ centred[channel])


class RunningMix:
    """`to_mono` for a stream. It judges channels by their last second, not by one short chunk."""

    def __init__(self, channels: int, rate: int) -> None:
        self._rate = rate
        self._moments = np.zeros((channels + 1, channels + 1))  # of the channels and a constant 1

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        if samples.shape[1] == 1 or len(samples) == 0:
            return samples[:, 0]
        columns = np.column_stack([samples, np.ones(len(samples))])
        self._moments = self._moments * np.exp(-len(samples) / self._rate) + columns.T @ columns
        sums, count = self._moments[-1, :-1], self._moments[-1, -1]
        covariance = self._moments[:-1, :-1] - np.outer(sums, sums) / count
        return samples @ _mixing_weights(covariance.diagonal().clip(0), covariance.__getitem__)


def _mixing_weights(power: np.ndarray, covariance: Callable[[int], np.ndarray]) -> np.ndarray:
    """`covariance` gives that of one channel with each."""
    live = power >= DEAD_CHANNEL * power.max()
    first = int(live.argmax())
    # Unrelated channels keep their sign, so that it does not flicker from block to block.
    inverted = covariance(first) < -0.3 * np.sqrt(power) * np.sqrt(power[first])
    return (np.where(inverted, -1, 1) * live / max(live.sum(), 1)).astype(np.float32)


def check_rate_range(rate: int, source: StrPath) -> None:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        cause = f"its sample rate, {rate} Hz, is outside {LOWEST_RATE} to {HIGHEST_RATE} Hz"
        raise InputError(source, f"{cause}; export it again")


def resample(samples: np.ndarray, from_rate: int, to_rate: int) -> np.ndarray:
    """Mono samples at another rate, as float32."""
    samples = np.asarray(samples, np.float32)
    if from_rate == to_rate:
        return samples
    import soxr

    return soxr.resample(samples, from_rate, to_rate)


class Resampler:
    """`resample` for a stream of float32 blocks, with no seam between them."""

    def __init__(self, from_rate: int, to_rate: int) -> None:
        self._stream = None
        if from_rate != to_rate:
            import soxr

            self._stream = soxr.ResampleStream(from_rate, to_rate, 1)

    def __call__(self, block: np.ndarray, last: bool = False) -> np.ndarray:
        return self._stream.resample_chunk(block, last) if self._stream else block


def resample_blocks(
    blocks: Iterable[np.ndarray], from_rate: int, to_rate: int
) -> Iterator[np.ndarray]:
    resampler = Resampler(from_rate, to_rate)
    yield from map(resampler, blocks)
    if from_rate != to_rate:
        yield resampler(np.zeros(0, np.float32), last=True)
