import base64
import io

import numpy as np
import pytest
import soundfile

from asr.report.clip import Clip, sound_address, spectrogram


@pytest.mark.parametrize("rate", [8000, 44100])
def test_a_tone_is_drawn_at_its_time_and_pitch(rate):
    time = np.arange(rate) / rate
    clip = Clip(np.sin(2 * np.pi * 1000 * time) * np.exp(-(((time - 0.25) / 0.02) ** 2)), rate)
    picture = spectrogram(clip)
    column, row = np.unravel_index(picture.argmax(), picture.shape)
    assert column / len(picture) == pytest.approx(0.25, abs=0.003)
    assert row / picture.shape[1] * clip.highest_hertz == pytest.approx(1000, abs=40)


def test_a_long_quiet_recording_is_cut_and_made_audible():
    address = sound_address(Clip(np.full(40 * 8000, 1e-4), 8000))
    samples, rate = soundfile.read(io.BytesIO(base64.b64decode(address.split(",")[1])))
    assert len(samples) / rate == 30 and samples.max() == pytest.approx(0.9, abs=1e-3)
