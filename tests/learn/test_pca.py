import numpy as np
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from asr.learn.pca import principal_components


def test_it_finds_scikit_learns_components(rng):
    turn = np.linalg.qr(rng.normal(size=(80, 80))).Q
    points = rng.normal(size=(500, 80)) * 0.85 ** np.arange(80) @ turn
    points -= points.mean(axis=0)
    variances, directions = principal_components(points, 5, rng)
    theirs = PCA(5, svd_solver="full").fit(points)
    assert_allclose(variances, theirs.explained_variance_ * 499 / 500)
    assert_allclose(np.abs(theirs.components_ @ directions), np.eye(5), atol=1e-6)
