"""Losses for `Network.gradients`, each a mean over the rows."""

import numpy as np

from asr.learn.network import Loss


def log_softmax(outputs: np.ndarray) -> np.ndarray:
    shifted = outputs - outputs.max(axis=1, keepdims=True)
    shifted -= np.log(np.exp(np.maximum(shifted, -60)).sum(axis=1, keepdims=True))
    return shifted


def cross_entropy(targets: np.ndarray) -> Loss:
    """Of the outputs' softmax. Targets are class numbers (n,), or probabilities (n, classes)."""

    def loss(outputs: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(outputs)
        wanted = targets if targets.ndim == 2 else targets[:, None] == np.arange(logs.shape[1])
        # Denormal gradients would slow every matrix product that they pass through.
        gradient = (np.exp(np.maximum(logs, -30)) - wanted) / len(logs)
        return -float((wanted * logs).sum()) / len(logs), gradient

    return loss


def squared_error(targets: np.ndarray) -> Loss:
    """Half the squared distance from targets of the outputs' shape."""

    def loss(outputs: np.ndarray) -> tuple[float, np.ndarray]:
        errors = outputs - targets
        return 0.5 * float((errors**2).sum()) / len(errors), errors / len(errors)

    return loss
