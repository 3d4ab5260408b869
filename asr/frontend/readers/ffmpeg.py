"""MP3, m4a, WebM, AMR, SPHERE, joined files and the rest, through FFmpeg's libraries (PyAV).

Their headers often give no length or a wrong one, so a file is decoded to count its frames.
A short one is then kept, and a long one is decoded again as it is read.
"""

import io
from bisect import bisect_right
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np

from asr.errors import InputError
from asr.formats.text import StrPath
from asr.frontend.pcm import MOST_CHANNELS
from asr.frontend.readers.packets import Place, decode_part
from asr.frontend.readers.parts import Part, remembered
from asr.frontend.readers.reader import TRUNCATED
from asr.frontend.samples import check_rate_range, to_float

SEEK_STEP = 1.0  # seconds between the places at which reading can begin
_REMEMBERED_SIZE = 1 << 16  # bytes; smaller files are quick to count again
_MOST_KEPT = 1 << 22  # samples, over all channels


class SeekPoint(NamedTuple):
    frame: int
    part: int
    place: Place | None  # None is the start of the part


class Index(NamedTuple):
    rate: int
    layout: Any  # of the channels
    frames: int
    points: list[SeekPoint]


class FfmpegReader:
    def __init__(self, path: StrPath, file: io.FileIO, parts: list[range]) -> None:
        self._path, self._file, self._parts = path, file, parts
        self._output: tuple[int, Any] | None = None  # the rate and layout that the file begins with
        self._kept: list[Any] = []  # all of the decoded frames, or none
        is_small = parts[-1].stop < _REMEMBERED_SIZE
        index = self._count() if is_small else remembered(file, "index", self._count)
        self._output, self._points = (index.rate, index.layout), index.points
        self.rate, self.channels, self.frames = index.rate, index.layout.nb_channels, index.frames
        self._blocks = self._samples_from(0)
        self._position, self._held = 0, np.zeros((0, self.channels), np.float32)

    def read(self, first: int, count: int) -> np.ndarray:
        if first != self._position:
            self._blocks.close()
            self._blocks, self._held = self._samples_from(first), self._held[:0]
        blocks, have = [self._held], len(self._held)
        while have < count:
            if (block := next(self._blocks, None)) is None:
                raise InputError(self._path, TRUNCATED)
            blocks.append(block)
            have += len(block)
        samples = np.concatenate(blocks)
        self._position, self._held = first + count, samples[count:]
        return samples[:count]

    def close(self) -> None:
        self._blocks.close()
        self._file.close()

    def _count(self) -> Index:
        points, total = [], 0
        for part in range(len(self._parts)):
            points.append(SeekPoint(total, part, None))
            for place, frame in self._decode(part):
                if place and total - points[-1].frame >= SEEK_STEP * frame.sample_rate:
                    points.append(SeekPoint(total, part, place))
                total += frame.samples
                self._kept.append(frame)
                if total * frame.layout.nb_channels > _MOST_KEPT:
                    self._kept.clear()
        if self._output is None:
            raise InputError(self._path, "the recording is empty; record it again")
        return Index(*self._output, total, points)

    def _samples_from(self, first: int) -> Generator[np.ndarray, None, None]:
        number = 0 if self._kept else bisect_right(self._points, first, key=lambda p: p.frame) - 1
        position = self._points[number].frame
        for frame in self._kept or self._frames_from(number):
            if position + frame.samples > first:
                yield _as_array(frame)[max(first - position, 0) :]
            position += frame.samples

    def _frames_from(self, point: int) -> Iterator[Any]:
        _, part, place = self._points[point]
        # A decoder needs some earlier packets to settle.
        lead_in = self._points[point - 1].place if place else None
        for each in range(part, len(self._parts)):
            for _, frame in self._decode(each, *((place, lead_in) if each == part else ())):
                yield frame

    def _decode(
        self, part: int, start: Place | None = None, lead_in: Place | None = None
    ) -> Iterator[tuple[Place | None, Any]]:
        """Frames at the file's first rate and layout, with the places where reading can begin."""
        import av

        decoded = decode_part(self._path, Part(self._file, self._parts[part]), start, lead_in)
        with closing(decoded):
            for (rate, layout, _), run in groupby(decoded, lambda each: _kind(each[1])):
                check_rate_range(rate, self._path)
                if not 1 <= layout.nb_channels <= MOST_CHANNELS:
                    raise InputError(self._path, TRUNCATED)
                self._output = self._output or (rate, layout)
                if rate == self._output[0] and layout.nb_channels == self._output[1].nb_channels:
                    yield from run
                    continue
                resampler = av.AudioResampler("flt", self._output[1], self._output[0])
                try:
                    for frame in chain((frame for _, frame in run), [None]):
                        yield from ((None, each) for each in resampler.resample(frame))
                except (av.FFmpegError, ValueError):
                    raise InputError(self._path, TRUNCATED) from None


def _kind(frame: Any) -> tuple[int, Any, str]:
    return frame.sample_rate, frame.layout, frame.format.name


def _as_array(frame: Any) -> np.ndarray:
    array = frame.to_ndarray()
    return to_float(array.T if frame.format.is_planar else array.reshape(frame.samples, -1))
