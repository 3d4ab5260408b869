import pickle
from dataclasses import replace
from pathlib import Path

import librosa
import numpy as np
import pytest
import soundfile

from asr.frontend.encoder import in_quiet
from asr.frontend.mels import LEAD, log_mels
from asr.models.file import load_model

CLIP = soundfile.read(Path(__file__).parents[2] / "data/samples/seven.wav", dtype="float32")[0]


@pytest.fixture(scope="module")
def encoder():
    return load_model().front_end


def test_mels_agree_with_librosa():
    powers = librosa.feature.melspectrogram(
        y=np.pad(CLIP, (LEAD, 0)), sr=16_000, n_fft=400, hop_length=160, n_mels=80, center=False
    )
    expected = np.log10(powers.T / powers.max()).clip(-8) / 4 + 1.25
    np.testing.assert_allclose(log_mels(CLIP)[: len(expected)], expected, atol=1e-3)
    np.testing.assert_allclose(log_mels(CLIP / 300), log_mels(CLIP), atol=0.01)


@pytest.mark.parametrize("size", [0, 1, 320, 321, 640, 16_001, 160_000, 700_123])
def test_there_is_a_frame_for_every_20_ms_begun(encoder, size):
    features, lengths = encoder.extract([np.resize(CLIP, size)])
    assert lengths.tolist() == [len(features)] == [max(-(-size // 320), 1)]
    assert np.isfinite(features).all()


def test_neither_batch_nor_process_changes_the_features(encoder):
    alone = encoder.extract([CLIP])[0]
    np.testing.assert_array_equal(encoder.extract([CLIP, CLIP[::-1]])[0][: len(alone)], alone)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(encoder)).extract([CLIP])[0], alone)


def test_finer_frames_are_joined_beside_a_coarser_output(encoder):
    both = replace(encoder, outputs=["block2", "phones"])
    assert (encoder.frame_seconds, both.frame_seconds) == (0.02, 0.04)
    fine = encoder.extract([CLIP])[0][::2]
    np.testing.assert_array_equal(both.extract([CLIP])[0][:, 512:768], fine)


def test_a_clipped_word_is_heard_as_with_silence_around_it(encoder):
    powers = encoder.spectra([CLIP])[0][20:52]
    around = in_quiet(powers, 24)
    assert 0 < around[0].min() <= around[0].max() <= 1e-5 * powers.max()
    expected = replace(encoder, fewest_frames=0).features(around, np.array([80]))[0][12:28]
    np.testing.assert_array_equal(encoder.features(powers, np.array([32]))[0], expected)
