"""What the Gaussian backends share: a mixture density for each label."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from asr.acoustic.scorer import Backend, Options
from asr.learn.mixture import Mixture, Smoothing, log_sum_exp

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

UNUSED = 1e-30  # the weight of a component that only fills up the arrays
BLOCK_SCORES = 200_000  # components × frames that fit the cache
ADAPTATION_FRAMES = 10  # as many frames as this move a mean halfway


def smoothing_for(variance: np.ndarray) -> Smoothing:
    """Given the variance of all frames. Half of it is usual within one label."""
    return Smoothing(floor=0.01 * variance, prior=0.5 * variance, prior_count=10, least_count=8)


def centred_frames(data: "LabelledFrames", label: int) -> np.ndarray:
    """The frames that a label learns from; for one that has none, a sample of all."""
    rows = data.rows[label] if len(data.rows[label]) else data.rows[data.general[label]]
    points = data.features[rows] if len(rows) else data.features[:: len(data.features) // 50 + 1]
    return points - data.centre


@dataclass(frozen=True, eq=False)
class DensityScorer(Backend):
    centre: np.ndarray  # taken from the features first, so that squares stay exact in 32 bits
    weights: np.ndarray  # (components, labels)
    means: np.ndarray  # (components, labels, D)
    covariances: np.ndarray  # (components, labels, D), or (components, labels, D, D)
    has_covariances = True

    @classmethod
    def of(
        cls, labels: Sequence[str], centre: np.ndarray, mixtures: Sequence[Mixture], **more: Any
    ) -> Self:
        ranks = np.arange(max(len(mixture.weights) for mixture in mixtures))
        weights, means, covariances = (
            np.stack([getattr(m, name).take(ranks, 0, mode="clip") for m in mixtures], axis=1)
            for name in ("weights", "means", "covariances")
        )
        weights[ranks[:, None] >= [len(mixture.weights) for mixture in mixtures]] = UNUSED
        arrays = (array.astype(np.float32) for array in (weights, means, covariances))
        return cls(labels, centre, *arrays, **more)

    @cached_property
    def _components(self) -> Mixture:
        arrays = (self.weights, self.means, self.covariances)
        return Mixture(*(array.reshape(-1, *array.shape[2:]) for array in arrays))

    def batch_costs(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        costs = np.empty((len(features), len(self.labels)), np.float32)
        block = 4096 if self._components.full else max(64, BLOCK_SCORES // self.weights.size)
        for at in range(0, len(features), block):
            joint = self._components.log_joint(features[at : at + block] - self.centre)
            likelihoods = log_sum_exp(joint.reshape(*self.weights.shape, -1))
            np.negative(likelihoods.T, out=costs[at : at + block])
        return costs

    def adapted(self, data: "LabelledFrames", options: Options) -> Self:
        """One shift for all means, then a maximum a posteriori step for each."""
        counts, sums = np.zeros((*self.weights.shape, 1)), np.zeros(self.means.shape)
        for label, rows in enumerate(data.rows):
            if len(rows):
                arrays = (self.weights, self.means, self.covariances)
                mixture = Mixture(*(array[:, label] for array in arrays))
                seen = mixture.expect(data.features[rows] - self.centre)
                counts[:, label, 0], sums[:, label] = seen.counts, seen.sums
        shift = (sums - counts * self.means).sum(axis=(0, 1)) / (counts.sum() + 100)
        means = (sums + ADAPTATION_FRAMES * (self.means + shift)) / (counts + ADAPTATION_FRAMES)
        return replace(self, means=means.astype(np.float32))
