"""Recordings as mono float32 samples in [-1, 1]. Times are in seconds."""

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from asr.errors import InputError
from asr.formats.audio_names import AUDIO_SUFFIXES, is_audio
from asr.formats.text import StrPath
from asr.frontend.decoders import Decoder, open_decoder
from asr.frontend.samples import resample, resample_blocks, to_mono

__all__ = [
    "AUDIO_SUFFIXES",
    "AudioInfo",
    "TooLong",
    "audio_blocks",
    "audio_info",
    "is_audio",
    "read_audio",
    "resample",
    "to_mono",
]

LOWEST_RATE, HIGHEST_RATE = 2_000, 768_000
MOST_SAMPLES = 2**29  # read at once, over all channels: 2 GB, or 9 hours of 16 kHz mono
END_TOLERANCE = 0.5  # how far a segment may overshoot its recording, as in Kaldi


class TooLong(InputError):
    """A recording that is too long to read at once; `audio_blocks` reads any length."""


class AudioInfo(NamedTuple):
    rate: int
    seconds: float
    channels: int


def audio_info(path: StrPath) -> AudioInfo:
    """What the header says."""
    try:
        with closing(open_decoder(path)) as decoder:
            _, count = _span(path, decoder, 0.0, None)
            return AudioInfo(decoder.rate, count / decoder.rate, decoder.channels)
    except OSError as error:
        raise _unreadable(path, error) from None


def read_audio(
    path: StrPath,
    rate: int | None = None,
    start: float = 0.0,
    end: float | None = None,
    max_seconds: float | None = None,
    *,
    channel: int | None = None,
) -> tuple[np.ndarray, int]:
    """The samples, at `rate` if it is given, and the file's own rate, which bounds their band.

    Channels count from 0. Without a `channel`, they are mixed.
    """
    try:
        with closing(open_decoder(path)) as decoder:
            first, count = _span(path, decoder, start, end)
            limit = MOST_SAMPLES / (decoder.channels * max(decoder.rate, rate or 0))
            if max_seconds is not None:
                limit = min(limit, max_seconds)
            if count > limit * decoder.rate:
                cause = f"is {count / decoder.rate:.1f} s long, and the limit is {limit:g} s"
                raise TooLong(path, f"{cause}; cut it into shorter recordings")
            samples = _mono(path, decoder.read(first, count), channel)
    except OSError as error:
        raise _unreadable(path, error) from None
    if rate is not None and rate != decoder.rate:
        samples = resample(samples, decoder.rate, rate).clip(-1, 1)
    return samples, decoder.rate


def audio_blocks(
    path: StrPath,
    rate: int,
    seconds: float,
    start: float = 0.0,
    end: float | None = None,
    *,
    channel: int | None = None,
) -> Iterator[np.ndarray]:
    """The samples at `rate`, in blocks of about `seconds`, in memory that does not grow."""
    try:
        with closing(open_decoder(path)) as decoder:
            first, count = _span(path, decoder, start, end)
            step, stop = max(1, round(seconds * decoder.rate)), first + count
            blocks = (
                _mono(path, decoder.read(at, min(step, stop - at)), channel)
                for at in range(first, stop, step)
            )
            for block in resample_blocks(blocks, decoder.rate, rate):
                if len(block):
                    yield block.clip(-1, 1)
    except OSError as error:
        raise _unreadable(path, error) from None


def _span(path: StrPath, decoder: Decoder, start: float, end: float | None) -> tuple[int, int]:
    """The first frame to read, and how many."""
    rate, frames = decoder.rate, decoder.frames
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        cause = f"its sample rate, {rate} Hz, is outside {LOWEST_RATE} to {HIGHEST_RATE} Hz"
        raise InputError(path, f"{cause}; export it again")
    if frames == 0:
        raise InputError(path, "the recording is empty; record it again")
    if start == 0 and end is None:
        return 0, frames
    seconds = frames / rate
    end = seconds if end is None else end
    if 0 <= start < end <= seconds + END_TOLERANCE:
        first, stop = round(start * rate), min(round(end * rate), frames)
        if first < stop:
            return first, stop - first
    cause = f"has no audio from {start:g} to {end:g} s, being {seconds:g} s long"
    raise InputError(path, f"{cause}; correct the segment's times")


def _mono(path: StrPath, samples: np.ndarray, channel: int | None) -> np.ndarray:
    if channel is None:
        return to_mono(samples)
    columns = samples.reshape(len(samples), -1)
    if not 0 <= channel < columns.shape[1]:
        cause = f"has {columns.shape[1]} channel(s), and no channel {channel} (the first is 0)"
        raise InputError(path, f"{cause}; correct the segment's channel")
    return np.ascontiguousarray(columns[:, channel])


def _unreadable(path: StrPath, error: OSError) -> InputError:
    return InputError(path, error.strerror or "cannot be read")
