"""Bringing samples to one channel and one rate."""

from collections.abc import Iterable, Iterator

import numpy as np

DEAD_CHANNEL = 1e-3  # of the loudest channel's power: 30 dB down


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
