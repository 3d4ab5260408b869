"""What the classic backends share: each frame is spliced with its neighbours, then projected."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from asr.acoustic.scorer import Backend, Options
from asr.batches import positions, split

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

OFFSETS = (-6, -3, 0, 3, 6)  # of the frames that are spliced
MOST_SPLICED = 256  # features; a frame that would make more, such as an encoder's, stays alone
FRAMES_A_FEATURE = 50  # with less data, splicing learns the speakers and not the words
DIMENSIONS = 56
CLASS_FRAMES = 3  # a label that lasts longer is cut into as many as three classes
HEAVIEST_CLASS = 5  # times the mean class; without a limit, silence would decide
SHRINKAGE = 5.0  # for each spliced feature, this many imagined frames show no correlations
POOLED_FRAMES = 100  # MLLT takes each class to have these too, with the pooled covariance
BLOCK_FRAMES = 4096


@dataclass(frozen=True, eq=False)
class ProjectedScorer(Backend):
    centre: np.ndarray  # taken from the features first, so that squares stay exact in 32 bits
    offsets: Sequence[int]
    projection: np.ndarray  # (offsets × features, D); within a label, variances become about 1

    @classmethod
    def fit(cls, data: "LabelledFrames", options: Options) -> Self:
        affordable = min(MOST_SPLICED, len(data.features) / data.copies / FRAMES_A_FEATURE)
        offsets = OFFSETS if len(OFFSETS) * data.features.shape[1] <= affordable else (0,)
        bare = ProjectedScorer(data.labels, data.centre, offsets, _estimate(data, offsets))
        return cls(**vars(bare) | cls.estimate(bare.projected(data), options))

    @classmethod
    def estimate(cls, data: "LabelledFrames", options: Options) -> dict[str, Any]:
        """The subclass's own fields, from frames that are already projected."""
        raise NotImplementedError

    def project(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        points = np.empty((len(features), self.projection.shape[1]), np.float32)
        for rows, block in _spliced(features, lengths, self.centre, self.offsets):
            np.matmul(block, self.projection, out=points[rows])
        return points

    def projected(self, data: "LabelledFrames") -> "LabelledFrames":
        return replace(data, features=self.project(data.features, data.lengths), augment=None)


def _spliced(
    features: np.ndarray, lengths: np.ndarray, centre: np.ndarray, offsets: Sequence[int]
) -> Iterator[tuple[slice, np.ndarray]]:
    """Blocks of rows, and their centred frames side by side. Edge frames are repeated."""
    before = positions(lengths)[:, None]
    after = lengths.repeat(lengths)[:, None] - 1 - before
    for at in range(0, len(features), BLOCK_FRAMES):
        rows = slice(at, at + BLOCK_FRAMES)
        steps = np.clip(offsets, -before[rows], after[rows])
        block = features.take(at + np.arange(len(steps))[:, None] + steps, axis=0) - centre
        yield rows, block.reshape(len(steps), -1)


def _classes(data: "LabelledFrames") -> np.ndarray:
    """For each frame, a number for its label and for its place in that label's run."""
    begins = (np.diff(data.targets, prepend=-1) != 0) | (positions(data.lengths) == 0)
    runs = np.diff(np.flatnonzero(begins), append=len(begins))
    parts = int(np.clip(np.median(runs) // CLASS_FRAMES, 1, 3))
    classes = parts * data.targets + parts * positions(runs) // runs.repeat(runs)
    return np.unique(classes, return_inverse=True)[1]


def _estimate(data: "LabelledFrames", offsets: Sequence[int]) -> np.ndarray:
    """LDA, and then MLLT."""
    from asr.learn.lda import lda, mllt
    from asr.learn.mixture import sums_by_group

    classes, spread = _classes(data), np.tile(data.variance, len(offsets)).astype(float) ** 0.5
    counts = np.bincount(classes)
    weights = counts.clip(max=HEAVIEST_CLASS * counts.mean())
    roots = np.sqrt(weights / counts / weights.sum()).astype(np.float32)[classes, None]
    means, scatter = np.zeros((len(counts), len(spread))), np.zeros((len(spread), len(spread)))
    for rows, block in _spliced(data.features, data.lengths, data.centre, offsets):
        seen, sums = sums_by_group(block, classes[rows])
        means[seen] += sums / counts[seen, None]
        block *= roots[rows]
        scatter += block.T @ block
    within = scatter - (means.T * weights / weights.sum()) @ means
    between = np.atleast_2d(np.cov(means.T, aweights=weights, bias=True))

    imagined = SHRINKAGE * len(spread)
    doubt = imagined / (imagined + len(classes) - len(counts))
    within = (1 - doubt) * within + np.diag((0.5 * doubt + 1e-3) * spread**2)
    matrix = lda(within, between, min(DIMENSIONS, len(spread), max(len(counts) - 1, 1)))

    scorer = ProjectedScorer(data.labels, data.centre, offsets, matrix.astype(np.float32))
    points = scorer.project(data.features, data.lengths) - (means @ matrix).astype("f4")[classes]
    groups = split(points[np.argsort(classes, kind="stable")], counts)
    pooled = POOLED_FRAMES * np.eye(matrix.shape[1], dtype=np.float32)
    covariances = np.array([(own.T @ own + pooled) / (len(own) + POOLED_FRAMES) for own in groups])
    return (matrix @ mllt(covariances, weights)).astype(np.float32)
