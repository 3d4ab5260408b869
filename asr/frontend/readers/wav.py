"""Uncompressed WAV, read directly. Most corpora are this, and a library takes far longer."""

import io
import os

import numpy as np

from asr.errors import InputError
from asr.formats.text import StrPath
from asr.formats.wav import METADATA, WavHeader, is_placeholder, is_wav, parse_header
from asr.frontend.pcm import ENCODINGS, decode_pcm
from asr.frontend.readers.reader import TRUNCATED


class WavReader:
    def __init__(
        self, path: StrPath, file: io.FileIO, head: bytes, header: WavHeader, length: int
    ) -> None:
        self._path, self._file, self._head, self._start = path, file, head, header.start
        self._encoding = str(header.encoding)
        self.rate, self.channels = header.rate, header.channels
        self._frame_bytes = ENCODINGS[self._encoding].itemsize * self.channels
        self.frames = length // self._frame_bytes

    def read(self, first: int, count: int) -> np.ndarray:
        start, size = self._start + first * self._frame_bytes, count * self._frame_bytes
        if start + size <= len(self._head):
            data: bytes | memoryview = memoryview(self._head)[start : start + size]
        else:
            data = self._read_bytes(start, size)
        return decode_pcm(data, self._encoding, self.channels)

    def _read_bytes(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        data = b""
        while len(data) < size:  # one call reads under 2 GB
            if not (more := self._file.read(size - len(data))):
                raise InputError(self._path, TRUNCATED)
            data += more
        return data

    def close(self) -> None:
        self._file.close()


def open_wav(path: StrPath, file: io.FileIO, head: bytes) -> WavReader | None:
    """None if the samples are compressed, or another WAV file follows this one."""
    while (header := parse_header(head, path)) is None:
        if not (more := file.read(8 * len(head))):
            raise InputError(path, TRUNCATED)
        head += more
    size = file.seek(0, os.SEEK_END)
    end, following = max(header.end, header.start + header.length), b""
    if end < size:
        file.seek(end)
        following = file.read(12)
    length = header.length if is_wav(following) else _true_length(header, size, following)
    if length > (present := size - header.start):
        raise InputError(path, f"{present} of {length} bytes of audio are here: {TRUNCATED}")
    if header.encoding is None or is_wav(following):
        return None
    return WavReader(path, file, head, header, length)


def _true_length(header: WavHeader, size: int, following: bytes) -> int:
    """A header is wrong if its writer could not go back to it, or if the length passed 4 GB."""
    present = size - header.start
    if header.end == size and header.length <= present:
        return header.length
    is_unknown = header.length == 0 or is_placeholder(header.length)
    ends_with_samples = header.end <= header.start + header.length + 1
    goes_on = ends_with_samples and len(following) == 12 and not METADATA.match(following)
    return present if is_unknown or goes_on or present - header.length >= 2**32 else header.length
