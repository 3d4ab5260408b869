"""Adapting a pretrained network by its last layer alone."""

import numpy as np

from asr.learn.losses import cross_entropy
from asr.learn.network import Dense, Network, Residual
from asr.learn.optimisers import Adam

BATCH_FRAMES, RATE = 256, 1e-4


def adapted_layer(layer: Dense, hidden: np.ndarray, targets: np.ndarray, seed: int) -> Dense:
    """A linear map of the layer's input is learned, and then folded into the layer.

    All labels share that map, so those that go unheard move with the rest.
    """
    width, rng = hidden.shape[1], np.random.default_rng(seed)
    change = Dense(np.zeros((width, width), np.float32), np.zeros(width, np.float32))
    network, optimiser = Network([Residual([change]), layer]), Adam(change.parameters)
    for _ in range(int(len(hidden) ** 0.5)):
        rows = rng.integers(len(hidden), size=BATCH_FRAMES)
        optimiser.step(network.gradients(hidden[rows], cross_entropy(targets[rows]))[1][:2], RATE)
    weights, bias = layer.parameters
    return Dense(weights + change.weights @ weights, bias + change.bias @ weights)
