"""The built-in model's training examples keep their labels, whatever is done to the sound."""

import numpy as np
import pytest

from asr.frontend.mels import RATE, band_edges
from recipes.english_model.batches import Batches, numbered
from recipes.english_model.examples import SHARES, Examples
from recipes.english_model.labels import Clip

PHONE = RATE // 8
HERTZ = np.array([0, 500, 1_000, 2_000])  # each phone is a tone


def clip_of(phones):
    starts = PHONE * (1 + np.arange(len(phones)))
    pitch = HERTZ[[0, *phones, 0]].repeat(PHONE)
    samples = 20_000 * np.sin(2 * np.pi * pitch * np.arange(len(pitch)) / RATE)
    word = np.array([[starts[0], starts[-1] + PHONE]])
    return Clip(
        "ann", samples.astype(np.int16), ("ONE",), word, np.c_[phones, starts, starts + PHONE]
    )


class Undistorted(Examples):
    def draw(self, size, rng):
        return self.spoken(size, rng)


@pytest.fixture(scope="module")
def batches():
    clips = [clip_of([1, 2, 3]), clip_of([3, 2, 1])]
    speech = numbered({kind: clips for kind in SHARES if kind != "digits"})
    phones = np.concatenate([clip.phones[:, 0] for own in speech.values() for clip in own])
    teacher = np.stack([phones, -phones], axis=1)[:, :, None]
    source = Batches(Undistorted(speech, None), teacher, seed=0)
    return [source[step] for step in range(12)]


def nearest_tone(mels):
    hertz = band_edges()[1:-1][mels.argmax(axis=-1)]
    return 1 + np.abs(np.log(hertz[..., None] / HERTZ[1:])).argmin(axis=-1)


def test_labels_and_the_teachers_frames_follow_the_sound(batches):
    for batch in batches:
        spoken = batch.labels > 0
        assert (nearest_tone(batch.mels[:, 1::2]) == batch.labels)[spoken].mean() > 0.8
        heard = nearest_tone(batch.mels[:, 2::4]).ravel()[batch.taught]
        assert (heard == np.abs(batch.targets[:, 0])).mean() > 0.8
        assert 0.4 < (batch.targets < 0).mean() < 0.6  # the later half of each phone


def test_splices_make_words_that_nobody_said(batches):
    words = {
        tuple(own.tolist())
        for batch in batches
        for own in np.split(batch.tokens, np.cumsum(batch.counts))
    }
    assert {(1, 2, 3), (3, 2, 1), (1, 2, 1), (3, 2, 3)} <= words
