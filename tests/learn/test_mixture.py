import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from asr.learn.mixture import (
    Mixture,
    Smoothing,
    grow_mixture,
    log_sum_exp,
    maximise,
    run_em,
    single_gaussian,
)

both_shapes = pytest.mark.parametrize("full", [False, True])


def start(points, full):
    covariance = np.cov(points.T) if full else points.var(axis=0)
    covariances = np.stack([covariance, covariance / 2, covariance / 3])
    return Mixture(np.array([0.2, 0.3, 0.5]), points[[0, 50, 150]], covariances)


def assert_same(found, expected):
    for name in "weights", "means", "covariances":
        assert_allclose(getattr(found, name), getattr(expected, name), atol=1e-8)


@both_shapes
def test_density_matches_scipy_near_and_far(blobs, full):
    mixture, points = start(blobs, full), np.vstack([blobs, 1000 * blobs[:5]])
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    joint = [np.log(w) + multivariate_normal(m, s).logpdf(points) for w, m, s in parts]
    assert_allclose(mixture.log_joint(points), joint)
    assert_allclose(mixture.log_likelihood(points), logsumexp(joint, axis=0))


@pytest.mark.parametrize("rows", [1, 4])
def test_log_sum_exp_matches_scipy(rows, rng):
    values = rng.normal(size=(rows, 30)) * np.geomspace(0.1, 1e4, 30)
    assert_allclose(log_sum_exp(values.copy()), logsumexp(values, axis=0))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("full, ridge", [(False, 0), (True, 0), (True, 0.5)])
@pytest.mark.parametrize("iterations", [1, 15])
def test_em_matches_scikit_learn(blobs, full, ridge, iterations):
    first = start(blobs, full)
    oracle = GaussianMixture(
        3,
        covariance_type="full" if full else "diag",
        reg_covar=ridge,
        tol=0,
        max_iter=iterations,
        weights_init=first.weights,
        means_init=first.means,
        precisions_init=np.linalg.inv(first.covariances) if full else 1 / first.covariances,
    ).fit(blobs)
    found, history = run_em(first, blobs, iterations, Smoothing(floor=ridge))
    assert_same(found, Mixture(oracle.weights_, oracle.means_, oracle.covariances_))
    assert_allclose(history[-1] / len(blobs), oracle.lower_bound_)


@both_shapes
def test_em_never_lowers_the_likelihood(blobs, full):
    _, history = run_em(start(blobs, full), blobs, 40)
    assert np.diff(history).min() > -1e-9


@both_shapes
def test_statistics_add_up_in_any_order(blobs, full, rng):
    mixture, shuffled = start(blobs, full), rng.permutation(blobs)
    parts, whole = (
        mixture.expect(shuffled[:33]) + mixture.expect(shuffled[33:]),
        mixture.expect(blobs),
    )
    assert_same(maximise(parts), maximise(whole))
    assert_allclose(parts.log_likelihood, whole.log_likelihood)


@both_shapes
@pytest.mark.parametrize("imagined", [0, 50])
def test_a_single_gaussian_is_the_sample_shrunk_towards_the_prior(blobs, full, imagined):
    prior = np.array([1.0, 2, 3])
    found = single_gaussian(blobs, full=full, smoothing=Smoothing(0, prior, imagined))
    expected = (200 * np.cov(blobs.T, bias=True) + imagined * np.diag(prior)) / (200 + imagined)
    assert_allclose(found.means[0], blobs.mean(axis=0))
    assert_allclose(found.covariances[0], expected if full else np.diag(expected))


def test_the_floor_lifts_only_small_variances():
    found = single_gaussian(np.array([[0.0, 5], [4, 5]]), smoothing=Smoothing(floor=0.5))
    assert_allclose(found.covariances, [[4, 0.5]])


def test_a_singular_covariance_raises():
    points = np.array([[0.0, 0], [2, 2]])
    with pytest.raises(np.linalg.LinAlgError):
        single_gaussian(points, full=True).log_likelihood(points)


def test_starved_components_are_dropped_but_never_all(blobs):
    means = np.array([[0.0, 0, 0], [1e3, 0, 0]])
    statistics = Mixture(np.array([0.5, 0.5]), means, np.ones((2, 3))).expect(blobs)
    assert_same(maximise(statistics), single_gaussian(blobs))
    assert_same(maximise(statistics, Smoothing(least_count=1e6)), single_gaussian(blobs))


@both_shapes
def test_split_halves_the_heaviest_and_keeps_the_mean(blobs, full):
    mixture = start(blobs, full)
    split = mixture.split(4)
    assert_allclose(split.weights, [0.2, 0.3, 0.25, 0.25])
    assert_allclose(split.weights @ split.means, mixture.weights @ mixture.means)
    assert_same(mixture.split(2), mixture)
    assert len(mixture.split(100).weights) == 6


@both_shapes
def test_growing_finds_separate_clusters(full, rng):
    points = np.vstack([rng.normal(centre, 1, (n, 2)) for centre, n in [(0, 300), (10, 100)]])
    mixture = grow_mixture(points, 2, full=full, iterations=60)
    assert_allclose(mixture.weights, [0.75, 0.25], atol=0.01)
    assert_allclose(mixture.means, [[0, 0], [10, 10]], atol=0.3)
    assert len(grow_mixture(points, 5, full=full).weights) == 5
