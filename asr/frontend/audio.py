"""Recordings as mono float32 samples in [-1, 1]. Times are in seconds."""

import math
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from asr.errors import InputError
from asr.formats.audio_names import AUDIO_SUFFIXES, is_audio
from asr.formats.text import StrPath
from asr.frontend.readers import open_reader
from asr.frontend.readers.reader import Reader
from asr.frontend.samples import check_rate_range, resample, resample_blocks, to_float, to_mono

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

MOST_SAMPLES = 2**29  # read at once, over all channels: 2 GB, or 9 hours of 16 kHz mono
END_TOLERANCE = 0.5  # how far a segment may overshoot its recording, as in Kaldi


class TooLong(InputError):
    """A recording that is too long to read at once; `audio_blocks` reads any length."""


class AudioInfo(NamedTuple):
    rate: int
    seconds: float
    channels: int


def audio_info(path: StrPath) -> AudioInfo:
    try:
        with closing(open_reader(path)) as reader:
            _, count = _span(path, reader, 0.0, None)
            return AudioInfo(reader.rate, count / reader.rate, reader.channels)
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
        with closing(open_reader(path)) as reader:
            first, count = _span(path, reader, start, end)
            limit = MOST_SAMPLES / (reader.channels * max(reader.rate, rate or 0))
            if max_seconds is not None:
                limit = min(limit, max_seconds)
            if count > limit * reader.rate:
                cause = f"is {count / reader.rate:.1f} s long, and the limit is {limit:g} s"
                raise TooLong(path, f"{cause}; cut it into shorter recordings")
            [samples] = _mono_blocks(path, reader, range(first, first + count, count), channel)
    except OSError as error:
        raise _unreadable(path, error) from None
    if rate is not None and rate != reader.rate:
        samples = resample(samples, reader.rate, rate).clip(-1, 1)
    return samples, reader.rate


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
        with closing(open_reader(path)) as reader:
            first, count = _span(path, reader, start, end)
            starts = range(first, first + count, max(1, round(seconds * reader.rate)))
            blocks = _mono_blocks(path, reader, starts, channel)
            for block in resample_blocks(blocks, reader.rate, rate):
                if len(block):
                    yield block.clip(-1, 1)
    except OSError as error:
        raise _unreadable(path, error) from None


def _span(path: StrPath, reader: Reader, start: float, end: float | None) -> tuple[int, int]:
    """The first frame to read, and how many."""
    rate, frames = reader.rate, reader.frames
    check_rate_range(rate, path)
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


def _mono_blocks(
    path: StrPath, reader: Reader, starts: range, channel: int | None
) -> Iterator[np.ndarray]:
    if channel is not None and not 0 <= channel < reader.channels:
        cause = f"has {reader.channels} channel(s), and no channel {channel} (the first is 0)"
        raise InputError(path, f"{cause}; correct the segment's channel")
    peak = 1.0
    for start in starts:
        stored = reader.read(start, min(starts.step, starts.stop - start))
        if channel is not None or reader.channels == 1:
            stored = stored[:, channel or 0]
        samples = to_float(stored)
        if stored.dtype.kind == "f":
            if not math.isfinite(highest := float(np.abs(samples).max())):
                raise InputError(path, "has NaN or infinite samples; export it again")
            # Floats may go past full scale, and turning them down loses less than clipping.
            peak = max(peak, highest)
            samples = samples / peak
        yield samples if samples.ndim == 1 else to_mono(samples)


def _unreadable(path: StrPath, error: OSError) -> InputError:
    return InputError(path, error.strerror or "cannot be read")
