import numpy as np

from asr.learn.network import Network
from recipes.classifier import accuracy, relu_layers, train_classifier


def test_exclusive_or_takes_a_hidden_layer():
    rng = np.random.default_rng(0)

    def draw():
        points = rng.normal(size=(200, 2))
        return points, points.prod(axis=1) > 0, None

    linear, deep = Network(relu_layers([2, 1], rng)), Network(relu_layers([2, 16, 1], rng))
    train_classifier(linear, draw, 300, rate=0.05)
    losses = train_classifier(deep, draw, 300, rate=0.05)
    assert accuracy(linear, draw()) < 0.7
    assert accuracy(deep, draw()) > 0.95
    assert losses[-1] < losses[0] / 4


def test_accuracy_reads_the_sign():
    outputs, labels = np.array([[2.0], [-1], [0], [3]]), np.array([True, False, False, False])
    assert accuracy(Network([]), (outputs, labels, None)) == 0.75
