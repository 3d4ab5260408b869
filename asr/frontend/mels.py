"""The log mel spectra that Whisper's encoder reads."""

from functools import cache

import numpy as np

RATE, WINDOW, HOP, BANDS = 16_000, 400, 160, 80
LEAD = WINDOW // 2 - HOP  # zeros in front, which centre spectrum 2t on the 20 ms frame t
DECADES, FAINTEST_PEAK = 8, -5  # of power: the range that is kept, and the least that is amplified
BLOCK = 1000  # spectra that are transformed at once


def mel_powers(samples: np.ndarray) -> np.ndarray:
    """(T, BANDS), with a spectrum for each 10 ms that the samples begin."""
    from numpy.fft import rfft

    hann, triangles = _filters()
    count = max(-(-len(samples) // HOP), 1)
    padded = np.zeros((count - 1) * HOP + WINDOW, np.float32)
    padded[LEAD : LEAD + len(samples)] = samples
    windows, powers = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::HOP], []
    for at in range(0, count, BLOCK):
        parts = rfft(windows[at : at + BLOCK] * hann).view(np.float32)
        powers.append(np.square(parts, out=parts) @ triangles)
    return np.concatenate(powers)


def scaled_logs(powers: np.ndarray) -> np.ndarray:
    """Filled up to four spectra for each 40 ms. Their level makes no difference."""
    logs = np.full((-(-len(powers) // 4) * 4, BANDS), 10.0 ** (FAINTEST_PEAK - DECADES), np.float32)
    logs[: len(powers)] += powers
    np.log10(logs, out=logs)
    logs -= max(logs.max(), FAINTEST_PEAK)
    return np.maximum(logs, -DECADES, out=logs) / 4 + 1.25  # Whisper's usual range


def log_mels(samples: np.ndarray) -> np.ndarray:
    return scaled_logs(mel_powers(samples))


def band_edges() -> np.ndarray:
    """In hertz; band `b` peaks at edge `b + 1`."""
    # Slaney's mel scale is linear up to 1 kHz, which is mel 15, and logarithmic above.
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, BANDS + 2)
    return np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))


@cache
def _filters() -> tuple[np.ndarray, np.ndarray]:
    """The window, and triangles of equal area with a row for each real and imaginary part."""
    edges = band_edges()
    hertz = np.arange(WINDOW // 2 + 1).repeat(2) * RATE / WINDOW
    peaks = 2 / (edges[2:] - edges[:-2])
    triangles = [np.interp(hertz, edges[b : b + 3], (0, peaks[b], 0)) for b in range(BANDS)]
    hann = 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(WINDOW) / WINDOW)
    return hann.astype(np.float32), np.array(triangles, np.float32).T.copy()
