"""Gaussian mixtures, trained by expectation-maximisation. Points are (n, D)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Statistics:
    """What EM needs to know of some points. Those of two sets of points add up."""

    counts: np.ndarray  # (K,)
    sums: np.ndarray  # (K, D)
    squares: np.ndarray  # (K, D), or (K, D, D) for full covariances
    log_likelihood: float = 0.0

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(
            self.counts + other.counts,
            self.sums + other.sums,
            self.squares + other.squares,
            self.log_likelihood + other.log_likelihood,
        )

    @classmethod
    def of(
        cls, points: np.ndarray, shares: np.ndarray, full: bool, log_likelihood: float = 0.0
    ) -> "Statistics":
        """`shares` (K, n) says how much of each point belongs to each component."""
        if full:
            squares = np.stack([(points.T * share) @ points for share in shares])
        else:
            squares = shares @ points**2
        return cls(shares.sum(axis=1), shares @ points, squares, log_likelihood)


@dataclass(frozen=True)
class Smoothing:
    """Keeps covariances from collapsing. The default is plain maximum likelihood."""

    floor: np.ndarray | float = 0.0  # the least variance; for full covariances, a ridge
    prior: np.ndarray | float = 0.0  # variances to shrink towards ...
    prior_count: float = 0.0  # ... as if this many points had them
    least_count: float = 1e-6  # a component with fewer points is starved, and dropped


PLAIN = Smoothing()


@dataclass(frozen=True)
class Mixture:
    weights: np.ndarray  # (K,)
    means: np.ndarray  # (K, D)
    covariances: np.ndarray  # (K, D) variances, or (K, D, D)

    @property
    def full(self) -> bool:
        return self.covariances.ndim == 3

    def take(self, rows: np.ndarray) -> "Mixture":
        return Mixture(self.weights[rows], self.means[rows], self.covariances[rows])

    @cached_property
    def _terms(self) -> tuple[np.ndarray, np.ndarray]:
        """Each component's constant, and its whitening matrix or its slopes for x and x²."""
        constants = np.log(self.weights) - 0.5 * self.means.shape[1] * np.log(2 * np.pi)
        if self.full:
            roots = np.linalg.cholesky(self.covariances)
            return constants - np.log(np.einsum("kii->ki", roots)).sum(axis=1), np.linalg.inv(roots)
        precisions = 1 / self.covariances
        constants -= 0.5 * (np.log(self.covariances) + self.means**2 * precisions).sum(axis=1)
        return constants, np.hstack([self.means * precisions, -0.5 * precisions])

    def log_joint(self, points: np.ndarray) -> np.ndarray:
        """log(weight × density), (K, n). A singular covariance raises `LinAlgError`."""
        points = points.astype(np.result_type(points, np.float32), copy=False)
        constants, matrices = (term.astype(points.dtype, copy=False) for term in self._terms)
        if self.full:
            joint = np.empty((len(constants), len(points)), points.dtype)
            for row, mean, whitener in zip(joint, self.means, matrices, strict=True):
                whitened = (points - mean.astype(points.dtype)) @ whitener.T
                row[:] = -0.5 * np.einsum("nd,nd->n", whitened, whitened)
        else:
            joint = matrices @ np.hstack([points, points**2]).T
        joint += constants[:, None]
        return joint

    def log_likelihood(self, points: np.ndarray) -> np.ndarray:
        return log_sum_exp(self.log_joint(points))

    def expect(self, points: np.ndarray) -> Statistics:
        """The E step."""
        joint = self.log_joint(points)
        total = log_sum_exp(joint.copy())
        return Statistics.of(points, np.exp(joint - total), self.full, float(total.sum()))

    def split(self, count: int) -> "Mixture":
        """Up to `count` components, by halving the heaviest ones."""
        heaviest = np.argsort(-self.weights, kind="stable")[: max(count - len(self.weights), 0)]
        variances = np.einsum("kii->ki", self.covariances) if self.full else self.covariances
        step = np.zeros_like(self.means)
        step[heaviest] = 0.3 * np.sqrt(variances[heaviest])
        weights = self.weights.copy()
        weights[heaviest] /= 2
        return Mixture(
            np.concatenate([weights, weights[heaviest]]),
            np.concatenate([self.means - step, (self.means + step)[heaviest]]),
            np.concatenate([self.covariances, self.covariances[heaviest]]),
        )


def sums_by_group(points: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The groups that have points, and the sum of each one's points."""
    order = np.argsort(groups, kind="stable")
    present, firsts = np.unique(groups[order], return_index=True)
    return present, np.add.reduceat(points[order], firsts, dtype=float)


def log_sum_exp(values: np.ndarray) -> np.ndarray:
    """Over the first axis. Overwrites `values`."""
    if len(values) == 1:
        return values[0]
    peak = values.max(axis=0)
    values -= peak
    np.maximum(values, -60, out=values)  # smaller terms are lost anyway, and denormals are slow
    return np.log(np.exp(values, out=values).sum(axis=0)) + peak


def maximise(statistics: Statistics, smoothing: Smoothing = PLAIN) -> Mixture:
    """The M step."""
    fed = statistics.counts >= min(smoothing.least_count, statistics.counts.max())
    counts, squares = statistics.counts[fed], statistics.squares[fed]
    means = statistics.sums[fed] / counts[:, None]
    imagined = smoothing.prior_count * smoothing.prior
    if squares.ndim == 3:
        identity, sizes = np.eye(means.shape[1]), counts[:, None, None]
        scatter = squares - sizes * means[:, :, None] * means[:, None, :] + imagined * identity
        covariances = scatter / (sizes + smoothing.prior_count) + smoothing.floor * identity
    else:
        sizes = counts[:, None]
        scatter = squares - sizes * means**2 + imagined
        covariances = np.maximum(scatter / (sizes + smoothing.prior_count), smoothing.floor)
    return Mixture(counts / counts.sum(), means, covariances)


def single_gaussian(
    points: np.ndarray, *, full: bool = False, smoothing: Smoothing = PLAIN
) -> Mixture:
    everything = np.ones((1, len(points)), points.dtype)
    return maximise(Statistics.of(points, everything, full), smoothing)


def run_em(
    mixture: Mixture, points: np.ndarray, iterations: int, smoothing: Smoothing = PLAIN
) -> tuple[Mixture, list[float]]:
    """The improved mixture, and the log likelihood before each iteration."""
    history = []
    for _ in range(iterations):
        statistics = mixture.expect(points)
        history.append(statistics.log_likelihood)
        mixture = maximise(statistics, smoothing)
    return mixture, history


def grow_mixture(
    points: np.ndarray,
    count: int,
    *,
    full: bool = False,
    smoothing: Smoothing = PLAIN,
    iterations: int = 4,
) -> Mixture:
    """From one Gaussian to at most `count`, doubling and running EM in turn."""
    mixture, size = single_gaussian(points, full=full, smoothing=smoothing), 1
    while size < count:
        size = min(2 * size, count)
        mixture, _ = run_em(mixture.split(size), points, iterations, smoothing)
    return mixture
