import io
import random
import struct

import numpy as np
import pytest
import soundfile

from asr.errors import AsrError
from asr.frontend.pcm import PcmDecoder, PcmFormat

SUBTYPES = {
    "s16le": "PCM_16",
    "s16be": "PCM_16",
    "s24le": "PCM_24",
    "s32le": "PCM_32",
    "u8": "PCM_U8",
    "s8": "PCM_S8",
    "f32le": "FLOAT",
    "f64le": "DOUBLE",
    "mulaw": "ULAW",
    "alaw": "ALAW",
}
WAVE = np.sin(np.arange(3000) / 5) * np.linspace(0.2, 0.99, 3000)


def written(samples, rate=8000, **options):
    soundfile.write(file := io.BytesIO(), samples, rate, **{"format": "WAV"} | options)
    return file.getvalue()


def in_pieces(decoder, data, longest=40):
    chance, at, blocks = random.Random(0), 0, []
    while at < len(data):
        size = chance.randint(0, longest)
        blocks.append(decoder.feed(data[at : at + size]))
        at += size
    assert {block.dtype for block in blocks} == {np.dtype(np.float32)}
    return np.concatenate(blocks)


@pytest.mark.parametrize("channels", [1, 2, 3])
@pytest.mark.parametrize("encoding", SUBTYPES)
def test_raw_bytes_cut_anywhere_agree_with_libsndfile(encoding, channels):
    endian = "BIG" if encoding.endswith("be") else "LITTLE"
    options = {"format": "RAW", "subtype": SUBTYPES[encoding], "endian": endian}
    data = written(np.outer(WAVE, np.ones(channels)), **options)
    expected, _ = soundfile.read(io.BytesIO(data), samplerate=8000, channels=channels, **options)
    found = in_pieces(PcmDecoder(PcmFormat(8000, encoding, channels)), data)
    np.testing.assert_allclose(found, expected.reshape(len(WAVE), -1)[:, 0], atol=1e-6)


@pytest.mark.parametrize("law", ["mulaw", "alaw"])
def test_every_telephone_byte(law):
    data, options = bytes(range(256)), {"format": "RAW", "subtype": SUBTYPES[law]}
    expected, _ = soundfile.read(io.BytesIO(data), samplerate=8000, channels=1, **options)
    assert np.array_equal(PcmDecoder(PcmFormat(8000, law)).feed(data), expected)


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "PCM_U8", "FLOAT", "ULAW"])
def test_a_wav_header_says_the_format(container, subtype):
    data = written(np.c_[WAVE, WAVE], 44100, format=container, subtype=subtype)
    decoder = PcmDecoder(PcmFormat())
    np.testing.assert_allclose(in_pieces(decoder, data), WAVE, atol=0.02)
    assert (decoder.format.rate, decoder.format.channels) == (44100, 2)


@pytest.mark.parametrize("stated", [0, 200, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wrong_length_does_not_end_the_stream(stated):
    data = written(WAVE)
    sizes = struct.pack("<I", min(stated + 36, 2**32 - 1)), struct.pack("<I", stated)
    data = data[:4] + sizes[0] + data[8:40] + sizes[1] + data[44:]
    np.testing.assert_allclose(in_pieces(PcmDecoder(PcmFormat()), data), WAVE, atol=1e-4)


def test_metadata_is_skipped_and_a_second_wav_is_read():
    first = written(WAVE) + b"LIST" + struct.pack("<I", 100) + b"x" * 100
    first = first[:4] + struct.pack("<I", len(first) - 8) + first[8:]
    found = in_pieces(PcmDecoder(PcmFormat()), first + written(-WAVE, subtype="PCM_24"))
    np.testing.assert_allclose(found, np.r_[WAVE, -WAVE], atol=1e-4)


@pytest.mark.parametrize("gains", [(1, 0), (0, 1), (1, -1)])
def test_dead_and_inverted_channels_cost_nothing_in_tiny_chunks(gains):
    data = written(np.outer(WAVE, gains), format="RAW", subtype="PCM_16")
    found = in_pieces(PcmDecoder(PcmFormat(channels=2)), data, longest=4)
    np.testing.assert_allclose(found, WAVE, atol=1e-4)


@pytest.mark.parametrize(
    ("form", "data", "message"),
    [
        (PcmFormat(), written(WAVE, format="FLAC"), "neither raw PCM.*ffmpeg"),
        (PcmFormat(), written(WAVE, subtype="GSM610"), "neither raw PCM"),
        (PcmFormat(), written(WAVE) + written(WAVE, 16000), "rate changes"),
        (PcmFormat(), b"RIFF\0\0\0\0WAVEdata\0\0\0\0", "header is damaged"),
        (PcmFormat(encoding="f32le"), b"\xff" * 40, "NaN.*really f32le"),
        (PcmFormat(encoding="mp3"), b"", "one of s16le"),
        (PcmFormat(channels=0), b"", "channels"),
        (PcmFormat(rate=0), b"", "sample rate"),
    ],
    ids=range(8),
)
def test_what_cannot_be_used_is_named(form, data, message):
    with pytest.raises(AsrError, match=message):
        PcmDecoder(form).feed(data)
