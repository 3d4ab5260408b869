"""A recording made ready for a web page: its sound and its spectrogram as data addresses."""

import base64
import io
import wave
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asr.formats.ctm import Span

LONGEST_SECONDS = 30  # of a longer recording, only the start goes into the page
HIGHEST_HERTZ = 8000
DECIBELS_SHOWN = 65


class Clip(NamedTuple):
    samples: np.ndarray  # mono, at any level
    rate: int
    words: Sequence[Span] = ()
    phones: Sequence[Span] = ()

    @property
    def shown(self) -> np.ndarray:
        """The part that goes into the page, loud enough to hear."""
        samples = np.nan_to_num(np.asarray(self.samples[: LONGEST_SECONDS * self.rate], float))
        return samples * (0.9 / (np.abs(samples).max(initial=0) or 1))

    @property
    def highest_hertz(self) -> float:
        return min(self.rate / 2, HIGHEST_HERTZ)


def sound_address(clip: Clip) -> str:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, clip.rate, 0, "NONE", ""))
        sound.writeframes((clip.shown * 32767).astype(np.int16).tobytes())
    return _address("audio/wav", file)


def spectrogram_address(clip: Clip) -> str:
    from matplotlib.image import imsave

    file = io.BytesIO()
    picture = spectrogram(clip).T
    imsave(file, picture, -DECIBELS_SHOWN, 0, cmap="magma", origin="lower", format="jpeg")
    return _address("image/jpeg", file)


def spectrogram(clip: Clip) -> np.ndarray:
    """Decibels below the peak, (columns, frequencies), evenly spaced over the shown part."""
    samples = clip.shown
    width = max(round(0.016 * clip.rate), 4)
    tilted = np.diff(samples, prepend=0)  # lifts the weak upper formants into view
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(tilted, width), width)
    middles = np.linspace(0, len(samples), 1200).astype(int)
    spectra = np.abs(np.fft.rfft(windows[middles + width // 2] * np.hanning(width), 2 * width))
    kept = spectra[:, np.fft.rfftfreq(2 * width, 1 / clip.rate) <= clip.highest_hertz]
    return 20 * np.log10(kept / (kept.max() or 1) + 1e-9)


def _address(kind: str, file: io.BytesIO) -> str:
    return f"data:{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
