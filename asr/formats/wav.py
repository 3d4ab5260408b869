"""The header of a WAV file or stream. No library reads one from bytes that are still arriving."""

import re
import struct
from typing import NamedTuple

from asr.errors import InputError
from asr.formats.text import StrPath

LONGEST_HEADER = 1 << 26  # bytes
# What may follow the samples and is not audio: an MP3-style tag, or a RIFF chunk's name and size.
METADATA = re.compile(rb"ID3|TAG|APETAGEX|[\w ]{4}..[\0-\x0f]\0", re.DOTALL)

_MOST_CHUNKS = 1000
_CHUNK, _FORMAT = struct.Struct("<4sI"), struct.Struct("<HHIIHH")
_EXTENSIBLE = 0xFFFE
_ENCODINGS = {  # by format tag and bytes a sample
    (1, 1): "u8",
    (1, 2): "s16le",
    (1, 3): "s24le",
    (1, 4): "s32le",
    (3, 4): "f32le",
    (3, 8): "f64le",
    (6, 1): "alaw",
    (7, 1): "mulaw",
}


class WavHeader(NamedTuple):
    """Places and lengths are in bytes from the start of the header."""

    encoding: str | None  # None if the samples are compressed
    rate: int
    channels: int
    start: int  # of the samples
    length: int  # of the samples; a program that writes to a pipe cannot know it
    end: int  # of the whole file, by the header's account


def is_wav(head: bytes) -> bool:
    return head[:4] in (b"RIFF", b"RF64", b"BW64") and head[8:12] == b"WAVE"


def is_placeholder(length: float) -> bool:
    """Programs that write to a pipe give about 2 or 4 GB as the length."""
    return min(abs(length - 2**31), abs(length - 2**32)) < 2**25


def parse_header(data: bytes, source: StrPath) -> WavHeader | None:
    """None if `data` ends before the samples begin."""
    at, end = 12, int.from_bytes(data[4:8], "little") + 8
    encoding, rate, channels, long_length = None, 0, 0, None
    for _ in range(_MOST_CHUNKS):
        try:
            name, length = _CHUNK.unpack_from(data, at)
            at += _CHUNK.size
            if name == b"fmt ":
                tag, channels, rate, _, frame_bytes, bits = _FORMAT.unpack_from(data, at)
                if tag == _EXTENSIBLE:
                    [tag] = struct.unpack_from("<H", data, at + 24)
                width = (bits + 7) // 8
                # ALSA pads 24-bit samples to four bytes.
                is_packed = width != 3 or frame_bytes == width * channels
                encoding = _ENCODINGS.get((tag, width)) if is_packed else None
            elif name == b"ds64":  # RF64's sizes, which can pass 4 GB
                riff_length, long_length = struct.unpack_from("<QQ", data, at)
                end = riff_length + 8
        except struct.error:
            return None
        if name == b"data":
            if not channels:
                break
            length = length if long_length is None else long_length
            return WavHeader(encoding, rate, channels, at, length, end)
        at += length + length % 2
        if at > LONGEST_HEADER:
            break
    raise InputError(source, "the WAV header is damaged; copy or export the audio again")
