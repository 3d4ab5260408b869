"""Telling audio files by name or signature. Apart from the readers, so that it needs no numpy."""

import os
import re

from asr.formats.text import StrPath

_READABLE = (
    ".wav .wave .flac .ogg .oga .opus .mp3 .sph .nist .aif .aiff .aifc .au .caf .w64 .rf64"
    " .m4a .mp4 .aac .wma .webm .amr .3gp .shn .m4b .mka .weba .awb .3ga"
)
# These count as audio so that each is reported with its remedy, and none is passed over.
RAW_SUFFIXES = (".raw", ".pcm")
AUDIO_SUFFIXES = (*_READABLE.split(), *RAW_SUFFIXES)

# Most MP3 files begin with this tag.
ID3_TAG = re.compile(rb"ID3[\x02-\x04]\0[\0\x10\x20\x40\x80\xc0][\0-\x7f]{4}")
# How each container begins. All are long enough not to turn up in samples by chance.
_SIGNATURES = [ID3_TAG] + [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rb"fLaC[\0\x80]\0\0\x22",
        rb"RIFF....WAVE",
        rb"OggS\0\x02",
        rb"NIST_1A\n",
        rb"FORM....AIF[FC]",
        rb"\0\0\0[\x10-\x40]ftyp",  # MP4, m4a and 3GP
        rb"\x1aE\xdf\xa3.{1,8}B\x86",  # Matroska and WebM
        rb"#!AMR(?:-WB)?\n",
        rb"\.snd\0\0\0",
        rb"caff\0\x01\0\0",
        rb"riff\.\x91\xcf\x11",  # Wave64
        rb"0&\xb2u\x8ef\xcf\x11",  # WMA
    )
]


def is_audio(path: StrPath) -> bool:
    """Whether the name is that of a recording, in any letter case."""
    return os.fspath(path).lower().endswith(AUDIO_SUFFIXES)


def signature_of(head: bytes) -> re.Pattern[bytes] | None:
    """The pattern that begins these bytes, and every other file of their format."""
    return next((signature for signature in _SIGNATURES if signature.match(head)), None)
