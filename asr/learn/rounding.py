"""A network's parameters as small whole numbers, which compress well."""

from collections.abc import Iterator
from copy import deepcopy

import numpy as np

from asr.learn.network import Batch, Dense, Network

RUN = 128  # numbers that share a step
LARGE = 100_000  # numbers in a matrix; smaller ones matter more, and take little room
DAMPING = 0.01


def rounded(
    network: Network, x: np.ndarray, lengths: np.ndarray, fineness: float
) -> tuple[np.ndarray, np.ndarray]:
    """Its parameters in a row, as bytes, and the step of each run of them. `x` is typical input.

    A large matrix gets `fineness` steps to its standard deviation; the rest, as many as fit.
    """
    network = deepcopy(network)
    arrays = network.parameters
    wanted = np.concatenate([np.full(a.size, (a.size > LARGE) * a.std()) for a in arrays])
    starts = np.arange(0, len(wanted), RUN)
    finest = np.maximum.reduceat(np.abs(network.flattened()), starts) / 120 + 1e-12
    steps = np.maximum(np.minimum.reduceat(wanted, starts) / fineness, finest).astype(np.float32)
    each = steps.repeat(RUN)[: len(wanted)]
    parts = np.split(each, np.cumsum([a.size for a in arrays])[:-1])
    own = {id(a): part.reshape(a.shape) for a, part in zip(arrays, parts, strict=True)}
    for layer, inputs in _dense_layers(network, x, Batch(lengths)):
        _round_rows(layer.weights, own[id(layer.weights)], inputs)
    return _levels(network.flattened(), each).astype(np.int8), steps


def unrounded(numbers: np.ndarray, steps: np.ndarray | None) -> np.ndarray:
    """In single precision. Without `steps` they were never rounded."""
    if steps is None:
        return numbers.astype(np.float32)
    values = steps.repeat(RUN)[: len(numbers)]
    values *= numbers
    return values


def _round_rows(weights: np.ndarray, steps: np.ndarray, inputs: np.ndarray) -> None:
    """In place. Later rows make up for each row's error (the GPTQ method)."""
    gram = (inputs.T @ inputs).astype(float)
    gram += DAMPING * gram.diagonal().mean() * np.eye(len(gram))
    remedies = np.linalg.cholesky(np.linalg.inv(gram)).T.astype(weights.dtype)
    for row, remedy in enumerate(remedies):
        error = weights[row] - steps[row] * _levels(weights[row], steps[row])
        weights[row:] -= np.outer(remedy[row:] / remedy[row], error)


def _dense_layers(
    network: Network, x: np.ndarray, batch: Batch
) -> Iterator[tuple[Dense, np.ndarray]]:
    """Each with its input, given the earlier layers as they are by then."""
    for layer in network.layers:
        if isinstance(layer, Dense):
            yield layer, x
        elif isinstance(layer, Network):
            yield from _dense_layers(layer, x, batch)
        x = layer.forward(x, batch)[0]


def _levels(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return np.rint(values / steps).clip(-127, 127)
