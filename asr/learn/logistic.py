"""Logistic regression."""

from collections.abc import Sequence

import numpy as np

PULL = 0.5  # the precision of the Gaussian prior on each weight


def logistic(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)


def logit(chances: np.ndarray) -> np.ndarray:
    chances = chances.clip(1e-9, 1 - 1e-6)
    return np.log(chances / (1 - chances))


def fit_logistic(
    regressors: np.ndarray, outcomes: np.ndarray, counts: np.ndarray, prior: Sequence[float]
) -> tuple[float, ...]:
    """The weights, by Newton's method. They stay near `prior` where the data says little."""
    x, weights, pull = regressors, np.array(prior, float), PULL * np.eye(len(prior))
    for _ in range(100):
        p = logistic(x @ weights)
        slope = x.T @ (counts * (p - outcomes)) + pull @ (weights - prior)
        step = np.linalg.solve((x.T * counts * p * (1 - p)) @ x + pull, slope)
        weights -= step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-6:
            break
    return tuple(weights.round(4).tolist())
