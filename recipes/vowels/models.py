"""Mixtures for one vowel, and the maximum-likelihood choice between two."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from asr.learn.mixture import Mixture, Smoothing, run_em

ITERATIONS = 100
FOLDS = 10
RESOLUTION = 10.0  # Hz; most measurements are rounded to this
FLOOR = Smoothing(floor=RESOLUTION**2)


@dataclass(frozen=True)
class Model:
    """A mixture over `points @ basis`."""

    mixture: Mixture
    history: list[float]  # the log likelihood before each iteration
    basis: np.ndarray

    def log_likelihood(self, points: np.ndarray) -> np.ndarray:
        return self.mixture.log_likelihood(points @ self.basis)

    @property
    def matrices(self) -> np.ndarray:
        covariances = self.mixture.covariances
        return covariances if self.mixture.full else np.stack([np.diag(s) for s in covariances])

    def in_f1_f2(self) -> Mixture:
        """The distribution of the first two columns alone."""
        rows = self.basis[:2]
        return Mixture(
            self.mixture.weights, self.mixture.means @ rows.T, rows @ self.matrices @ rows.T
        )


Trainer = Callable[[np.ndarray, int, np.random.Generator], Model]


def random_start(points: np.ndarray, k: int, rng: np.random.Generator, full: bool) -> Mixture:
    """Means at k of the points; equal weights; the data's variances divided by k."""
    variances = np.maximum(points.var(axis=0) / k, RESOLUTION**2)
    covariance = np.diag(variances) if full else variances
    means = rng.choice(points, k, replace=len(points) < k)
    return Mixture(np.full(k, 1 / k), means, np.stack([covariance] * k))


def diagonal(points: np.ndarray, k: int, rng: np.random.Generator) -> Model:
    """Diagonal covariances. The floor stops a component from shrinking onto one value."""
    start = random_start(points, k, rng, full=False)
    return Model(*run_em(start, points, ITERATIONS, FLOOR), np.eye(points.shape[1]))


def full(points: np.ndarray, k: int, rng: np.random.Generator, smoothing: Smoothing) -> Model:
    start = random_start(points, k, rng, full=True)
    return Model(*run_em(start, points, ITERATIONS, smoothing), np.eye(points.shape[1]))


def ridge(points: np.ndarray, k: int, rng: np.random.Generator) -> Model:
    """Adds (10 Hz)² to the diagonal of each covariance after every M step."""
    return full(points, k, rng, FLOOR)


def prior(points: np.ndarray, k: int, rng: np.random.Generator) -> Model:
    """Gives each component one imagined point that has the data's own variances."""
    variances = np.maximum(points.var(axis=0), RESOLUTION**2)
    return full(points, k, rng, Smoothing(prior=variances, prior_count=1))


def projection(points: np.ndarray, k: int, rng: np.random.Generator) -> Model:
    """Fits in the plane that the data spans. The ridge is only against one-point components."""
    basis = np.linalg.svd(points, full_matrices=False)[2][:2].T
    return replace(ridge(points @ basis, k, rng), basis=basis)


def classify(models: Sequence[Model], points: np.ndarray) -> np.ndarray:
    """1 where p(x; θ1) ≥ p(x; θ2), else 2."""
    first, second = (model.log_likelihood(points) for model in models)
    return np.where(first >= second, 1, 2)


def classification_matrix(models: Sequence[Model], f1: np.ndarray, f2: np.ndarray) -> np.ndarray:
    """M[i, j] is the class of the point (f1[i], f2[j])."""
    grid = np.stack(np.meshgrid(f1, f2, indexing="ij"), axis=-1)
    return classify(models, grid.reshape(-1, 2)).reshape(len(f1), len(f2))


@dataclass(frozen=True)
class Pair:
    """The rows of phonemes 1 and 2."""

    points: np.ndarray
    phonemes: np.ndarray
    speakers: np.ndarray | None

    def rows(self, chosen: np.ndarray) -> "Pair":
        speakers = None if self.speakers is None else self.speakers[chosen]
        return Pair(self.points[chosen], self.phonemes[chosen], speakers)

    def of(self, phoneme: int) -> np.ndarray:
        return self.points[self.phonemes == phoneme]

    def train(self, trainer: Trainer, k: int, rng: np.random.Generator) -> list[Model]:
        return [trainer(self.of(phoneme), k, rng) for phoneme in (1, 2)]

    def error(self, models: Sequence[Model]) -> float:
        return float((classify(models, self.points) != self.phonemes).mean())

    def held_out_error(self, trainer: Trainer, k: int, rng: np.random.Generator) -> float:
        """Each tenth of the speakers is classified by models of the others. NaN if impossible."""
        if self.speakers is None:
            return np.nan
        # Numbered by first appearance, so that the folds do not depend on how names are spelled.
        _, first, numbers = np.unique(self.speakers, return_index=True, return_inverse=True)
        folds, wrong = rng.permutation(len(first))[first.argsort().argsort()[numbers]] % FOLDS, 0.0
        for fold in np.unique(folds):
            known, new = self.rows(folds != fold), self.rows(folds == fold)
            if len(set(known.phonemes)) < 2:
                return np.nan
            wrong += new.error(known.train(trainer, k, rng)) * len(new.points)
        return wrong / len(self.points)
