"""HTK feature files: a 12-byte big-endian header, then the frames, plain or compressed."""

import os
import struct
from pathlib import Path

import numpy as np

from asr.errors import InputError
from asr.formats.text import StrPath

_HEADER = struct.Struct(">iihH")  # frames, frame period in 100 ns, bytes a frame, kind
_BASE_KIND, _COMPRESSED, _CHECKSUM = 0o77, 0o2000, 0o10000
_LAST_KIND = 11  # PLP
_NOT_FEATURES = {0: "a waveform", 5: "integer reflection coefficients", 10: "codebook indices"}


def is_htk(path: StrPath) -> bool:
    """Whether the file has a likely HTK header; the format has no magic number."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return _has_header(file.read(_HEADER.size))
    except OSError:
        return False


def read_htk(path: StrPath) -> np.ndarray:
    """The features as float32, (T, D)."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(path, error.strerror or "cannot be read") from None
    if not _has_header(data):
        raise InputError(path, "is not an HTK feature file in HTK's usual big-endian byte order")
    frames, _, frame_bytes, kind = _HEADER.unpack_from(data)
    if content := _NOT_FEATURES.get(kind & _BASE_KIND):
        raise InputError(path, f"is an HTK file of {content}; convert it with HCopy")
    size = _HEADER.size + frames * frame_bytes + (2 if kind & _CHECKSUM else 0)
    if len(data) != size:
        raise InputError(path, f"has {len(data):,} bytes, but its HTK header promises {size:,}")
    body = data[_HEADER.size : _HEADER.size + frames * frame_bytes]
    compressed = kind & _COMPRESSED
    if frames <= (4 if compressed else 0) or frame_bytes % (2 if compressed else 4):
        raise InputError(path, "has no whole frames")
    if compressed:  # a scale and an offset for each coefficient take the room of four frames
        scale, offset = np.frombuffer(body, ">f4", frame_bytes).reshape(2, -1)
        with np.errstate(all="ignore"):
            features = (np.frombuffer(body, ">i2").reshape(frames, -1)[4:] + offset) / scale
    else:
        features = np.frombuffer(body, ">f4").reshape(frames, -1)
    if not np.isfinite(features).all():
        raise InputError(path, "a coefficient is NaN or infinite")
    return features.astype(np.float32)


def _has_header(data: bytes) -> bool:
    if len(data) < _HEADER.size:
        return False
    frames, period, frame_bytes, kind = _HEADER.unpack_from(data)
    sizes_fit = 0 <= frames < 1 << 28 and frame_bytes > 0 and frame_bytes % 2 == 0
    return sizes_fit and 0 < period <= 10_000_000 and kind & _BASE_KIND <= _LAST_KIND
