import numpy as np
import pytest

from asr.learn import rounding
from asr.learn.network import Dense, Network, Relu, Residual
from asr.learn.rounding import rounded, unrounded


def network_of(flat, sizes=((20, 50), (50, 50), (50, 3))):
    arrays = np.split(
        flat, np.cumsum([n for rows, columns in sizes for n in (rows * columns, columns)])
    )
    first, hidden, last = (
        Dense(weights.reshape(size), bias)
        for size, weights, bias in zip(sizes, arrays[:-1:2], arrays[1::2], strict=True)
    )
    return Network([first, Residual([Relu(), hidden]), last])


@pytest.fixture
def flat(rng):
    return rng.normal(size=21 * 50 + 51 * 50 + 51 * 3).astype(np.float32)


def test_small_matrices_hardly_change(flat, rng):
    original, x = flat.copy(), rng.normal(size=(300, 20)).astype(np.float32)
    numbers, steps = rounded(network_of(flat), x, np.array([300]), fineness=2)
    assert numbers.dtype == np.int8 and np.array_equal(flat, original)
    np.testing.assert_allclose(unrounded(numbers, steps), flat, atol=0.06)


def test_it_beats_rounding_each_weight_to_the_nearest_step(flat, rng, monkeypatch):
    monkeypatch.setattr(rounding, "LARGE", 500)
    typical, fresh = (rng.normal(size=(2, 500, 4)) @ rng.normal(size=(4, 20))).astype(np.float32)
    numbers, steps = rounded(network_of(flat), typical, np.array([500]), fineness=3)
    each = steps.repeat(rounding.RUN)[: len(flat)]
    truth, ours, nearest = (
        network_of(weights).predict(fresh)
        for weights in (flat, unrounded(numbers, steps), each * np.rint(flat / each))
    )
    assert (ours - truth).std() < 0.6 * (nearest - truth).std()
    assert np.abs(numbers[:896]).max() < 20
