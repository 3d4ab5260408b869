import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm

from asr.learn.mixture import Mixture
from asr.learn.mixture_set import MixtureSet


def test_mixtures_of_mixed_sizes_and_any_choice_of_them():
    rng, sizes = np.random.default_rng(0), np.array([3, 1, 7, 3, 1, 2])
    weights, means = rng.uniform(0.1, 1, 17), rng.normal(size=(17, 4))
    variances, points = rng.uniform(0.5, 2, (17, 4)), rng.normal(size=(13_000, 4))
    joint = np.log(weights) + norm(means, variances**0.5).logpdf(points[:, None]).sum(axis=2)
    parts = np.split(joint, np.cumsum(sizes)[:-1], axis=1)
    expected = np.column_stack([-logsumexp(part, axis=1) for part in parts])
    mixtures, chosen = MixtureSet(Mixture(weights, means, variances), sizes), np.array([5, 2, 2, 0])
    np.testing.assert_allclose(mixtures.costs(points), expected, rtol=1e-5)
    np.testing.assert_allclose(mixtures.take(chosen).costs(points), expected[:, chosen], rtol=1e-5)
