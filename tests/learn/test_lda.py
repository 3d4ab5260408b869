import numpy as np
from scipy.linalg import eigh

from asr.learn.lda import lda, mllt


def covariance(rng, width=6):
    return np.cov(rng.normal(size=(width, 20)))


def test_lda_solves_scipys_generalised_eigenproblem():
    rng = np.random.default_rng(0)
    within, between = covariance(rng), covariance(rng)
    found, expected = lda(within, between, 3), eigh(between, within)[1][:, :-4:-1]
    np.testing.assert_allclose(found, expected * np.sign(found[0] * expected[0]), atol=1e-8)


def test_mllt_finds_the_axes_that_all_classes_share():
    rng = np.random.default_rng(0)
    mixing = np.eye(4) + 0.4 * rng.normal(size=(4, 4))
    covariances = np.array([mixing.T @ np.diag(v) @ mixing for v in rng.uniform(0.2, 5, (12, 4))])
    matrix = mllt(covariances, rng.uniform(1, 9, 12), iterations=100)
    for own in matrix.T @ covariances @ matrix:
        spread = own.diagonal() ** 0.5
        np.testing.assert_allclose(own / np.outer(spread, spread), np.eye(4), atol=1e-3)
