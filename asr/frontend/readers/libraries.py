"""Choosing the library for a file that is not plain WAV.

libsndfile reads FLAC and Ogg, and FFmpeg the rest. On other formats, and on files that were
joined end to end, libsndfile stops early without a word.
"""

import io

from asr.formats.text import StrPath
from asr.frontend.readers.ffmpeg import FfmpegReader
from asr.frontend.readers.packets import UnknownFormat
from asr.frontend.readers.parts import find_parts
from asr.frontend.readers.reader import Reader
from asr.frontend.readers.sndfile import open_sndfile


def open_with_library(path: StrPath, file: io.FileIO, head: bytes) -> Reader:
    parts = find_parts(file, head)
    is_plain = len(parts) == 1 and head.startswith((b"fLaC", b"OggS"))
    if is_plain and (reader := open_sndfile(path, file, head)):
        return reader
    try:
        return FfmpegReader(path, file, parts)
    except UnknownFormat:
        # Only libsndfile knows some old formats, and AIFF that was written to a pipe.
        if len(parts) == 1 and (reader := open_sndfile(path, file, head)):
            return reader
        raise
