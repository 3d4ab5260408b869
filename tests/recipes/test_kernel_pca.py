import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import rbf_kernel

from recipes.concentric.kernel_pca import KernelPca


@pytest.fixture
def blobs():
    rng = np.random.default_rng(0)
    return np.concatenate([rng.normal(centre, 1, (60, 3)) for centre in (0, 4, [2, 6, -3])])


def test_centred_matches_scikit_learn_on_old_and_new_points(blobs):
    rng = np.random.default_rng(1)
    ours = KernelPca.fit(blobs, 3, width=4)
    oracle = KernelPCA(3, kernel="rbf", gamma=1 / 16, eigen_solver="dense").fit(blobs)
    points = np.vstack([blobs, rng.normal(size=(9, 3))])
    found, expected = ours.transform(points), oracle.transform(points)
    assert_allclose(ours.eigenvalues, oracle.eigenvalues_)
    assert_allclose(found * np.sign(found[0] * expected[0]), expected, atol=1e-9)


def test_uncentred_features_give_the_best_low_rank_kernel(blobs):
    features = KernelPca.fit(blobs, 3, width=4, centred=False).transform(blobs)
    left, values, right = np.linalg.svd(rbf_kernel(blobs, gamma=1 / 16))
    assert_allclose(features @ features.T, left[:, :3] * values[:3] @ right[:3], atol=1e-9)


@pytest.mark.parametrize("centred", [False, True])
def test_the_order_of_the_points_does_not_matter(blobs, centred):
    rng = np.random.default_rng(1)
    fits = [KernelPca.fit(p, 3, width=4, centred=centred) for p in (blobs, rng.permutation(blobs))]
    assert_allclose(fits[0].transform(blobs), fits[1].transform(blobs), atol=1e-9)


def test_a_component_without_variance_is_zero():
    points = np.repeat([[0.0], [1.0]], 3, axis=0)
    features = KernelPca.fit(points, 3, width=1).transform(points)
    assert features[:, 0].all()
    assert not features[:, 1:].any()
