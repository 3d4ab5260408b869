"""What the Gaussian backends share: a mixture density for each label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from asr.acoustic.projection import ProjectedScorer
from asr.acoustic.scorer import Options
from asr.learn.mixture import Mixture, Smoothing, log_sum_exp
from asr.learn.mixture_set import BLOCK_SCORES, MixtureSet

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

# After the projection, the usual variance within a label is 1.
SMOOTHING = Smoothing(floor=0.05, prior=1.0, prior_count=30, least_count=8)
# In adaptation, as many frames as these move the map of all features, or one mean, halfway.
UNMOVED_FRAMES, ADAPTATION_FRAMES = 400, 10


def frames_of(data: "LabelledFrames") -> Iterator[np.ndarray]:
    """The frames that each label learns from; for one that has none, a sample of all."""
    for own, general in zip(data.rows, data.general, strict=True):
        rows = own if len(own) else data.rows[general]
        yield data.features[rows] if len(rows) else data.features[:: len(data.features) // 50 + 1]


def pack(mixtures: Sequence[Mixture]) -> dict[str, Any]:
    """The fields of a `DensityScorer` in which each label has just its own mixture."""
    sizes = np.array([len(mixture.weights) for mixture in mixtures])
    return {"sizes": sizes, "general": np.arange(len(sizes)), "shares": np.zeros(len(sizes))} | {
        name: np.concatenate([getattr(mixture, name) for mixture in mixtures], dtype=np.float32)
        for name in ("weights", "means", "covariances")
    }


@dataclass(frozen=True, eq=False)
class DensityScorer(ProjectedScorer):
    sizes: np.ndarray  # how many components each label has; they lie end to end
    weights: np.ndarray  # (components,)
    means: np.ndarray  # (components, D)
    covariances: np.ndarray  # (components, D), or (components, D, D)
    general: np.ndarray  # for each label, one whose mixture is interpolated with its own ...
    shares: np.ndarray  # ... with this weight
    has_covariances = True

    @cached_property
    def mixtures(self) -> MixtureSet:
        return MixtureSet(Mixture(self.weights, self.means, self.covariances), self.sizes)

    def batch_costs(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        costs, tied = self.mixtures.costs(self.project(features, lengths)), self.shares.nonzero()[0]
        if len(tied):
            pairs = np.stack([tied, self.general[tied]])
            weights = np.log([1 - self.shares[tied], self.shares[tied]], dtype=np.float32)
            for block in np.array_split(costs, 2 * costs.size // BLOCK_SCORES + 1):
                block[:, tied] = -log_sum_exp(weights[:, :, None] - block.T[pairs]).T
        return costs

    def adapted(self, data: "LabelledFrames", options: Options) -> Self:
        """fMLLR, and then a maximum a posteriori step for each mean if the labels are true.

        That step would learn a wrong label by heart, while one map for all labels cannot.
        """
        from asr.learn.fmllr import fmllr

        points, every = self.project(data.features, data.lengths), self.mixtures.components
        variances = np.einsum("kii->ki", every.covariances) if every.full else every.covariances
        counts, sums = np.zeros((len(self.weights), 1)), np.zeros(self.means.shape)
        precisions, scaled_means = np.zeros((2, *points.shape), np.float32)
        for label, rows in enumerate(data.rows):
            if len(rows):
                own = self.mixtures.rows(np.array([label]))
                joint = every.take(own).log_joint(points[rows])
                shares = np.exp(joint - log_sum_exp(joint.copy()))
                counts[own, 0], sums[own] = shares.sum(axis=1), shares @ points[rows]
                precisions[rows] = shares.T @ (1 / variances[own])
                scaled_means[rows] = shares.T @ (self.means[own] / variances[own])
        prior = Mixture(self.weights * UNMOVED_FRAMES / len(self.sizes), self.means, variances)
        matrix, shift = fmllr(points, precisions, scaled_means, prior)
        means = self.means - shift
        if options.supervised:
            means = (sums @ matrix + ADAPTATION_FRAMES * means) / (counts + ADAPTATION_FRAMES)
        projection = (self.projection @ matrix).astype(np.float32)
        return replace(self, projection=projection, means=means.astype(np.float32))
