"""hmmlearn's GMMHMM, left to right, one a unit. The states of all of them are the labels."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from asr.acoustic.densities import SMOOTHING, DensityScorer, frames_of, pack
from asr.acoustic.scorer import Defaults, Options
from asr.errors import OptionError
from asr.learn.mixture import Mixture, grow_mixture

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames

STATES, ITERATIONS = 3, 4
MOST_COMPONENTS, FRAMES_A_COMPONENT = 4, {"diag": 60, "full": 400}
MOST_SEGMENTS = 400  # of one unit; hmmlearn spends most of its time on each segment's overhead


@dataclass(frozen=True, eq=False)
class GmmHmmScorer(DensityScorer):
    self_loops: np.ndarray  # (units, STATES), for the duration model
    defaults = Defaults(states=1)

    @classmethod
    def estimate(cls, data: "LabelledFrames", options: Options) -> dict[str, Any]:
        units = zip(data.rows, frames_of(data), strict=True)
        hmms = [_fit_unit(_segments(*unit, data.lengths), options) for unit in units]
        labels = [f"{unit}_{state}" for unit in data.labels for state in range(1, STATES + 1)]
        mixtures = [mixture for states, _ in hmms for mixture in states]
        return pack(mixtures) | {
            "labels": labels,
            "general": (STATES * data.general[:, None] + np.arange(STATES)).ravel(),
            "shares": data.general_shares.repeat(STATES),
            "self_loops": np.array([loops for _, loops in hmms]),
        }

    def state_loops(self) -> np.ndarray:
        return self.self_loops


def _segments(rows: np.ndarray, frames: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    """The unit's occurrences, each stretched if it has fewer frames than there are states."""
    breaks = (np.diff(rows) > 1) | np.isin(rows[1:], np.cumsum(lengths))
    segments = np.split(frames, np.flatnonzero(breaks) + 1)
    segments = segments[:: len(segments) // MOST_SEGMENTS + 1]
    return [
        segment.repeat(-(-STATES // len(segment)), axis=0).astype(float) for segment in segments
    ]


@contextmanager
def _quietly() -> Iterator[None]:
    """hmmlearn warns of overfitting, even where priors prevent it."""
    logger = logging.getLogger("hmmlearn")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _fit_unit(segments: list[np.ndarray], options: Options) -> tuple[list[Mixture], np.ndarray]:
    """The states' mixtures and self-loops, by Baum-Welch from segments cut in equal parts."""
    try:
        from hmmlearn.hmm import GMMHMM
    except ImportError:
        raise OptionError(
            "gmmhmm needs hmmlearn to train: pip install hmmlearn (on Python 3.14 that takes a "
            "C++ compiler), or choose the backend mog",
            "backend",
        ) from None

    points, lengths = np.concatenate(segments), [len(segment) for segment in segments]
    states = np.concatenate([STATES * np.arange(length) // length for length in lengths])
    full = options.covariance == "full"
    size = np.clip(
        len(points) // STATES // FRAMES_A_COMPONENT[options.covariance], 1, MOST_COMPONENTS
    )
    mixtures = [
        grow_mixture(points[states == state], size, full=full, smoothing=SMOOTHING).split(size)
        for state in range(STATES)
    ]
    size = min(len(mixture.weights) for mixture in mixtures)
    loops = np.full(STATES, np.clip(1 - STATES / np.mean(lengths), 0.1, 0.95))

    class Started(GMMHMM):
        def _init(self, X: np.ndarray, lengths: object = None) -> None:
            self.n_features = X.shape[1]  # hmmlearn's own start would run k-means, to no use

    # hmmlearn's priors, set so that they shrink covariances as SMOOTHING does.
    width = points.shape[1]
    imagined = np.full(width, SMOOTHING.prior_count * SMOOTHING.prior, float)
    hmm = Started(
        STATES,
        int(size),
        covariance_type=options.covariance,
        n_iter=ITERATIONS,
        params="tmcw",
        weights_prior=2.0,
        transmat_prior=1.1,
        covars_prior=np.diag(imagined) if full else SMOOTHING.prior_count / 2 - 1.5,
        covars_weight=SMOOTHING.prior_count - width - 2 if full else imagined / 2,
        means_prior=points.mean(axis=0),
        means_weight=0.01,
    )
    hmm.startprob_ = np.eye(STATES)[0]
    hmm.transmat_ = np.diag([*loops[:-1], 1]) + np.diag(1 - loops[:-1], 1)
    hmm.weights_ = np.array([m.weights[:size] / m.weights[:size].sum() for m in mixtures])
    hmm.means_ = np.array([mixture.means[:size] for mixture in mixtures])
    hmm.covars_ = np.array([mixture.covariances[:size] for mixture in mixtures])
    with _quietly():
        hmm.fit(points, lengths)
    if all(np.isfinite(array).all() for array in (hmm.means_, hmm.covars_, hmm.transmat_)):
        floor = SMOOTHING.floor * (np.eye(width) if full else 1)
        mixtures = list(map(Mixture, hmm.weights_, hmm.means_, hmm.covars_ + floor))
        # hmmlearn never leaves the last state, so its stay is what remains of the mean length.
        loops[:-1] = np.diag(hmm.transmat_)[:-1].clip(0.1, 0.95)
        loops[-1] = 1 - 1 / np.clip(np.mean(lengths) - (1 / (1 - loops[:-1])).sum(), 1.2, 20)
    return mixtures, loops
