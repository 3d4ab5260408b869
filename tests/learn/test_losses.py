import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special
from sklearn.metrics import log_loss

from asr.learn.losses import cross_entropy, log_softmax, squared_error
from recipes.classifier import logistic_loss

CLASSES = np.array([2, 0, 1, 2])
SHARES = np.array([[0.2, 0.3, 0.5], [1, 0, 0], [0.1, 0.8, 0.1], [0, 0.5, 0.5]])


@pytest.mark.parametrize(
    "loss, width",
    [
        (cross_entropy(CLASSES), 3),
        (cross_entropy(SHARES), 3),
        (squared_error(SHARES), 3),
        (logistic_loss(CLASSES == 2), 1),
    ],
)
@pytest.mark.parametrize("scale", [1, 100])
def test_gradients_match_finite_differences(loss, width, scale, rng, finite_differences):
    outputs = scale * rng.normal(size=(4, width))
    expected = finite_differences(lambda: loss(outputs)[0], outputs, step=1e-4)
    assert_allclose(loss(outputs)[1], expected, atol=1e-6)


def test_values(rng):
    outputs, true = rng.normal(size=(4, 3)), CLASSES == 2
    chances = special.softmax(outputs, axis=1)
    assert_allclose(cross_entropy(CLASSES)(outputs)[0], log_loss(CLASSES, chances))
    assert_allclose(cross_entropy(SHARES)(outputs)[0], -(SHARES * np.log(chances)).sum() / 4)
    assert_allclose(squared_error(SHARES)(SHARES + 2)[0], 6)
    one = outputs[:, :1]
    assert_allclose(logistic_loss(true)(one)[0], log_loss(true, special.expit(one)))


@pytest.mark.parametrize("scale", [1, 1e4])
def test_log_softmax_matches_scipy(scale, rng):
    outputs = scale * rng.normal(size=(20, 5))
    assert_allclose(log_softmax(outputs), special.log_softmax(outputs, axis=1), atol=1e-12)
