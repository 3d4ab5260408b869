"""FLAC and Ogg through libsndfile, which opens a file and seeks in it far quicker than FFmpeg."""

import io
import os
from functools import cache
from typing import Any

import numpy as np

from asr.errors import InputError
from asr.formats.text import StrPath
from asr.frontend.readers.reader import TRUNCATED

_UNKNOWN_FRAMES = 2**63 - 1
_LONGEST_OGG_PAGE = 65307


class SndfileReader:
    def __init__(self, path: StrPath, file: io.FileIO, sound: Any, kind: str) -> None:
        self._kind = kind
        self._path, self._file, self._sound, self._position = path, file, sound, 0
        self.rate, self.channels, self.frames = sound.samplerate, sound.channels, sound.frames

    def read(self, first: int, count: int) -> np.ndarray:
        try:
            if first != self._position:
                self._sound.seek(first)
            samples = np.empty((count, self.channels), self._kind)
            found = self._sound.buffer_read_into(samples, self._kind)
        except RuntimeError:
            raise InputError(self._path, TRUNCATED) from None
        if found < count:
            raise InputError(self._path, TRUNCATED)
        self._position = first + count
        return samples

    def close(self) -> None:
        self._sound.close()
        self._file.close()


def open_sndfile(path: StrPath, file: io.FileIO, head: bytes) -> SndfileReader | None:
    """None if libsndfile lacks the codec, or the file was piped and does not say its length."""
    if head.startswith(b"OggS") and _ends_inside_ogg_page(file):
        raise InputError(path, TRUNCATED)
    file.seek(0)
    try:
        # libsndfile closes the descriptor when it fails, even if told not to: give it a copy.
        sound = _sequential_file()(os.dup(file.fileno()))
    except RuntimeError:
        return None
    if sound.frames == _UNKNOWN_FRAMES:
        sound.close()
        return None
    return SndfileReader(path, file, sound, "int32" if head.startswith(b"fLaC") else "float32")


@cache
def _sequential_file() -> Any:
    import soundfile

    class SequentialFile(soundfile.SoundFile):
        def seekable(self) -> bool:
            """Else soundfile seeks after each read, which is slow in compressed audio."""
            return False

    return SequentialFile


def _ends_inside_ogg_page(file: io.FileIO) -> bool:
    """Ogg states no length, so both libraries take a file that was cut short for whole."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_OGG_PAGE))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
