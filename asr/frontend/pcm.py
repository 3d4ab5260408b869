"""From raw bytes to samples, also when the bytes arrive in chunks that are cut anywhere."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from asr.errors import InputError
from asr.formats.audio_names import signature_of
from asr.formats.wav import METADATA, is_placeholder, is_wav, parse_header
from asr.frontend.samples import RunningMix, check_rate_range, mono_samples, to_float

# FFmpeg's names, and numpy's for how one sample is stored.
ENCODINGS: dict[str, np.dtype] = {
    "s16le": np.dtype("<i2"),
    "s16be": np.dtype(">i2"),
    "s24le": np.dtype("V3"),
    "s32le": np.dtype("<i4"),
    "u8": np.dtype("u1"),
    "s8": np.dtype("i1"),
    "f32le": np.dtype("<f4"),
    "f64le": np.dtype("<f8"),
    "mulaw": np.dtype("u1"),
    "alaw": np.dtype("u1"),
}
MOST_CHANNELS = 256
_LOOK_AHEAD = 16  # bytes; enough to tell a header from samples


class PcmFormat(NamedTuple):
    rate: int = 16_000
    encoding: str = "s16le"
    channels: int = 1

    @property
    def frame_bytes(self) -> int:
        return ENCODINGS[self.encoding].itemsize * self.channels


def decode_pcm(data: bytes | memoryview, encoding: str, channels: int) -> np.ndarray:
    """Whole frames as (T, channels): floats, or integers that use their type's range."""
    if encoding == "s24le":
        padded = np.zeros((len(data) // 3, 4), np.uint8)
        padded[:, 1:] = np.frombuffer(data, np.uint8).reshape(-1, 3)
        samples = padded.view("<i4")
    else:
        samples = np.frombuffer(data, ENCODINGS[encoding])
    if encoding in ("mulaw", "alaw"):
        samples = _g711_levels(encoding)[samples]
    return samples.reshape(-1, channels)


@cache
def _g711_levels(law: str) -> np.ndarray:
    """The 16-bit level of each byte. A byte is a sign, a 3-bit exponent and a 4-bit mantissa."""
    code = np.arange(256) ^ (0xFF if law == "mulaw" else 0xD5)
    exponent, mantissa = code >> 4 & 7, code & 15
    if law == "mulaw":
        level = ((8 * mantissa + 132) << exponent) - 132
    else:
        level = np.where(exponent, (8 * mantissa + 132) << exponent, 16 * mantissa + 8)
    return np.where(code & 0x80, -level, level).astype(np.int16)


class MonoChunks:
    """A stream's chunks as samples. Bytes are 16-bit little-endian mono PCM, cut anywhere."""

    def __init__(self) -> None:
        self._odd_byte = b""

    def __call__(self, chunk: bytes | ArrayLike) -> np.ndarray:
        if isinstance(chunk, bytes | bytearray | memoryview):
            data = self._odd_byte + bytes(chunk)
            chunk = np.frombuffer(data, "<i2", len(data) // 2)
            self._odd_byte = data[2 * len(chunk) :]
        return mono_samples(chunk, "the stream")


class PcmDecoder:
    """Chunks of bytes to mono float32 samples.

    A WAV header replaces `format`, so read the rate from there once there are samples.
    """

    def __init__(self, form: PcmFormat, source: str = "the stream") -> None:
        self._source, self._buffer, self._has_begun = source, b"", False
        self._use(form)
        # What a WAV header has announced: bytes of samples, and then of metadata.
        self._samples_left: float = 0
        self._metadata_left: float = 0

    def feed(self, chunk: bytes) -> np.ndarray:
        self._buffer += chunk
        blocks = [np.zeros(0, np.float32)]
        while True:
            if self._samples_left >= self.format.frame_bytes:
                blocks.append(self._take_samples())
                if self._samples_left >= self.format.frame_bytes:
                    break
            elif self._samples_left or self._metadata_left:
                self._metadata_left += self._samples_left
                skipped = int(min(self._metadata_left, len(self._buffer)))
                self._buffer, self._samples_left = self._buffer[skipped:], 0
                self._metadata_left -= skipped
                if self._metadata_left:
                    break
            elif len(self._buffer) < _LOOK_AHEAD or not self._begin():
                break
        return np.concatenate(blocks)

    def _begin(self) -> bool:
        """Find out what comes next. False if that takes more bytes."""
        if is_wav(self._buffer):
            if (header := parse_header(self._buffer, self._source)) is None:
                return False
            if header.encoding is None:
                raise self._not_pcm()
            if self._has_begun and header.rate != self.format.rate:
                raise InputError(self._source, f"the rate changes to {header.rate} Hz midway")
            self._use(PcmFormat(header.rate, header.encoding, header.channels))
            self._buffer = self._buffer[header.start :]
            self._samples_left = math.inf if is_placeholder(header.length) else header.length
            after = header.end - header.start - header.length
            self._metadata_left = max(after, 0) if header.length else 0
        elif self._has_begun and METADATA.match(self._buffer):
            self._metadata_left = math.inf
        elif signature_of(self._buffer):
            raise self._not_pcm()
        else:  # no header, or one that was written before the length was known
            self._samples_left = math.inf
        self._has_begun = True
        return True

    def _use(self, form: PcmFormat) -> None:
        if form.encoding not in ENCODINGS:
            raise InputError(self._source, f"the encoding must be one of {', '.join(ENCODINGS)}")
        if not 1 <= form.channels <= MOST_CHANNELS:
            raise InputError(self._source, f"there must be 1 to {MOST_CHANNELS} channels")
        check_rate_range(form.rate, self._source)
        self.format, self._mix = form, RunningMix(form.channels, form.rate)

    def _take_samples(self) -> np.ndarray:
        count = int(min(len(self._buffer), self._samples_left))
        count -= count % self.format.frame_bytes
        data, self._buffer = self._buffer[:count], self._buffer[count:]
        self._samples_left -= count
        samples = to_float(decode_pcm(data, self.format.encoding, self.format.channels))
        if not np.isfinite(samples).all():
            cause = f"some samples are NaN or infinite; is it really {self.format.encoding}?"
            raise InputError(self._source, cause)
        return self._mix(samples.clip(-1, 1))

    def _not_pcm(self) -> InputError:
        cause = "is an audio file, and neither raw PCM nor uncompressed WAV"
        return InputError(self._source, f"{cause}; convert it: `ffmpeg -i INPUT -f wav -`")
