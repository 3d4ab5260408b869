"""Vector quantisation: a k-means codebook, and P(codeword | label) from smoothed counts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from asr.acoustic.scorer import Backend, Defaults, Options
from asr.learn.kmeans import kmeans, nearest

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

MOST_CODEWORDS, FRAMES_A_CODEWORD = 512, 20
MOST_CLUSTERED = 25_000  # frames; more change the codebook little
NEIGHBOUR_FRAMES = 20  # the weight of the guess from nearby codewords
ADAPTATION_WEIGHT = 5  # how many training frames one of the speaker's own is worth


@dataclass(frozen=True, eq=False)
class VqScorer(Backend):
    centre: np.ndarray
    scale: np.ndarray
    codebook: np.ndarray  # (codewords, D)
    counts: np.ndarray  # (codewords, labels)
    defaults = Defaults(language_weight=4.0, acoustic_scale=1.0)

    @classmethod
    def fit(cls, data: "LabelledFrames", options: Options) -> Self:
        rng, scale = np.random.default_rng(options.seed), data.variance**-0.5
        points = (rng.permutation(data.features)[:MOST_CLUSTERED] - data.centre) * scale
        size = min(MOST_CODEWORDS, len(points) // FRAMES_A_CODEWORD + 2)
        codebook = kmeans(points, size, rng, iterations=10)
        empty = cls(data.labels, data.centre, scale, codebook, np.empty(0))
        return replace(empty, counts=empty._count(data))

    def adapted(self, data: "LabelledFrames", options: Options) -> Self:
        return replace(self, counts=self.counts + ADAPTATION_WEIGHT * self._count(data))

    def batch_costs(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return self._table[self._quantise(features)]

    def _quantise(self, features: np.ndarray) -> np.ndarray:
        blocks = np.array_split(features, len(features) // 1024 + 1)
        return np.concatenate(
            [nearest((b - self.centre) * self.scale, self.codebook) for b in blocks]
        )

    def _count(self, data: "LabelledFrames") -> np.ndarray:
        codes, size = self._quantise(data.features), len(self.codebook)
        return np.array([np.bincount(codes[rows], minlength=size) for rows in data.rows], "f4").T

    @cached_property
    def _table(self) -> np.ndarray:
        """-log P(codeword | label). A codeword that a label never had borrows from similar ones."""
        norms = (self.codebook**2).sum(axis=1)
        distances = norms + norms[:, None] - 2 * self.codebook @ self.codebook.T
        likeness = np.exp(-np.clip(8 * distances / (distances.mean() + 1e-6), 0, 30))
        guess = (likeness / likeness.sum(axis=0)) @ self.counts + 1e-4
        smoothed = self.counts + NEIGHBOUR_FRAMES * guess / guess.sum(axis=0)
        return -np.log(smoothed / smoothed.sum(axis=0))
