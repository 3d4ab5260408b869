import numpy as np
import pytest

from asr.errors import AsrError
from asr.frontend.samples import mono_samples

WAVE = 0.7 * np.sin(np.arange(400) / 7)


@pytest.mark.parametrize("kind", ["i1", "u1", "<i2", ">i2", "u2", "i4", "u4", "i8", "u8"])
def test_integers_are_scaled_by_their_own_range(kind):
    limits = np.iinfo(kind)
    whole = (limits.min + (WAVE + 1) / 2 * (limits.max - limits.min)).round().astype(kind)
    for shaped in (whole, np.c_[whole, whole], np.stack([whole, whole])):
        samples = mono_samples(shaped, "samples")
        assert samples.dtype == np.float32
        np.testing.assert_allclose(samples, WAVE, atol=max(2.0 ** (2 - limits.bits), 1e-6))


@pytest.mark.parametrize(("bits", "gain"), [(16, 1), (16, 0.001), (16, 2), (32, 1), (32, 0.01)])
def test_python_integers_keep_the_level_of_the_samples_that_they_came_from(bits, gain):
    whole = (gain * WAVE * 2 ** (bits - 1)).round().astype(np.int64)
    for given in (whole, whole.tolist()):
        np.testing.assert_allclose(mono_samples(given, "samples"), gain * WAVE, atol=1e-4)


def test_floats_stay_as_they_are():
    np.testing.assert_allclose(mono_samples(WAVE.tolist(), "samples"), WAVE, atol=1e-6)


@pytest.mark.parametrize("empty", [[], np.zeros((0, 2), np.int16), np.zeros((2, 0))])
def test_no_samples(empty):
    assert mono_samples(empty, "samples").shape == (0,)


@pytest.mark.parametrize(
    "given", [None, 3, "abc", ["a"], [[1, 2], [3]], [[[1]]], [1j], [True], [np.nan], [1e300], {}]
)
def test_what_cannot_be_used_is_named(given):
    with pytest.raises(AsrError, match=r"^the stream: .*samples"):
        mono_samples(given, "the stream")
