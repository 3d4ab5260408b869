"""A ReLU network whose one output is positive for one class and negative for the other."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from asr.learn.network import Dense, Layer, Loss, Network, Relu
from asr.learn.optimisers import Adam

# Inputs, their true or false labels, and their lengths if they are sequences.
Examples = tuple[np.ndarray, np.ndarray, np.ndarray | None]


def relu_layers(sizes: Sequence[int], rng: np.random.Generator) -> list[Layer]:
    """Dense layers from `sizes[0]` inputs to `sizes[-1]` outputs, with ReLUs between them."""
    layers: list[Layer] = []
    for inputs, outputs in pairwise(sizes):
        layers += [Dense.random(inputs, outputs, rng), Relu()]
    return layers[:-1]


def logistic_loss(labels: np.ndarray) -> Loss:
    """The mean cross entropy of one output a row, read as the log odds that its label is true."""
    signs = np.where(labels, 1, -1).astype(np.float32)[:, None]

    def loss(outputs: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signs * outputs
        doubts = 0.5 - 0.5 * np.tanh(0.5 * margins)
        return float(np.logaddexp(0, -margins).mean()), -signs * doubts / len(outputs)

    return loss


def train_classifier(
    network: Network, draw: Callable[[], Examples], steps: int, rate: float = 0.01
) -> list[float]:
    """Adam on a batch from `draw` a step, the rate falling to 0. Returns each step's loss."""
    optimiser, losses = Adam(network.parameters), []
    for step in range(steps):
        inputs, labels, lengths = draw()
        loss, gradients = network.gradients(inputs, logistic_loss(labels), lengths)
        optimiser.step(gradients, rate * (1 - step / steps))
        losses.append(loss)
    return losses


def accuracy(network: Network, examples: Examples) -> float:
    """The share of the examples on the right side of 0; an output of 0 counts as false."""
    inputs, labels, lengths = examples
    return float(((network.predict(inputs, lengths)[:, 0] > 0) == labels).mean())
