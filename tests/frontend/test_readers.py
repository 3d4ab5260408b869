"""Files as phones, browsers and pipes make them. The ffmpeg and sox programs write them."""

import os
import random
import shutil
import struct
import subprocess
import tracemalloc

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from asr.errors import InputError
from asr.frontend.audio import audio_blocks, audio_info, read_audio

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")

RATE = 16000
SUFFIXES = ["mp3", "ogg", "opus", "flac", "wav", "m4a", "aac", "webm", "wma", "aiff", "au"]


def sweep(low, high, seconds=1.0):
    time = np.arange(round(RATE * seconds)) / RATE
    return 0.4 * np.sin(2 * np.pi * (low + (high - low) * time / seconds / 2) * time)


def encoded(path, samples, options=""):
    command = f"ffmpeg -v error -y -f f32le -ar {RATE} -i - {options}".split()
    subprocess.run([*command, path], input=samples.astype("<f4").tobytes(), check=True)
    return path


def found_at(wanted, samples):
    """The time at which `wanted` lies in `samples`, which must match it closely there."""
    wanted = wanted[800:-800]
    at = correlate(samples, wanted, "valid").argmax()
    assert np.corrcoef(wanted, samples[at : at + len(wanted)])[0, 1] > 0.9
    return (at - 800) / RATE


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_and_files_joined_to_it_are_read_to_the_end(tmp_path, suffix):
    sounds = [sweep(200, 900), sweep(2000, 1100), sweep(2200, 3000)]
    options = ["", "", "-ar 48000 -ac 2"]
    paths = [tmp_path / f"{number}.{suffix}" for number in range(3)]
    parts = [encoded(*each).read_bytes() for each in zip(paths, sounds, options, strict=True)]
    assert found_at(sounds[0], read_audio(paths[0], RATE)[0]) == pytest.approx(0, abs=0.07)
    for order in (0, 1), (0, 0, 1), (0, 2, 1), (2, 0):
        (path := tmp_path / f"joined.{suffix}").write_bytes(b"".join(parts[n] for n in order))
        samples, _ = read_audio(path, RATE)
        assert audio_info(path).seconds == pytest.approx(len(order), abs=0.4)
        for place, number in enumerate(order):
            near = samples[max(place * RATE - 2000, 0) : (place + 1) * RATE + 6000]
            assert found_at(sounds[number], near) < 0.5
        np.testing.assert_allclose(np.hstack([*audio_blocks(path, RATE, 0.3)]), samples, atol=1e-4)


def test_tags_that_are_not_utf8_do_not_matter(tmp_path):
    path = encoded(tmp_path / "tagged.m4a", sound := sweep(200, 900), "-metadata title=cafXs")
    data = path.read_bytes()
    assert b"cafXs" in data
    path.write_bytes(data.replace(b"cafXs", "cafés".encode("latin-1")))
    assert found_at(sound, read_audio(path, RATE)[0]) == pytest.approx(0, abs=0.07)


def test_pictures_between_joined_mp3_files_are_not_sound(tmp_path):
    picture = np.random.default_rng(0).bytes(60_000)
    frame = b"APIC" + struct.pack(">IH", len(picture) + 14, 0) + b"\0image/jpeg\0\3\0" + picture
    size = bytes(len(frame) >> shift & 127 for shift in (21, 14, 7, 0))
    sounds = sweep(200, 900), sweep(2000, 1100)
    parts = [encoded(tmp_path / "a.mp3", each, "-id3v2_version 0").read_bytes() for each in sounds]
    tagged = (b"ID3\3\0\0" + size + frame + part + b"TAG".ljust(128, b"\0") for part in parts)
    (tmp_path / "joined.mp3").write_bytes(b"".join(tagged))
    samples, _ = read_audio(tmp_path / "joined.mp3", RATE)
    assert [found_at(each, samples) for each in sounds] == pytest.approx([0, 1], abs=0.15)


@pytest.mark.parametrize("extra_tag", [b"", b"ID3\4\0\0\0\0\2\0" + bytes(256)])
def test_joined_mp3_files_of_varying_bit_rate_with_no_tags_or_too_many(tmp_path, extra_tag):
    sounds = np.r_[np.zeros(RATE), sweep(200, 900)], sweep(2000, 1100)
    parts = [encoded(tmp_path / "a.mp3", s, "-q:a 2 -id3v2_version 0").read_bytes() for s in sounds]
    (tmp_path / "joined.mp3").write_bytes(2 * extra_tag + b"".join(parts) + extra_tag)
    samples, _ = read_audio(tmp_path / "joined.mp3")
    assert found_at(sounds[1], samples) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("name", ["a.mp3", "a.m4a", "a.webm", "a.aac", "gsm.wav", "adpcm.wav"])
@pytest.mark.parametrize("is_long", [False, True])
def test_segments_are_those_of_the_whole(tmp_path, monkeypatch, name, is_long):
    if is_long:
        monkeypatch.setattr("asr.frontend.readers.ffmpeg._MOST_KEPT", RATE)
    options = {"gsm.wav": "-ar 8000 -c:a gsm_ms", "adpcm.wav": "-c:a adpcm_ms"}.get(name, "")
    path = encoded(tmp_path / name, sweep(200, 1500, 8), options)
    whole, rate = read_audio(path)
    assert len(whole) / rate == pytest.approx(8, abs=0.15)
    for start in np.random.default_rng(0).integers(0, 7 * rate, 12):
        part, _ = read_audio(path, None, start / rate, start / rate + 1)
        # A lossy decoder's rounding and noise depend a little on where it began.
        assert np.std(part - whole[start : start + rate]) < 0.01


def test_a_late_segment_does_not_decode_all_that_comes_before(tmp_path, monkeypatch):
    from asr.frontend.readers import packets

    path = encoded(tmp_path / "a.m4a", sweep(200, 3000, 30))
    audio_info(path)
    frames, decoded = packets._frames, []

    def counted(*arguments, **options):
        for each in frames(*arguments, **options):
            decoded.append(each[1].samples)
            yield each

    monkeypatch.setattr(packets, "_frames", counted)
    read_audio(path, None, 25, 26)
    assert RATE <= sum(decoded) < 4 * RATE


def test_pauses_in_amr_keep_their_length(tmp_path):
    speech, no_data = b"\x3c" + bytes(range(31)), b"\x7c"  # frames of 20 ms
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + speech * 25 + no_data * 50 + speech * 25)
    samples, rate = read_audio(tmp_path / "a.amr")
    assert (rate, len(samples)) == (8000, 16000)
    peaks = abs(samples).reshape(-1, 160).max(axis=1)
    assert peaks[:25].min() > 1e-2 and peaks[75] > 1e-3 and peaks[76:].min() > 1e-2
    assert peaks[36:75].max() < 1e-4  # from PyAV 19 on, speech takes 0.2 s to fade into a pause


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.m4a", ""), ("a.m4a", "-movflags +faststart"), ("a.webm", ""), ("a.w64", ""), ("a.au", "")],
)
def test_truncated_files_are_refused(tmp_path, name, options):
    path = encoded(tmp_path / name, sweep(200, 900, 3), options)
    os.truncate(path, path.stat().st_size * 3 // 4)
    with pytest.raises(InputError, match="truncated"):
        read_audio(path)


@pytest.mark.parametrize("suffix", ["m4a", "webm", "wma"])
def test_damaged_files_give_samples_or_an_input_error(tmp_path, suffix):
    path, chance = encoded(tmp_path / f"a.{suffix}", sweep(200, 900, 0.3)), random.Random(0)
    whole = path.read_bytes()
    for _ in range(int(os.environ.get("ASR_FUZZ_ROUNDS", 60))):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[chance.randrange(len(whole))] = chance.choice([0, 255, chance.randrange(256)])
        path.write_bytes(damaged)
        try:
            samples, _ = read_audio(path, 8000, max_seconds=60)
        except InputError:
            continue
        assert samples.ndim == 1 and (np.abs(samples) <= 1).all()


def test_eight_channels_of_compressed_audio(tmp_path):
    path = encoded(tmp_path / "a.m4a", sweep(200, 900), "-ac 8")
    assert audio_info(path).channels == 8
    assert found_at(sweep(200, 900), read_audio(path)[0]) == 0


def test_video_is_passed_over(tmp_path):
    video = "-f lavfi -i color=s=16x16:d=3 -c:v mpeg4"
    samples, _ = read_audio(encoded(tmp_path / "a.mp4", sweep(200, 900), video))
    assert found_at(sweep(200, 900), samples) == 0
    with pytest.raises(InputError, match="no audio track"):
        read_audio(encoded(tmp_path / "b.mp4", sweep(200, 900), f"{video} -an"))


@pytest.mark.parametrize(
    ("stated", "present"),
    [
        (0x7FFFF000, 2**31 + 2**20),  # sox
        (0x80000000, 2**32 + 2**20),  # arecord
        (0xFFFFFFFF, 2**32 + 2**20),  # ffmpeg
        (2**20, 2**32 + 2**20),  # a length that wrapped around
        (3200, 2**20),  # Python's wave module states the length of its first block
    ],
)
def test_a_wav_that_is_longer_than_its_header_says(tmp_path, stated, present):
    soundfile.write(path := tmp_path / "a.wav", sweep(200, 900), RATE)
    whole = path.read_bytes()
    with open(path, "wb") as file:  # the gap takes no room on disk
        file.write(whole[:4] + struct.pack("<I", min(stated + 36, 2**32 - 1)) + whole[8:40])
        file.write(struct.pack("<I", stated))
        file.seek(44 + present - 2 * RATE)
        file.write(whole[44:])
    seconds = audio_info(path).seconds
    assert seconds == present / 2 / RATE
    np.testing.assert_allclose(read_audio(path, None, seconds - 1)[0], sweep(200, 900), atol=1e-4)


def test_blocks_of_compressed_audio_need_little_memory(tmp_path):
    path = encoded(tmp_path / "a.mp3", np.zeros(60 * RATE))
    next(audio_blocks(path, RATE, 1))  # imports
    tracemalloc.start()
    count = sum(map(len, audio_blocks(path, RATE, 1)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 60 * RATE
    assert peak < 1_000_000
