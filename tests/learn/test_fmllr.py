import numpy as np
import pytest
from scipy.optimize import minimize

from asr.learn.fmllr import fmllr
from asr.learn.mixture import Mixture

RNG = np.random.default_rng(0)
MEANS, VARIANCES = RNG.normal(0, 3, (8, 3)), RNG.uniform(0.5, 2, (8, 3))
MATRIX, SHIFT = np.eye(3) + RNG.normal(0, 0.2, (3, 3)), RNG.normal(size=3)


def distorted(count):
    rng = np.random.default_rng(1)
    owners = rng.integers(8, size=count)
    points = rng.normal(MEANS[owners], VARIANCES[owners] ** 0.5)
    return (points - SHIFT) @ np.linalg.inv(MATRIX), owners


def estimate(points, owners, imagined):
    prior = Mixture(np.full(8, imagined / 8), MEANS, VARIANCES)
    return np.vstack(fmllr(points, 1 / VARIANCES[owners], (MEANS / VARIANCES)[owners], prior))


def test_a_distortion_is_undone():
    assert estimate(*distorted(20_000), 1) == pytest.approx(np.vstack([MATRIX, SHIFT]), abs=0.05)


def test_it_finds_what_a_general_optimiser_does():
    points, owners = distorted(40)

    def cost(flat):
        matrix, shift = flat[:9].reshape(3, 3), flat[9:]
        errors = (points @ matrix + shift - MEANS[owners]) ** 2 / VARIANCES[owners]
        return errors.sum() / 2 - len(points) * np.linalg.slogdet(matrix)[1]

    best = minimize(cost, np.eye(4, 3).ravel()).x
    assert estimate(points, owners, 1e-9).ravel() == pytest.approx(best, abs=1e-3)


def test_a_few_points_hardly_move_it():
    assert estimate(*distorted(2), 5000) == pytest.approx(np.eye(4, 3), abs=0.01)
