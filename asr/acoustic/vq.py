"""Vector quantisation: a k-means codebook, and P(codeword | label) from smoothed counts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from asr.acoustic.projection import ProjectedScorer
from asr.acoustic.scorer import Defaults, Options
from asr.learn.kmeans import kmeans, nearest

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

MOST_CODEWORDS, FRAMES_A_CODEWORD = 512, 20
MOST_CLUSTERED = 25_000  # frames; more change the codebook little
NEIGHBOUR_FRAMES = 20  # the weight of the guess from nearby codewords
ADAPTATION_WEIGHT = 5  # how many training frames one of the speaker's own is worth


@dataclass(frozen=True, eq=False)
class VqScorer(ProjectedScorer):
    codebook: np.ndarray  # (codewords, D)
    counts: np.ndarray  # (codewords, labels)
    defaults = Defaults(language_weight=4.0, acoustic_scale=1.0)

    @classmethod
    def estimate(cls, data: "LabelledFrames", options: Options) -> dict[str, Any]:
        rng = np.random.default_rng(options.seed)
        points = data.features[rng.permutation(len(data.features))[:MOST_CLUSTERED]]
        size = min(MOST_CODEWORDS, len(points) // FRAMES_A_CODEWORD + 2)
        codebook = kmeans(points, size, rng, iterations=10)
        counts, shares = _count(data, codebook), data.general_shares
        totals = counts.sum(axis=0) + 1e-6
        general = (counts / totals)[:, data.general] * totals * shares / (1 - shares)
        return {"codebook": codebook, "counts": (counts + general).astype(np.float32)}

    def adapted(self, data: "LabelledFrames", options: Options) -> Self:
        counts = _count(self.projected(data), self.codebook)
        return replace(self, counts=self.counts + ADAPTATION_WEIGHT * counts)

    def batch_costs(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return self._table[_quantise(self.project(features, lengths), self.codebook)]

    @cached_property
    def _table(self) -> np.ndarray:
        """-log P(codeword | label). A codeword that a label never had borrows from similar ones."""
        norms = (self.codebook**2).sum(axis=1)
        distances = norms + norms[:, None] - 2 * self.codebook @ self.codebook.T
        likeness = np.exp(-np.clip(8 * distances / (distances.mean() + 1e-6), 0, 30))
        guess = (likeness / likeness.sum(axis=0)) @ self.counts + 1e-4
        smoothed = self.counts + NEIGHBOUR_FRAMES * guess / guess.sum(axis=0)
        return -np.log(smoothed / smoothed.sum(axis=0))


def _quantise(points: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    blocks = np.array_split(points, len(points) // 1024 + 1)
    return np.concatenate([nearest(block, codebook) for block in blocks])


def _count(data: "LabelledFrames", codebook: np.ndarray) -> np.ndarray:
    codes, size = _quantise(data.features, codebook), len(codebook)
    return np.array([np.bincount(codes[rows], minlength=size) for rows in data.rows], "f4").T
