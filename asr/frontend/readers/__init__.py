"""Opening an audio file with the quickest reader that reads all of it."""

import io
import os

from asr.errors import InputError
from asr.formats.audio_names import RAW_SUFFIXES
from asr.formats.text import StrPath
from asr.formats.wav import is_wav
from asr.frontend.readers.reader import Reader
from asr.frontend.readers.wav import open_wav

_HEAD_BYTES = 1 << 16  # holds all of a short recording, which then takes only one read


def open_reader(path: StrPath) -> Reader:
    """Raises InputError for what is wrong inside the file, and OSError if it cannot be read."""
    if "\0" in os.fspath(path):
        raise InputError(path, "no file can have this name")
    file = io.FileIO(path)
    try:
        return _reader_for(path, file)
    except BaseException:
        file.close()
        raise


def _reader_for(path: StrPath, file: io.FileIO) -> Reader:
    if not file.seekable():
        raise InputError(path, "is a pipe; save the audio to a file, or use `asr listen -`")
    head = file.read(_HEAD_BYTES)
    if not head:
        raise InputError(path, "the file is empty; copy or record it again")
    if is_wav(head):
        if wav := open_wav(path, file, head):
            return wav
    elif os.fspath(path).lower().endswith(RAW_SUFFIXES):
        example = "sox -t raw -r 16000 -e signed -b 16 -c 1 INPUT output.wav"
        raise InputError(path, f"raw audio does not say its sample rate; convert it: `{example}`")
    from asr.frontend.readers.libraries import open_with_library

    return open_with_library(path, file, head)
