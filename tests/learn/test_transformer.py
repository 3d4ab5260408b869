"""What the layers compute; test_network.py checks their gradients."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import norm, zscore

from asr.learn.network import Network
from asr.learn.transformer import Attention, Gelu, Norm, Positions


def test_gelu_is_near_its_definition():
    x = np.array([[-1e4, *np.linspace(-6, 6, 99), 1e4]])
    assert_allclose(Network([Gelu()]).predict(x), x * norm.cdf(x), atol=0.021)


def test_norm_standardises_each_row(rng):
    x, (gain, bias) = 5 + 9 * rng.normal(size=(4, 7)), rng.normal(size=(2, 7))
    wanted = zscore(x, axis=1) * gain + bias
    assert_allclose(Network([Norm(gain, bias)]).predict(x), wanted, atol=1e-5)


def test_positions_start_again_in_each_sequence():
    marks = Network([Positions()]).predict(np.zeros((5, 6)), np.array([2, 3]))
    angles = np.outer([0, 1, 0, 1, 2], [1, 0.01, 0.0001])
    assert_allclose(marks, np.hstack([np.sin(angles), np.cos(angles)]))


@pytest.mark.parametrize("spread", [1, 1000])
def test_attention_matches_a_loop(rng, spread):
    x, wanted = spread * rng.normal(size=(5, 3, 2, 4)), np.zeros((5, 2, 4))
    for row, head in product(range(5), range(2)):
        fits = [x[row, 0, head] @ x[other, 1, head] / 2 for other in range(5)]
        wanted[row, head] = softmax(fits) @ x[:, 2, head]
    assert_allclose(Network([Attention(2)]).predict(x.reshape(5, -1)), wanted.reshape(5, -1))
