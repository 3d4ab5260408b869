"""Opening an audio file: 16-bit PCM WAV directly, for speed, and all else through libsndfile."""

import io
import os
import re
import struct
from typing import Protocol

import numpy as np

from asr.errors import InputError
from asr.formats.text import StrPath
from asr.frontend.sndfile import CONVERT, PLACEHOLDER, TRUNCATED, Sndfile

_HEAD_BYTES = 1024  # a SPHERE header, and most WAV headers
_MOST_CHUNKS = 1000
_CHUNK = struct.Struct("<4sI")
_WAV_FORMAT = struct.Struct("<HHIIHH")
_PCM16_STEP = np.float32(1 / 32768)


class Decoder(Protocol):
    rate: int
    channels: int
    frames: int

    def read(self, first: int, count: int) -> np.ndarray:
        """Finite float32 samples in [-1, 1], as (count,) or (count, channels)."""

    def close(self) -> None: ...


def open_decoder(path: StrPath) -> Decoder:
    """Raises InputError for what is wrong inside the file, and OSError if it cannot be read."""
    if "\0" in os.fspath(path):
        raise InputError(path, "no file can have this name")
    file = io.FileIO(path)
    try:
        if not file.seekable():
            raise InputError(path, "is a pipe; save the audio to a file, or use `asr listen -`")
        head = file.read(_HEAD_BYTES)
        size = file.seek(0, os.SEEK_END)
        if head[:4] == b"RIFF" and head[8:12] == b"WAVE":
            return _open_wav(path, file, head, size)
        _check_header(path, head, size)
        return Sndfile(path, file)
    except BaseException:
        file.close()
        raise


def _open_wav(path: StrPath, file: io.FileIO, head: bytes, size: int) -> Decoder:
    def bytes_at(offset: int, count: int) -> bytes:
        if offset + count <= len(head):
            return head[offset : offset + count]
        file.seek(offset)
        if len(found := file.read(count)) < count:
            raise InputError(path, TRUNCATED)
        return found

    offset, encoding, channels, rate, bits = 12, 0, 0, 0, 0
    for _ in range(_MOST_CHUNKS):
        name, length = _CHUNK.unpack(bytes_at(offset, _CHUNK.size))
        offset += _CHUNK.size
        if name == b"data":
            break
        if name == b"fmt ":
            encoding, channels, rate, _, _, bits = _WAV_FORMAT.unpack(bytes_at(offset, 16))
        offset += length + length % 2
    else:
        raise InputError(path, f"the WAV header is damaged; {CONVERT}")

    present = size - offset
    never_filled_in = length == 0 and int.from_bytes(head[4:8], "little") + 8 != size
    if never_filled_in or length >= PLACEHOLDER > present:
        length = present
    if length > present:
        raise InputError(path, f"{present} of {length} bytes of audio are here: {TRUNCATED}")
    if encoding == 1 and bits == 16 and channels:
        return _Pcm16(path, file, offset, rate, channels, length // (2 * channels))
    if never_filled_in and present:
        raise InputError(path, f"the WAV header gives no length; {CONVERT}")
    return Sndfile(path, file)


def _check_header(path: StrPath, head: bytes, size: int) -> None:
    if not head:
        raise InputError(path, "the file is empty; copy or record it again")
    if os.fspath(path).lower().endswith((".raw", ".pcm")):
        example = "sox -t raw -r 16000 -e signed -b 16 -c 1 INPUT output.wav"
        raise InputError(path, f"raw audio does not say its sample rate; convert it: `{example}`")
    if head[4:8] == b"ftyp":
        raise InputError(path, f"m4a and MP4 audio cannot be read; {CONVERT}")
    is_sphere = head.startswith(b"NIST_1A")
    if head.startswith(b"ajkg") or (is_sphere and b"shorten" in head):
        raise InputError(path, f"audio compressed with shorten cannot be read; {CONVERT}")
    if is_sphere:
        field = dict(re.findall(rb"(\w+) -\w+ (\d+)", head))
        frame = int(field.get(b"sample_n_bytes", 1)) * int(field.get(b"channel_count", 1))
        if size < _HEAD_BYTES + frame * int(field.get(b"sample_count", 0)):
            raise InputError(path, TRUNCATED)


class _Pcm16:
    def __init__(
        self, path: StrPath, file: io.FileIO, offset: int, rate: int, channels: int, frames: int
    ) -> None:
        self._path, self._file, self._offset = path, file, offset
        self.rate, self.channels, self.frames = rate, channels, frames

    def read(self, first: int, count: int) -> np.ndarray:
        self._file.seek(self._offset + 2 * self.channels * first)
        whole = np.empty(count if self.channels == 1 else (count, self.channels), "<i2")
        if self._file.readinto(whole) < whole.nbytes:  # type: ignore[arg-type]
            raise InputError(self._path, TRUNCATED)
        samples = whole.astype(np.float32)
        samples *= _PCM16_STEP
        return samples

    def close(self) -> None:
        self._file.close()
