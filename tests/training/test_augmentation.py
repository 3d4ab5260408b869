from itertools import groupby

import numpy as np
import pytest

from asr.frontend.spectra import BANDS, SpectralFrontEnd, mean_power
from asr.training.augmentation.augmenter import Augmenter
from asr.training.augmentation.backgrounds import Backgrounds
from asr.training.augmentation.blends import blends
from asr.training.augmentation.distortion import AugmentationConfig
from asr.training.augmentation.non_words import SHORTEST_SOURCE, non_word
from asr.training.recordings import Recording
from asr.training.tuning import hold_out

SILENCE, LOW, HIGH, GARBAGE = range(4)


def two_tones():
    labels = np.repeat([SILENCE, LOW, HIGH, SILENCE], 15)
    spectra = np.full((len(labels), BANDS), 1e-5, np.float32)
    spectra[labels == LOW, 6:14] = spectra[labels == HIGH, 22:28] = 1
    return Recording("tones", spectra, ("A",), None), labels


@pytest.mark.parametrize("speaking_styles", [False, True])
def test_labels_stay_with_their_sounds(speaking_styles):
    recording, labels = two_tones()
    front_end = SpectralFrontEnd(8000, cepstra=0, deltas=0, usual_frames=np.inf)
    augment = Augmenter(
        [recording],
        [labels],
        front_end,
        SILENCE,
        GARBAGE,
        AugmentationConfig(speaking_styles=speaking_styles),
    )
    features, targets, lengths = augment(np.zeros(300, int), np.random.default_rng(0))
    assert np.isfinite(features).all() and len(features) == len(targets) == lengths.sum()
    low = features[:, 6:14].mean(axis=1) > features[:, 22:28].mean(axis=1)
    assert low[targets[:, 0] == LOW].mean() > 0.98 and low[targets[:, 0] == HIGH].mean() < 0.05
    assert 0.01 < (targets == GARBAGE).mean() < 0.2 and len(set(lengths)) > 30
    assert np.array_equal(recording.spectra, two_tones()[0].spectra)
    assert np.array_equal(labels, two_tones()[1])


def test_spliced_takes_keep_their_labels():
    first, labels = two_tones()
    rows = np.arange(0, len(labels), 0.7).astype(int)
    slower = Recording("slower", 100 * first.spectra[rows], first.words, None)
    takes, targets = [first, slower], [labels, labels[rows]]
    augment = Augmenter(
        takes, targets, SpectralFrontEnd(8000), SILENCE, GARBAGE, AugmentationConfig()
    )
    rng, lengths = np.random.default_rng(0), set()
    for _ in range(50):
        spectra, own = augment._spliced(0, rng)
        lengths.add(len(own))
        assert [label for label, _ in groupby(own)] == [SILENCE, LOW, HIGH, SILENCE]
        assert spectra.max() == pytest.approx(1, rel=0.01)
        assert (spectra[own == LOW, 10] > spectra[own == LOW, 25]).mean() > 0.9
    assert len(lengths) > 10


def test_non_words_are_finite_and_unlike_their_source():
    rng = np.random.default_rng(0)
    word = rng.standard_normal((90, BANDS), np.float32)
    for size in rng.integers(SHORTEST_SOURCE, len(word), 300):
        sound = non_word([word[-size:]] * rng.integers(1, 4), rng)
        assert sound.dtype == np.float32 and np.isfinite(sound).all() and len(sound) >= 6
        assert not np.array_equal(sound, word[-size:])


def test_backgrounds_stay_below_the_words():
    speech, labels = two_tones()
    noise = (1e6 * speech.spectra[::-1], np.full(len(labels), SILENCE))
    behind = Backgrounds([(1e4 * speech.spectra, labels), noise], SILENCE)
    rng, peak = np.random.default_rng(0), mean_power(speech.spectra).max()
    added = [mean_power(behind(speech.spectra, rng) - speech.spectra).max() for _ in range(200)]
    assert 0.1 * peak < max(added) < 0.5 * peak
    assert 0.25 < np.mean(np.array(added) < 1e-15) < 0.6  # some are left alone


def test_whole_speakers_are_held_out_but_never_a_rare_word():
    spectra = two_tones()[0].spectra
    recordings = [Recording("", spectra, ("A",), f"s{n % 20}") for n in range(200)]
    recordings += [Recording("", spectra, (f"RARE{n}",), f"s{n}") for n in range(15)]
    for seed in range(10):
        held = hold_out(recordings, np.random.default_rng(seed))
        speakers = [
            {r.speaker for r, h in zip(recordings, held, strict=True) if h == side}
            for side in (True, False)
        ]
        assert 20 <= held.sum() <= 30 and speakers[0].isdisjoint(speakers[1])
        assert not held[200:].any()


def test_a_gate_cuts_off_only_the_faint_edges():
    recording, labels = two_tones()
    recording.spectra[labels == LOW] /= 30
    config = AugmentationConfig(gate_chance=1.0)
    augment = Augmenter([recording], [labels], SpectralFrontEnd(8000), SILENCE, GARBAGE, config)
    rng = np.random.default_rng(0)
    orders = [tuple(n for n, _ in groupby(augment._framed(0, rng)[1])) for _ in range(100)]
    assert min(orders.count((HIGH,)), orders.count((LOW, HIGH))) > 20
    assert all(HIGH in order for order in orders)


def test_blends_never_mix_a_word_with_itself():
    words = np.repeat([1, 2, 0], 100)
    odd = blends(np.eye(3, dtype="f4").repeat(100, 0), words, words == 0, np.random.default_rng(0))
    assert len(odd) > 70 and np.allclose(np.square(odd).mean(axis=1), 1)
    assert (odd[:, :2].max(axis=1) <= 1.51 * odd[:, :2].min(axis=1)).all()
