"""Bringing samples to one channel and one rate."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from asr.errors import InputError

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
    with np.errstate(over="ignore"):
        array = to_float(array)
    if not np.isfinite(array).all():
        raise InputError(source, "some samples are NaN or infinite")
    return to_mono(array)


def to_float(samples: np.ndarray) -> np.ndarray:
    """As float32, with the range of an integer type brought to [-1, 1]."""
    if samples.dtype.kind == "f":
        return samples.astype(np.float32, copy=False)
    bits, is_signed = 8 * samples.itemsize, samples.dtype.kind == "i"
    if bits == 64 and is_signed:
        # Lists and arithmetic give this type to narrower samples, so the values must tell their
        # width. There is headroom, since a sum of 16-bit signals may pass full scale.
        peak = max(int(samples.max(initial=0)), -int(samples.min(initial=0)))
        bits = next(width for width in (16, 32, 64) if peak < 2 ** (width + 1))
    scaled = samples.astype(np.float32)
    scaled *= 2.0 ** (1 - bits)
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
    live = power >= DEAD_CHANNEL * power.max()
    first = live.argmax()
    # Unrelated channels keep their sign, so that it does not flicker from block to block.
    inverted = centred @ centred[first] < -0.3 * np.sqrt(power) * np.sqrt(power[first])
    weights = np.where(inverted, -1, 1) * live / max(live.sum(), 1)
    return samples @ weights.astype(np.float32)


def resample(samples: np.ndarray, from_rate: int, to_rate: int) -> np.ndarray:
    """Mono samples at another rate, as float32."""
    samples = np.asarray(samples, np.float32)
    if from_rate == to_rate:
        return samples
    import soxr

    return soxr.resample(samples, from_rate, to_rate)


def resample_blocks(
    blocks: Iterable[np.ndarray], from_rate: int, to_rate: int
) -> Iterator[np.ndarray]:
    """`resample` for a stream of float32 blocks, with no seam between them."""
    if from_rate == to_rate:
        yield from blocks
        return
    import soxr

    stream = soxr.ResampleStream(from_rate, to_rate, 1)
    for block in blocks:
        yield stream.resample_chunk(block)
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True)
