import numpy as np

from asr.frontend.features import BANDS, AudioFrontEnd
from asr.training.augmentation import Augmenter
from asr.training.recordings import Recording
from asr.training.tuning import hold_out

SILENCE, LOW, HIGH, GARBAGE = range(4)


def two_tones():
    labels = np.repeat([SILENCE, LOW, HIGH, SILENCE], 15)
    spectra = np.full((len(labels), BANDS), 1e-5, np.float32)
    spectra[labels == LOW, 6:14] = spectra[labels == HIGH, 22:28] = 1
    return Recording("tones", spectra, ("A",), None), labels


def test_labels_stay_with_their_sounds():
    recording, labels = two_tones()
    front_end = AudioFrontEnd(8000, cepstra=0, deltas=0, usual_frames=np.inf)
    vary = Augmenter([recording], [labels], front_end, SILENCE, GARBAGE)
    features, targets, lengths = vary(np.zeros(300, int), np.random.default_rng(0))
    assert np.isfinite(features).all() and len(features) == len(targets) == lengths.sum()
    low = features[:, 6:14].mean(axis=1) > features[:, 22:28].mean(axis=1)
    assert low[targets[:, 0] == LOW].mean() > 0.98 and low[targets[:, 0] == HIGH].mean() < 0.05
    assert 0.01 < (targets == GARBAGE).mean() < 0.2 and len(set(lengths)) > 30
    assert np.array_equal(recording.spectra, two_tones()[0].spectra)
    assert np.array_equal(labels, two_tones()[1])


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
