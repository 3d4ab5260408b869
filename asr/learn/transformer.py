"""The further layers that a transformer needs."""

from dataclasses import dataclass

import numpy as np

from asr.learn.network import Backward, Batch, Fixed

SLOWEST_TURN = 10_000  # rows for a radian, of the slowest wave that marks positions


class Gelu(Fixed):
    """A smooth ReLU: x times about the normal distribution function of x."""

    SLOPE = 0.851

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        gate = self.SLOPE * x
        np.tanh(gate, out=gate)
        gate += 1
        gate *= 0.5
        y = x * gate

        def backward(g: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
            slope = x - y
            slope *= 2 * self.SLOPE
            slope += 1
            slope *= gate
            return np.multiply(slope, g, out=slope), []

        return y, backward


@dataclass
class Norm:
    """Gives each row mean 0 and variance 1, and then each column a gain and a bias."""

    gain: np.ndarray
    bias: np.ndarray

    @property
    def parameters(self) -> list[np.ndarray]:
        return [self.gain, self.bias]

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        standard = x - x.mean(axis=1, keepdims=True)
        spread = np.sqrt(_row_means(standard, standard) + 1e-5)
        standard /= spread

        def backward(g: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
            inner = g * self.gain
            inner -= inner.mean(axis=1, keepdims=True) + standard * _row_means(inner, standard)
            return inner / spread, [np.einsum("tn,tn->n", g, standard), g.sum(axis=0)]

        return standard * self.gain + self.bias, backward


class Positions(Fixed):
    """Adds sines, then cosines, of each row's place in its sequence."""

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        speeds = np.geomspace(1, 1 / SLOWEST_TURN, x.shape[1] // 2, dtype=x.dtype)
        angles = np.outer(batch.places.astype(x.dtype), speeds)
        return x + np.hstack([np.sin(angles), np.cos(angles)]), lambda g: (g, [])


@dataclass
class Attention(Fixed):
    """Each row holds a query, a key and a value, which are shared out among the heads.

    It becomes a mean of its sequence's values, weighted by how well their keys fit its query.
    """

    heads: int

    def forward(self, x: np.ndarray, batch: Batch) -> tuple[np.ndarray, Backward]:
        queries, keys, values = parts = x.reshape(len(x), 3, self.heads, -1).transpose(1, 2, 0, 3)
        y, scale = np.empty((len(x), self.heads, keys.shape[2]), x.dtype), keys.shape[2] ** -0.5
        all_shares = []
        for rows in batch.sequences:
            shares = scale * queries[:, rows] @ keys[:, rows].mT
            shares -= shares.max(axis=2, keepdims=True)
            np.exp(np.maximum(shares, -30, out=shares), out=shares)  # denormal numbers are slow
            shares /= shares.sum(axis=2, keepdims=True)
            y[rows] = (shares @ values[:, rows]).swapaxes(0, 1)
            all_shares.append(shares)

        def backward(g: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
            g, total = g.reshape(y.shape), np.empty_like(parts)
            usual, g = np.einsum("thn,thn->ht", g, y)[:, :, None], g.swapaxes(0, 1)
            for rows, shares in zip(batch.sequences, all_shares, strict=True):
                fits = scale * shares * (g[:, rows] @ values[:, rows].mT - usual[:, rows])
                total[0, :, rows] = fits @ keys[:, rows]
                total[1, :, rows] = fits.mT @ queries[:, rows]
                total[2, :, rows] = shares.mT @ g[:, rows]
            return total.transpose(2, 0, 1, 3).reshape(x.shape), []

        return y.reshape(len(x), -1), backward


def _row_means(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of the two's product."""
    return np.einsum("tn,tn->t", a, b)[:, None] / a.shape[1]
