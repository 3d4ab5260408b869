"""Losses for `Network.gradients`, each a mean over the rows."""

import numpy as np

from asr.learn.network import Loss


def log_softmax(outputs: np.ndarray) -> np.ndarray:
    # On short rows, `argmax` and `einsum` are several times quicker than `max` and `sum`.
    shifted = outputs - outputs[np.arange(len(outputs)), outputs.argmax(axis=1), None]
    shifted -= np.log(np.einsum("tn->t", np.exp(shifted.clip(-60, 0))))[:, None]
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
