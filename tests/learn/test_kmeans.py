import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from asr.learn.kmeans import kmeans, nearest, spread_centres


def test_nearest_matches_all_distances(blobs, rng):
    centres = 3 * rng.normal(size=(7, 3))
    assert_array_equal(nearest(blobs, centres), cdist(blobs, centres).argmin(axis=1))


@pytest.mark.parametrize("count", [1, 3, 8])
@pytest.mark.parametrize("iterations", [2, 100])
def test_matches_scikit_learn_from_the_same_seeds(blobs, count, iterations):
    seeds = spread_centres(blobs, count, np.random.default_rng(1))
    oracle = KMeans(count, init=seeds, n_init=1, max_iter=iterations, tol=0).fit(blobs)
    centres = kmeans(blobs, count, np.random.default_rng(1), iterations=iterations)
    assert_allclose(centres, oracle.cluster_centers_)


def test_seeds_are_drawn_by_squared_distance(rng):
    pairs = np.array([spread_centres(np.array([[0.0], [1], [3]]), 2, rng) for _ in range(1500)])
    seconds = pairs[pairs[:, 0, 0] == 0, 1, 0]
    assert (seconds == 3).mean() == pytest.approx(9 / 10, abs=0.04)


def test_no_more_centres_than_distinct_points(rng):
    points = np.repeat([[0.0, 1], [5, 2]], 10, axis=0)
    assert sorted(kmeans(points, 6, rng).tolist()) == [[0, 1], [5, 2]]
