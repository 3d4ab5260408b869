"""Telling audio files by name. Apart from the readers, so that listing a corpus needs no numpy."""

import os

from asr.formats.text import StrPath

_READABLE = ".wav .wave .flac .ogg .oga .opus .mp3 .sph .nist .aif .aiff .aifc .au .caf .w64 .rf64"
# These count as audio so that each is reported with its remedy, and none is passed over.
_TO_CONVERT = ".m4a .mp4 .aac .wma .webm .amr .3gp .shn .raw .pcm"
AUDIO_SUFFIXES = tuple(f"{_READABLE} {_TO_CONVERT}".split())


def is_audio(path: StrPath) -> bool:
    """Whether the name is that of a recording, in any letter case."""
    return os.fspath(path).lower().endswith(AUDIO_SUFFIXES)
