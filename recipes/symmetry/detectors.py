"""Networks whose output is positive for an array that repeats from side to side."""

from collections.abc import Sequence

import numpy as np
from mirrors import Layout, examples

from asr.learn.network import Backward, Batch, Dense, Fixed, Layer, Network, Relu
from recipes.classifier import train_classifier

BATCH = 128


def by_hand() -> Network:
    """|a + b - c - d| - |a - b + c - d| for [[a, b], [c, d]], with |x| = relu(x) + relu(-x)."""
    hidden = np.array([[1, 1, -1, -1], [-1, -1, 1, 1], [1, -1, 1, -1], [-1, 1, -1, 1]], float)
    output = np.array([[1, 1, -1, -1]], float)
    return Network([Dense(hidden.T, np.zeros(4)), Relu(), Dense(output.T, np.zeros(1))])


class StandardQuadrants(Fixed):
    """Gives each quadrant of a 4×4 array mean 0 and length 1."""

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        def centre(values: np.ndarray) -> np.ndarray:
            blocks = values.reshape(-1, 2, 2, 2, 2)
            return blocks - total(blocks) / 4

        def total(blocks: np.ndarray) -> np.ndarray:
            return np.einsum("nirjc->nij", blocks)[:, :, None, :, None]

        centred = centre(x)
        length = np.sqrt(total(centred**2) + 1e-24)
        y = centred / length

        def backward(g: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
            g = centre(g)
            return ((g - y * total(g * y)) / length).reshape(x.shape), []

        return y.reshape(x.shape), backward


def learn(
    layers: Sequence[Layer],
    layouts: Sequence[Layout],
    size: int,
    steps: int,
    rng: np.random.Generator,
) -> Network:
    """Trains on new, noiseless arrays at every step."""
    network = Network(layers)
    train_classifier(network, lambda: examples(layouts, size, BATCH, rng), steps, rate=0.03)
    return network


def votes(network: Network, inputs: np.ndarray) -> np.ndarray:
    """What each unit of the last hidden layer adds to the output, (n, units)."""
    *body, output = network.layers
    return Network(body).predict(inputs) * output.parameters[0][:, 0]


def ablate(
    network: Network, inputs: np.ndarray, labels: np.ndarray, silenced: np.ndarray
) -> np.ndarray:
    """An accuracy for each row of the mask `silenced`, whose units are held at their mean."""
    cast = votes(network, inputs)
    outputs = network.predict(inputs) - (cast - cast.mean(axis=0)) @ silenced.T
    return ((outputs > 0) == labels[:, None]).mean(axis=0)
