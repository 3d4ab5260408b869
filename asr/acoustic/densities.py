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
ADAPTATION_FRAMES = 10  # as many frames as this move a mean halfway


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
        """One shift for all means, then a maximum a posteriori step for each."""
        points = self.project(data.features, data.lengths)
        counts, sums = np.zeros((len(self.weights), 1)), np.zeros(self.means.shape)
        for label, rows in enumerate(data.rows):
            if len(rows):
                own = self.mixtures.rows(np.array([label]))
                seen = self.mixtures.components.take(own).expect(points[rows])
                counts[own, 0], sums[own] = seen.counts, seen.sums
        shift = (sums - counts * self.means).sum(axis=0) / (counts.sum() + 100)
        means = (sums + ADAPTATION_FRAMES * (self.means + shift)) / (counts + ADAPTATION_FRAMES)
        return replace(self, means=means.astype(np.float32))
