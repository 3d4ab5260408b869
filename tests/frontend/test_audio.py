import os
import random
import shutil
import struct
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile

from asr.errors import InputError
from asr.frontend.audio import TooLong, audio_blocks, audio_info, is_audio, read_audio, to_mono

FORMATS = [
    *(("WAV", kind) for kind in ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "ULAW", "ALAW"]),
    ("WAVEX", "PCM_16"),
    ("RF64", "PCM_16"),
    ("AIFF", "PCM_16"),
    ("FLAC", "PCM_24"),
    ("OGG", "VORBIS"),
    ("MP3", "MPEG_LAYER_III"),
    ("NIST", "PCM_16"),
]
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")


def chirp(rate=16000, seconds=1.0):
    time = np.arange(round(rate * seconds)) / rate
    return 0.5 * np.sin(np.pi * time / seconds) * np.sin(2 * np.pi * (200 + 100 * time) * time)


def save(path, samples=None, rate=16000, **options):
    soundfile.write(path, chirp(rate) if samples is None else samples, rate, **options)
    return path


@pytest.mark.parametrize(("container", "encoding"), FORMATS)
def test_every_format_gives_the_same_sound(tmp_path, container, encoding):
    path = save(tmp_path / "un café.WAV", format=container, subtype=encoding)
    samples, rate = read_audio(path)
    assert (samples.dtype, rate) == (np.float32, 16000)
    np.testing.assert_allclose(samples, chirp(), atol=0.04)
    np.testing.assert_allclose(np.hstack(list(audio_blocks(path, rate, 0.13))), samples, atol=1e-6)
    assert audio_info(path) == (16000, 1.0, 1)


@pytest.mark.parametrize(("container", "encoding"), FORMATS)
def test_every_format_is_refused_when_truncated(tmp_path, container, encoding):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 48000)
    path = save(tmp_path / "a.wav", noise, format=container, subtype=encoding)
    os.truncate(path, path.stat().st_size * 3 // 4)
    with pytest.raises(InputError, match=r"truncated.*again"):
        read_audio(path)


@pytest.mark.parametrize("rate", [8000, 11025, 44100, 96000])
def test_resampling_keeps_the_sound_and_reports_the_files_rate(tmp_path, rate):
    path = save(tmp_path / "a.wav", rate=rate)
    samples, own_rate = read_audio(path, 16000)
    assert own_rate == rate
    np.testing.assert_allclose(samples, chirp(), atol=1e-3)
    np.testing.assert_allclose(np.hstack(list(audio_blocks(path, 16000, 0.1))), samples, atol=1e-5)


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1), (0, 1, -1, 0), (0.001, 1)])
def test_dead_and_inverted_channels_cost_nothing(tmp_path, gains):
    path = save(tmp_path / "a.wav", np.outer(chirp(), gains))
    np.testing.assert_allclose(read_audio(path)[0], chirp(), atol=1e-4)
    np.testing.assert_allclose(np.hstack(list(audio_blocks(path, 16000, 0.1))), chirp(), atol=1e-4)


@pytest.mark.parametrize("suffix", [".wav", ".flac"])
def test_one_channel_of_several(tmp_path, suffix):
    talkers = np.c_[chirp(), chirp()[::-1], np.zeros(16000)]
    path = save(tmp_path / f"a{suffix}", talkers)
    for channel, talker in enumerate(talkers.T):
        np.testing.assert_allclose(read_audio(path, channel=channel)[0], talker, atol=1e-4)
        blocks = audio_blocks(path, 16000, 0.1, 0.5, channel=channel)
        np.testing.assert_allclose(np.hstack(list(blocks)), talker[8000:], atol=1e-4)
    for channel in (-1, 3):
        with pytest.raises(InputError, match=f"3 channel.*no channel {channel}"):
            read_audio(path, channel=channel)


def test_two_talkers_are_both_kept():
    both = np.random.default_rng(0).normal(0, 0.1, (8000, 2))
    np.testing.assert_allclose(to_mono(both), both.mean(axis=1), atol=1e-6)


def test_a_channel_stuck_at_an_offset_is_dead():
    np.testing.assert_allclose(to_mono(np.c_[np.full(16000, 0.9), chirp()]), chirp(), atol=1e-6)


@pytest.mark.parametrize("suffix", [".wav", ".flac"])
def test_random_segments_match_libsndfile(tmp_path, suffix):
    rng = np.random.default_rng(1)
    path = save(tmp_path / f"a{suffix}", rng.uniform(-1, 1, 8000), 8000)
    whole = soundfile.read(path, dtype="float32")[0]
    for _ in range(50):
        first, stop = sorted(rng.choice(8001, 2, replace=False))
        times = first / 8000, stop / 8000
        assert np.array_equal(read_audio(path, None, *times)[0], whole[first:stop])
        blocks = list(audio_blocks(path, 8000, 0.07, *times))
        assert np.array_equal(np.hstack(blocks), whole[first:stop])


@pytest.mark.parametrize("times", [(2, None), (0.5, 0.5), (-1, 1), (0, 9), (0, np.nan)])
def test_a_segment_outside_the_recording_is_refused(tmp_path, times):
    with pytest.raises(InputError, match="has no audio from"):
        read_audio(save(tmp_path / "a.wav"), None, *times)


def test_the_limit_applies_to_the_part_that_is_read(tmp_path):
    path = save(tmp_path / "a.wav")
    with pytest.raises(TooLong, match=r"limit is 0\.5 s"):
        read_audio(path, max_seconds=0.5)
    assert len(read_audio(path, start=0.5, end=1.2, max_seconds=0.5)[0]) == 8000


def test_blocks_need_little_memory(tmp_path):
    path = save(tmp_path / "a.wav", np.zeros(16000 * 300, np.int16))
    next(audio_blocks(path, 8000, 1))  # imports
    tracemalloc.start()
    count = sum(map(len, audio_blocks(path, 8000, 1)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 8000 * 300
    assert peak < 1_000_000


@pytest.mark.parametrize(
    ("encoding", "length"),
    [("PCM_16", 0), ("PCM_16", 0x7FFFF000), ("PCM_16", 0xFFFFFFFF), ("PCM_24", 0x7FFFEFFF)],
)
def test_a_placeholder_length_is_not_truncation(tmp_path, encoding, length):
    path = save(tmp_path / "a.wav", subtype=encoding)
    whole = path.read_bytes()
    riff = struct.pack("<I", min(length + 36, 0xFFFFFFFF))
    path.write_bytes(whole[:4] + riff + whole[8:40] + struct.pack("<I", length) + whole[44:])
    np.testing.assert_allclose(read_audio(path)[0], chirp(), atol=1e-4)


def test_other_chunks_are_not_samples(tmp_path):
    path = save(tmp_path / "a.wav")
    whole, chunk = path.read_bytes(), b"LIST" + struct.pack("<I", 2001) + b"x" * 2002
    path.write_bytes(whole[:36] + chunk + whole[36:] + chunk)
    np.testing.assert_allclose(read_audio(path)[0], chirp(), atol=1e-4)


@needs_ffmpeg
@pytest.mark.parametrize("container", ["flac", "mp3", "wav", "aiff", "au", "w64", "ogg", "webm"])
def test_compressed_audio_written_to_a_pipe_is_read_whole(tmp_path, container):
    command = ["ffmpeg", "-v", "error", "-i", save(tmp_path / "a.wav"), "-f", container, "-"]
    (tmp_path / "piped").write_bytes(subprocess.check_output(command))
    assert 16000 <= len(read_audio(tmp_path / "piped", 16000)[0]) < 18000


@needs_ffmpeg
def test_an_mp3_is_not_cut_at_a_wrong_estimate_of_its_length(tmp_path):
    loud_then_silent = np.r_[np.random.default_rng(0).uniform(-0.5, 0.5, 8000), np.zeros(48000)]
    source = save(tmp_path / "a.wav", loud_then_silent)
    command = ["ffmpeg", "-v", "error", "-i", source, "-q:a", "2", "-f", "mp3", "-"]
    (tmp_path / "a.mp3").write_bytes(subprocess.check_output(command))
    assert 56000 <= len(read_audio(tmp_path / "a.mp3")[0]) < 58000


def test_floats_past_full_scale_are_turned_down(tmp_path):
    samples, _ = read_audio(save(tmp_path / "a.wav", 30000 * chirp(), subtype="FLOAT"))
    np.testing.assert_allclose(samples, chirp() / np.abs(chirp()).max(), atol=1e-6)


@pytest.mark.parametrize(
    ("samples", "message"), [([0, np.nan], "NaN.*export"), ([np.inf], "NaN"), ([], "empty.*record")]
)
def test_unusable_samples_are_named(tmp_path, samples, message):
    with pytest.raises(InputError, match=message):
        read_audio(save(tmp_path / "a.wav", np.array(samples), subtype="FLOAT"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.wav", b"", "empty.*again"),
        ("a.wav", b"\0\0\0\x20ftypM4A ", "damaged.*again"),
        ("a.wav", b"ffconcat version 1.0\nfile b.wav\n", "is not WAV"),
        ("a.raw", b"\0" * 100, "raw audio.*sox"),
        ("a.wav", b"<html>Not found</html>", "is not WAV"),
        ("a.wav", b"RIFF\0\0\0\0WAVEfmt ", "truncated"),
    ],
)
def test_unusable_files_are_named_with_the_remedy(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message) as caught:
        read_audio(tmp_path / name)
    assert caught.value.path == str(tmp_path / name)


@pytest.mark.parametrize("name", ["missing.wav", ".", "a\0.wav"])
def test_what_cannot_be_opened_is_an_input_error(tmp_path, name):
    for read in (read_audio, audio_info, lambda path: list(audio_blocks(path, 8000, 1))):
        with pytest.raises(InputError):
            read(tmp_path / name)


@pytest.mark.parametrize(("container", "encoding"), FORMATS)
def test_damaged_files_give_samples_or_an_input_error(tmp_path, container, encoding):
    path = save(tmp_path / "a.wav", chirp(seconds=0.1), format=container, subtype=encoding)
    whole, rng = path.read_bytes(), random.Random(0)
    for _ in range(int(os.environ.get("ASR_FUZZ_ROUNDS", 60))):
        damaged = bytearray(whole[: rng.choice([None, None, rng.randrange(200, len(whole))])])
        for _ in range(rng.randint(1, 3)):
            damaged[rng.randrange(rng.choice([48, 200]))] = rng.choice([0, 255, rng.randrange(256)])
        path.write_bytes(damaged)
        try:
            samples, _ = read_audio(path, 8000, max_seconds=60)
        except InputError:
            continue
        assert samples.ndim == 1
        assert (np.abs(samples) <= 1).all()


def test_plain_wav_imports_no_audio_library(tmp_path):
    code = "import sys, asr.frontend.audio as a; a.read_audio(sys.argv[1], 16000); "
    code += "print({'av', 'soundfile', 'soxr'} & set(sys.modules))"
    command = [sys.executable, "-c", code, save(tmp_path / "a.wav")]
    assert subprocess.check_output(command, text=True).strip() == "set()"


def test_other_toolkits_audio(toolkit_files):
    paths = [p for p in toolkit_files.rglob("*") if is_audio(p) and p.suffix != ".raw"]
    assert paths
    for path in paths:
        expected, rate = soundfile.read(path, dtype="float32")
        samples, own_rate = read_audio(path)
        assert (own_rate, len(samples)) == (rate, len(expected))
        assert expected.ndim == 2 or np.array_equal(samples, expected)
