import numpy as np
import pytest
from numpy.testing import assert_allclose

from asr.learn.optimisers import Adam, GradientDescent, Muon


def test_gradient_descent_moves_in_place():
    weights = np.array([1.0, 2.0])
    GradientDescent([weights]).step([np.array([10.0, -10.0])], 0.1)
    assert_allclose(weights, [0, 3])


def test_adam_follows_the_published_rule(rng):
    weights = rng.normal(size=(3, 2))
    expected, optimiser, mean, square = weights.copy(), Adam([weights]), 0, 0
    first, second = Adam.MEAN_MEMORY, Adam.SQUARE_MEMORY
    for step in range(1, 200):
        gradient = rng.normal(size=(3, 2))
        optimiser.step([gradient], 0.01)
        mean = first * mean + (1 - first) * gradient
        square = second * square + (1 - second) * gradient**2
        expected -= 0.01 * mean / (1 - first**step) / np.sqrt(square / (1 - second**step))
        assert_allclose(weights, expected, atol=1e-6)


def test_decay_shrinks_matrices_and_not_biases():
    weights, bias = np.ones((2, 2)), np.ones(2)
    Adam([weights, bias], decay=0.5).step([0 * weights, 0 * bias], 0.1)
    assert_allclose(weights, 0.95, atol=1e-5)
    assert_allclose(bias, 1, atol=1e-5)


@pytest.mark.parametrize("shape", [(12, 5), (5, 12)])
@pytest.mark.parametrize("scale", [1e-4, 100])
def test_muon_keeps_a_gradients_directions_and_evens_their_sizes(shape, scale, rng):
    left, _, right = np.linalg.svd(rng.normal(size=shape), full_matrices=False)
    weights = np.zeros(shape)
    Muon([weights]).step([scale * left * np.geomspace(1, 0.05, 5) @ right], 1.0)
    step = -left.T @ weights @ right.T
    sizes = np.diag(step)
    assert_allclose(step, np.diag(sizes), atol=1e-5)
    assert 0 < sizes.max() < 2.5 * sizes.min()
