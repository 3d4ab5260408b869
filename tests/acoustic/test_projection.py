import numpy as np
import pytest

from asr.acoustic.frames import LabelledFrames
from asr.acoustic.gaussian import GaussianScorer
from asr.acoustic.projection import DIMENSIONS, ProjectedScorer
from asr.acoustic.scorer import Options


def test_splicing_repeats_the_edges_of_each_utterance():
    rng, lengths, offsets = np.random.default_rng(0), np.array([1, 5000, 2, 9]), (-3, 0, 2)
    features, centre, matrix = (rng.normal(size=s) for s in ((lengths.sum(), 2), 2, (6, 4)))
    expected = [
        np.hstack([own[min(max(t + o, 0), len(own) - 1)] - centre for o in offsets]) @ matrix
        for own in np.split(features, np.cumsum(lengths)[:-1])
        for t in range(len(own))
    ]
    found = ProjectedScorer([], centre, offsets, matrix).project(features, lengths)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def masked(utterances, width, seed):
    """Three labels whose differences are small beside a noise that all features share."""
    rng = np.random.default_rng(seed)
    targets = np.concatenate([rng.permutation(3).repeat(20) for _ in range(utterances)])
    noise = 30 * rng.normal(size=(len(targets), 1)) + rng.normal(size=(len(targets), width))
    features = (4 * np.eye(3, width)[targets] + noise).astype(np.float32)
    return LabelledFrames("ABC", features, targets, np.full(utterances, 60))


def test_diagonal_gaussians_see_through_correlated_noise():
    scorer, test = GaussianScorer.fit(masked(600, 4, 0), Options()), masked(10, 4, 1)
    best = scorer.batch_costs(test.features, test.lengths).argmin(axis=1)
    assert np.mean(best == test.targets) > 0.85


@pytest.mark.parametrize(
    ("utterances", "width", "spliced"), [(60, 13, True), (20, 13, False), (60, 512, False)]
)
def test_only_many_narrow_frames_are_spliced(utterances, width, spliced):
    scorer = GaussianScorer.fit(masked(utterances, width, 0), Options())
    assert (len(scorer.offsets) > 1) == spliced
    assert scorer.means.shape[1] <= DIMENSIONS
