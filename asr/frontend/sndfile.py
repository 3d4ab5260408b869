"""Decoding through libsndfile, which by itself reads a file that was cut short without a word."""

import io
import os
import re
from functools import cache
from typing import Any

import numpy as np

from asr.errors import InputError
from asr.formats.text import StrPath

TRUNCATED = "the file is truncated or damaged; copy, download or record it again"
CONVERT = "convert it with `ffmpeg -i INPUT output.wav`"
PLACEHOLDER = 0x7F000000  # programs that write to a pipe give about 2 or 4 GB as the length

_UNKNOWN_FRAMES = 2**63 - 1
_LONGEST_OGG_PAGE = 65307
_LOGGED_LENGTH = re.compile(r"(?:data|Data Size|SSND|riff|Riff size) *: (\d+) \(should be (\d+)\)")


class Sndfile:
    def __init__(self, path: StrPath, file: io.FileIO) -> None:
        self._path, self._file, self._peak = path, file, 1.0
        is_estimated = _is_mp3_without_length(file)
        self._open()
        self.rate, self.channels = self._sound.samplerate, self._sound.channels
        self.frames: int = self._sound.frames
        lengths = _LOGGED_LENGTH.findall(self._sound.extra_info)
        if any(int(present) + 1 < int(given) < PLACEHOLDER for given, present in lengths):
            raise InputError(path, TRUNCATED)
        if self._sound.format == "OGG" and _ends_inside_ogg_page(file):
            raise InputError(path, TRUNCATED)
        if is_estimated or self.frames == _UNKNOWN_FRAMES:
            self._count_frames()

    def read(self, first: int, count: int) -> np.ndarray:
        samples = self._decode(first, count)
        if len(samples) < count:
            raise InputError(self._path, TRUNCATED)
        peak = float(np.abs(samples).max(initial=0))
        if not np.isfinite(peak):
            raise InputError(self._path, "has NaN or infinite samples; export it again")
        # Float files may go past full scale, and turning them down loses less than clipping.
        self._peak = max(self._peak, peak)
        return samples / self._peak if self._peak > 1 else samples

    def close(self) -> None:
        self._sound.close()
        self._file.close()

    def _open(self) -> None:
        self._position = self._file.seek(0)
        try:
            # libsndfile closes the descriptor when it fails, even if told not to: give it a copy.
            self._sound = _sequential_file()(os.dup(self._file.fileno()))
        except RuntimeError:
            cause = "is damaged, or is not WAV, FLAC, Ogg, MP3 or SPHERE audio"
            raise InputError(self._path, f"{cause}; copy it again, or {CONVERT}") from None

    def _decode(self, first: int, count: int) -> np.ndarray:
        try:
            if first != self._position:
                self._sound.seek(first)
            samples = self._sound.read(count, "float32")
        except RuntimeError:
            raise InputError(self._path, TRUNCATED) from None
        self._position = first + len(samples)
        return samples

    def _count_frames(self) -> None:
        """Decode everything once, since a file that was written to a pipe has no true length."""
        while len(self._decode(self._position, min(2**16, self.frames - self._position))):
            pass
        self.frames = self._position
        # libsndfile stops at its estimate of an MP3's length, even if over 0.1 s is left.
        used = self._file.tell()
        left = os.fstat(self._file.fileno()).st_size - used
        if _starts_mp3_frame(self._file.read(2)) and left * self.frames > 0.1 * self.rate * used:
            raise InputError(self._path, f"this MP3 file does not say its length; {CONVERT}")
        self._sound.close()
        self._open()


@cache
def _sequential_file() -> Any:
    import soundfile

    class SequentialFile(soundfile.SoundFile):
        def seekable(self) -> bool:
            """Else soundfile seeks after each read, which garbles MP3 and stops streamed FLAC."""
            return False

    return SequentialFile


def _is_mp3_without_length(file: io.FileIO) -> bool:
    file.seek(0)
    head = file.read(64)
    if head.startswith(b"ID3"):
        tag_size = sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:10])))
        file.seek(10 + tag_size)
        head = file.read(64)
    return _starts_mp3_frame(head) and b"Xing" not in head and b"Info" not in head


def _starts_mp3_frame(data: bytes) -> bool:
    return data >= b"\xff\xe0"


def _ends_inside_ogg_page(file: io.FileIO) -> bool:
    position = file.tell()
    file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_OGG_PAGE))
    tail = file.read()
    file.seek(position)
    page = tail[tail.rfind(b"OggS\0") :]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
