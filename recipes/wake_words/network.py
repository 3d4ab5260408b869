"""The small network that turns a candidate's regressors into the log odds that it was said."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from asr.batches import positions, starts_of
from asr.learn.logistic import logistic
from asr.learn.network import Dense, Network, Relu
from asr.learn.optimisers import Adam
from recipes.wake_words.trials import Event

WIDTH, STEPS, BATCH, RATE, DECAY = 16, 3_000, 512, 0.02, 0.2
ROUND = 250  # steps, after which the hard events are picked afresh
EASY_SHARE = 0.01  # how often a false event that is plainly false is still drawn


def train(
    events: Sequence[Event], are_said: np.ndarray, counts: np.ndarray, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The two layers, as `Fit` holds them. As in spotting, an event's best window decides."""
    rng, sizes = np.random.default_rng(seed), np.array([len(event) for event in events])
    x, firsts = np.array([row for event in events for row in event]), starts_of(sizes)
    mean, spread = x.mean(axis=0), x.std(axis=0) + 1e-6
    x = (x - mean) / spread
    hidden, output = Dense.random(x.shape[1], WIDTH, rng), Dense.random(WIDTH, 1, rng, gain=0.3)
    network = Network([hidden, Relu(), output])
    optimiser = Adam(network.parameters, DECAY)
    for done in range(0, STEPS, ROUND):
        # Nearly all false events are easy. They are drawn seldom, and then count for more.
        best = np.maximum.reduceat(network.predict(x)[:, 0], firsts)
        kept = np.where(are_said, 1, logistic(best.astype(float)) + EASY_SHARE)
        batches = rng.choice(len(events), (ROUND, BATCH), p=counts * kept / (counts @ kept))
        for step, batch in enumerate(batches, done):
            rows = firsts[batch].repeat(sizes[batch]) + positions(sizes[batch])
            loss = partial(_loss, sizes[batch], are_said[batch], 1 / kept[batch] / BATCH)
            optimiser.step(network.gradients(x[rows], loss)[1], RATE * (1 - step / STEPS))
    weights = hidden.weights / spread[:, None]
    return np.vstack([weights, hidden.bias - mean @ weights]), np.append(*output.parameters)


def _loss(
    sizes: np.ndarray, are_said: np.ndarray, counts: np.ndarray, outputs: np.ndarray
) -> tuple[float, np.ndarray]:
    """The cross-entropy of each event's best window."""
    best = np.maximum.reduceat(outputs[:, 0], starts_of(sizes))
    slopes = (counts * (logistic(best) - are_said)).repeat(sizes)
    gradient = np.where(outputs[:, 0] == best.repeat(sizes), slopes, 0).astype(np.float32)
    return float(counts @ np.logaddexp(0, np.where(are_said, -best, best))), gradient[:, None]
