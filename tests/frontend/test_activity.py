from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from asr.frontend.activity import VoiceDetector, speech_spans, within

CLIP, RATE = soundfile.read(Path(__file__).parents[2] / "data/samples/seven.wav", dtype="float32")


def talk(decibels):
    """Twelve seconds of hiss, with a word from 3 s on and from 8 s on."""
    sound = np.random.default_rng(0).normal(0, CLIP.std() / 10 ** (decibels / 20), 12 * RATE)
    for second in (3, 8):
        sound[second * RATE :][: len(CLIP)] += CLIP
    return sound.astype(np.float32)


@pytest.mark.parametrize("decibels", [60, 5])
@pytest.mark.parametrize(("rate", "gain"), [(8_000, 1), (16_000, 0.003), (11_025, 1), (44_100, 1)])
def test_speech_is_found_at_any_rate_and_level(decibels, rate, gain):
    spans = speech_spans([gain * soxr.resample(talk(decibels), RATE, rate)], rate) / rate
    expected = [[second - 0.2, second + len(CLIP) / RATE + 0.2] for second in (3, 8)]
    np.testing.assert_allclose(spans, expected, atol=0.3)


@pytest.mark.parametrize("sound", [np.zeros(RATE), np.sin(np.arange(RATE) * 0.1), np.zeros(3)])
def test_silence_and_hum_are_not_speech(sound):
    assert len(speech_spans([sound.astype(np.float32)], RATE)) == 0


def test_chunks_make_no_difference():
    sound, decisions = talk(20), []
    for size in (len(sound), 4_001, 97):
        detector = VoiceDetector(RATE)
        fed = [d for at in range(0, len(sound), size) for d in detector.feed(sound[at : at + size])]
        decisions.append(fed + detector.finish())
    assert decisions[0] == decisions[1] == decisions[2]
    assert len(decisions[0]) == 599


def test_spans_are_cut_across_blocks():
    parts = within(np.array([[2, 7], [9, 10]]), np.split(np.arange(12), [3, 4, 9]))
    assert np.concatenate([*parts]).tolist() == [2, 3, 4, 5, 6, 9]
