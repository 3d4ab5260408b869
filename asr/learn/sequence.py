"""A loss for whole label sequences: a linear-chain model's conditional likelihood."""

import numpy as np

from asr.learn.network import Loss

CHUNK = 32


def label_bigram(labels: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    counts = np.zeros((size, size))
    np.add.at(counts, (labels[:-1].ravel(), labels[1:].ravel()), 1)
    priors = (counts.sum(axis=0) + 10) / (counts.sum() + 10 * size)
    counts += 0.02 * (counts.sum(axis=1, keepdims=True) + 10) * priors
    return (counts / counts.sum(axis=1, keepdims=True)).astype("f4"), np.log(priors).astype("f4")


def sequence_loss(
    labels: np.ndarray, transitions: np.ndarray, log_priors: np.ndarray, tolerance: int
) -> Loss:
    def loss(outputs: np.ndarray) -> tuple[float, np.ndarray]:
        rows, size = outputs.shape
        scores = outputs - log_priors
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(np.maximum(scores, -20, out=scores), out=scores)
        near = np.clip(
            3 * np.arange(rows)[:, None] + np.arange(-tolerance, 3 + tolerance), 0, labels.size - 1
        )
        both = np.zeros((2, rows, size), np.float32)
        both[0] = scores
        place = np.arange(rows)[:, None], labels.ravel()[near]
        both[1][place] = scores[place]
        both = np.ascontiguousarray(both.reshape(-1, CHUNK, size).transpose(1, 0, 2))
        forward, message = np.empty_like(both), np.exp(log_priors)
        for step in range(CHUNK):
            now = np.multiply(message, both[step], out=forward[step])
            now /= now.sum(axis=1, keepdims=True)
            message = now @ transitions
        message, back = np.ones_like(both[0]), transitions.T
        for step in range(CHUNK - 1, 0, -1):
            message *= both[step]
            message /= message.sum(axis=1, keepdims=True)
            message = message @ back
            forward[step - 1] *= message
        forward /= forward.sum(axis=2, keepdims=True) * rows
        free, held = forward.transpose(1, 0, 2).reshape(2, rows, size)
        return 0.0, free - held + 1e-15

    return loss


def mixed(first: Loss, second: Loss, share: float) -> Loss:
    def loss(outputs: np.ndarray) -> tuple[float, np.ndarray]:
        (a, da), (b, db) = first(outputs), second(outputs)
        return (1 - share) * a + share * b, (1 - share) * da + share * db

    return loss
