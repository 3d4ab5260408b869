import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from asr.learn.losses import cross_entropy
from asr.learn.network import (
    Batch,
    Dense,
    Network,
    Patches,
    Regroup,
    Relu,
    Residual,
    Sigmoid,
    Splice,
)
from recipes.pitch_ramp.pooling import MeanPool

LENGTHS = np.array([4, 1, 2, 6])


def dense(inputs, outputs):
    rng = np.random.default_rng([inputs, outputs])
    return Dense(rng.normal(size=(inputs, outputs)), rng.normal(size=outputs))


LAYERS = {
    "dense": dense(3, 2),
    "relu": Relu(),
    "sigmoid": Sigmoid(),
    "regroup": Network([Regroup(1), dense(1, 2), Regroup(6)]),
    "splice": Splice([-2, 0, 1]),
    "lopsided splice": Splice([3, 1, 1]),
    "splice past all rows": Splice([-20, 13, 12]),
    "mean": MeanPool(),
    "residual": Residual([dense(3, 4), Relu(), dense(4, 3)]),
    "residual ending in a splice": Residual([dense(3, 1), Splice([-1, 0, 2])]),
    "residual of nothing": Residual([]),
    "nested residual": Residual([Residual([Splice([1]), dense(3, 3)]), Sigmoid()]),
    "everything": Network(
        [
            Splice([-1, 0, 1]),
            dense(9, 4),
            Residual([Splice([-2, 2]), dense(8, 4), Relu()]),
            Sigmoid(),
            MeanPool(),
            dense(4, 2),
        ]
    ),
}


@pytest.mark.parametrize("name", LAYERS)
def test_gradients_match_finite_differences(name, rng, finite_differences):
    layer, x = LAYERS[name], rng.normal(size=(LENGTHS.sum(), 3))
    original = x.copy()

    def forward():
        return layer.forward(x, Batch(LENGTHS))

    y, backward = forward()
    pull = rng.normal(size=y.shape)
    through, own = backward(pull.copy())

    assert_array_equal(x, original)
    for array, gradient in zip([x, *layer.parameters], [through, *own], strict=True):
        expected = finite_differences(lambda: (forward()[0] * pull).sum(), array)
        assert_allclose(gradient, expected, atol=1e-7)


@pytest.mark.parametrize("name", LAYERS)
def test_packed_sequences_do_not_see_each_other(name, rng):
    network, x = Network([LAYERS[name]]), rng.normal(size=(LENGTHS.sum(), 3))
    apart = [network.predict(part) for part in np.split(x, np.cumsum(LENGTHS)[:-1])]
    assert_allclose(network.predict(x, LENGTHS), np.vstack(apart))


def test_gradients_of_a_loss_come_in_the_order_of_the_parameters(rng, finite_differences):
    network, x = LAYERS["everything"], rng.normal(size=(LENGTHS.sum(), 3))
    loss = cross_entropy(np.array([0, 1, 1, 0]))
    value, gradients = network.gradients(x, loss, LENGTHS)
    assert value == loss(network.predict(x, LENGTHS))[0]
    for parameter, gradient in zip(network.parameters, gradients, strict=True):
        expected = finite_differences(lambda: loss(network.predict(x, LENGTHS))[0], parameter)
        assert_allclose(gradient, expected, atol=1e-7)


def test_splice_matches_a_loop(rng):
    for _ in range(100):
        lengths, offsets = rng.integers(0, 6, 4), rng.integers(-8, 9, 3).tolist()
        lengths[rng.integers(4)] += 1
        x = rng.normal(size=(lengths.sum(), 2))
        expected = [
            np.hstack([part[t + o] if 0 <= t + o < len(part) else [0, 0] for o in offsets])
            for part in np.split(x, np.cumsum(lengths)[:-1])
            for t in range(len(part))
        ]
        assert_array_equal(Network([Splice(offsets)]).predict(x, lengths), expected)


def test_activations_at_extremes():
    x = np.array([[-1e4, -2, 0, 0.5, 1e4]])
    assert_allclose(Network([Sigmoid()]).predict(x), expit(x), atol=1e-15)
    assert_array_equal(Network([Relu()]).predict(x), [[0, 0, 0, 0.5, 1e4]])


def test_residual_adds_its_input():
    assert_array_equal(Residual([Relu()]).predict(np.array([[-1.0, 2.0]])), [[-1, 4]])


def test_patches_with_one_dense_layer_are_a_convolution(rng):
    x, layer = rng.normal(size=(5, 9)), dense(3, 1)
    network = Network([Patches(np.arange(7)[:, None] + np.arange(3)), layer, Regroup(7)])
    wanted = [np.correlate(row, layer.weights[:, 0]) + layer.bias for row in x]
    np.testing.assert_allclose(network.predict(x), wanted)


def test_single_precision_stays_single(rng):
    block = Residual([Dense.random(4, 4, rng), Relu(), Sigmoid()])
    network = Network([Splice([-1, 1]), block, MeanPool(), Dense.random(4, 2, rng)])
    x = rng.normal(size=(LENGTHS.sum(), 2)).astype(np.float32)
    _, gradients = network.gradients(x, cross_entropy(np.array([0, 1, 1, 0])), LENGTHS)
    assert {gradient.dtype for gradient in gradients} == {np.dtype(np.float32)}


def test_random_weights_keep_the_power_through_a_relu(rng):
    y = Network([Dense.random(200, 300, rng), Relu()]).predict(rng.normal(size=(100, 200)))
    assert (y**2).mean() == pytest.approx(1, rel=0.05)
