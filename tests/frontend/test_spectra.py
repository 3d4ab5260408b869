import librosa
import numpy as np
import pytest

from asr.frontend.spectra import (
    BANDS,
    EMPHASIS,
    LOWEST_HERTZ,
    SpectralFrontEnd,
    cosine_transform,
    with_deltas,
)


def noise(length, seed=0):
    rng = np.random.default_rng(seed)
    return (0.1 * rng.normal(size=length) * np.linspace(0.05, 1, length)).astype(np.float32)


@pytest.mark.parametrize("rate", [8000, 16000])
def test_mel_power_is_librosas(rate):
    samples, size, hop = noise(rate // 2), rate // 40, rate // 100
    windows = np.lib.stride_tricks.sliding_window_view(samples, size)[::hop]
    power = abs(np.fft.rfft(windows * np.hanning(size + 1)[:-1])) ** 2
    power *= abs(np.fft.rfft([1, -EMPHASIS], size)) ** 2
    bank = librosa.filters.mel(
        sr=rate, n_fft=size, n_mels=BANDS, fmin=LOWEST_HERTZ, htk=True, norm=None
    )
    spectra, lengths = SpectralFrontEnd(rate).spectra([samples])
    assert lengths.tolist() == [len(windows)]
    np.testing.assert_allclose(spectra, power @ bank.T, rtol=2e-3, atol=1e-8)


def test_cepstra_are_librosas():
    logs = np.random.default_rng(0).normal(size=(30, BANDS))
    expected = librosa.feature.mfcc(S=logs.T, n_mfcc=13).T
    np.testing.assert_allclose(logs @ cosine_transform(13), expected, atol=1e-5)


def test_deltas_are_librosas_within_each_utterance():
    lengths = np.array([1, 12, 2, 5, 30])
    frames = np.random.default_rng(0).normal(size=(lengths.sum(), 3))
    expected = []
    for part in np.split(frames, np.cumsum(lengths)[:-1]):
        slopes = librosa.feature.delta(part, width=5, axis=0, mode="nearest")
        curves = librosa.feature.delta(slopes, width=5, axis=0, mode="nearest")
        expected.append(np.hstack([part, slopes, curves]))
    np.testing.assert_allclose(with_deltas(frames, lengths, 2), np.vstack(expected), atol=1e-9)


@pytest.mark.parametrize(
    "front_end", [SpectralFrontEnd(8000), SpectralFrontEnd(8000, 0, 0, stack=3)]
)
class TestFeatures:
    def test_a_recording_does_not_depend_on_its_batch(self, front_end):
        recordings = [noise(length, length) for length in (4000, 0, 200, 281, 90_000, 10)]
        together, lengths = front_end.features(*front_end.spectra(recordings))
        alone = [front_end.features(*front_end.spectra([each]))[0] for each in recordings]
        assert lengths.tolist() == [len(part) for part in alone]
        assert np.isfinite(together).all()
        np.testing.assert_allclose(together, np.vstack(alone), atol=1e-3)

    @pytest.mark.parametrize(("gain", "offset"), [(1e-3, 0), (30_000, 0), (-1, 0), (1, 0.3)])
    def test_level_and_offset_make_no_difference(self, front_end, gain, offset):
        plain, changed = (
            front_end.features(*front_end.spectra([samples]))[0]
            for samples in (noise(4000), gain * noise(4000) + offset)
        )
        np.testing.assert_allclose(changed, plain, atol=0.01)
