"""Many mixtures of different sizes, scored by one matrix product."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asr.batches import positions, starts_of
from asr.learn.mixture import Mixture, log_sum_exp

BLOCK_SCORES = 200_000  # components × points that fit the cache


@dataclass(frozen=True, eq=False)
class MixtureSet:
    components: Mixture  # those of all the mixtures, end to end
    sizes: np.ndarray  # how many each mixture has

    def rows(self, chosen: np.ndarray) -> np.ndarray:
        """Where the components of these mixtures are."""
        return self._firsts[chosen].repeat(self.sizes[chosen]) + positions(self.sizes[chosen])

    def take(self, chosen: np.ndarray) -> "MixtureSet":
        return MixtureSet(self.components.take(self.rows(chosen)), self.sizes[chosen])

    def costs(self, points: np.ndarray) -> np.ndarray:
        """Negative log likelihoods, (points, mixtures)."""
        groups, components = self._by_size
        block = 4096 if components.full else max(128, BLOCK_SCORES // len(components.weights))
        costs = np.empty((len(points), len(self.sizes)), np.float32)
        for at in range(0, len(points), block):
            joint, first = components.log_joint(points[at : at + block]), 0
            likelihoods = np.empty((len(self.sizes), joint.shape[1]), joint.dtype)
            for size, members in groups:
                own = joint[first : (first := first + size * len(members))]
                likelihoods[members] = log_sum_exp(own.reshape(size, len(members), -1))
            np.negative(likelihoods.T, out=costs[at : at + block])
        return costs

    @cached_property
    def _firsts(self) -> np.ndarray:
        return starts_of(self.sizes)

    @cached_property
    def _by_size(self) -> tuple[list[tuple[int, np.ndarray]], Mixture]:
        """The mixtures of each size, and the components in an order that sums them together."""
        groups = [(n, np.flatnonzero(self.sizes == n)) for n in sorted(set(self.sizes.tolist()))]
        rows = [self._firsts[members] + np.arange(size)[:, None] for size, members in groups]
        return groups, self.components.take(np.concatenate(rows, axis=None))
