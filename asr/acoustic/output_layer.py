"""Adapting a pretrained network by its last layer alone."""

import numpy as np

from asr.learn.losses import cross_entropy, log_softmax
from asr.learn.network import Dense, Network, Regroup, Residual
from asr.learn.optimisers import Adam

BATCH_FRAMES, RATE = 256, 1e-3
# This share of each target is what the layer gave before (KL regularisation).
KEPT = 0.5


def adapted_layer(layer: Dense, hidden: np.ndarray, targets: np.ndarray, seed: int) -> Dense:
    """A linear map of the layer's input is learned, and then folded into the layer.

    All labels share that map, so those that go unheard move with the rest. `targets` has a column
    for each of the softmaxes that lie side by side in the layer.
    """
    width, rng = hidden.shape[1], np.random.default_rng(seed)
    change = Dense(np.zeros((width, width), np.float32), np.zeros(width, np.float32))
    network = Network([Residual([change]), layer, Regroup(len(layer.bias) // targets.shape[1])])
    optimiser = Adam(change.parameters)
    for _ in range(int(len(hidden) ** 0.5)):
        rows = rng.integers(len(hidden), size=BATCH_FRAMES)
        before = (hidden[rows] @ layer.weights + layer.bias).reshape(targets[rows].size, -1)
        wanted = KEPT * np.exp(log_softmax(before))
        wanted[np.arange(len(wanted)), targets[rows].ravel()] += 1 - KEPT
        optimiser.step(network.gradients(hidden[rows], cross_entropy(wanted))[1][:2], RATE)
    weights, bias = layer.parameters
    return Dense(weights + change.weights @ weights, bias + change.bias @ weights)
