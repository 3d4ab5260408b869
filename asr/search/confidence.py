"""Where each recognized word ends, and how likely it is to be right.

A grammar always yields its least bad sentence. So each word is compared with what the scorer would
have chosen freely, frame by frame, and that evidence is calibrated on held-out speech.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from asr.formats.lexicon import GARBAGE
from asr.search.paths import NO_LABEL, Paths

BLOCK_SCORES = 100_000
LOWEST_LOG = -20  # of a likelihood, against the frame's best


class WordFrames:
    """The frames of each word on some paths: those before the next word that are not silent."""

    def __init__(self, paths: Paths, lengths: np.ndarray, silent: np.ndarray) -> None:
        self.paths, self.count = paths, len(paths.words)
        rows = np.flatnonzero((paths.labels != NO_LABEL) & ~silent[paths.labels])
        owners = np.searchsorted(paths.word_frames, rows, side="right") - 1
        limits = np.append(np.cumsum(lengths)[paths.word_utterances], 0)
        inside = rows < limits[owners]
        self.rows, self.owners = rows[inside], owners[inside]
        self.ends = paths.word_frames + 1
        np.maximum.at(self.ends, self.owners, self.rows + 1)

    def evidence(self, costs: np.ndarray, names: Sequence[str], scale: float) -> np.ndarray:
        """(words, 3), each a mean over the word's frames; lower is better. `costs` are relative.

        First, -log of the share of the likelihood that goes to any of the word's labels.
        Second, by how much the path's own label falls short of the best.
        Third, the log odds of garbage against the word's labels, or 0 if `names` has no garbage.
        The first two are about 0 for any sound that the scorer takes for the word; this one is not.
        """
        labels = self.paths.labels[self.rows]
        used = np.zeros((self.count, costs.shape[1]), np.float32)
        used[self.owners, labels] = 1
        (own, total), block = np.empty((2, len(self.rows))), BLOCK_SCORES // costs.shape[1] + 1
        for part in (slice(at, at + block) for at in range(0, len(self.rows), block)):
            likelihoods = costs.take(self.rows[part], axis=0)
            likelihoods *= -scale
            np.exp(np.maximum(likelihoods, LOWEST_LOG, out=likelihoods), out=likelihoods)
            own[part] = np.einsum("tn,tn->t", likelihoods, used.take(self.owners[part], axis=0))
            total[part] = np.einsum("tn->t", likelihoods)
        columns = [np.log(total / own), scale * costs[self.rows, labels], np.zeros(len(own))]
        if GARBAGE in names:
            garbage = -scale * costs[self.rows, names.index(GARBAGE)]
            columns[2] = np.maximum(garbage, LOWEST_LOG) - np.log(own)
        frames = np.bincount(self.owners, minlength=self.count).clip(1)
        sums = [np.bincount(self.owners, column, self.count) for column in columns]
        return np.column_stack(sums) / frames[:, None]


@dataclass(frozen=True)
class Calibration:
    """A logistic regression on the evidence. Its default is about the mean share of likelihood."""

    scale: float = 1.0
    weights: Sequence[float] = (0.0, -1.0, 0.0, 0.0)
    threshold: float = 0.0  # an utterance whose confidence is lower is rejected
    word_odds: Mapping[str, float] = field(default_factory=dict)  # added to those words' log odds

    def confidences(self, evidence: np.ndarray, words: Sequence[str] = ()) -> np.ndarray:
        extra = [self.word_odds.get(word, 0.0) for word in words] or 0.0
        return _logistic(_regressors(evidence) @ np.asarray(self.weights) + extra)

    def fitted(self, evidence: np.ndarray, right: np.ndarray, counts: np.ndarray) -> "Calibration":
        """By Newton's method, staying near the present weights where the data says little."""
        x, prior = _regressors(evidence), np.array(self.weights)
        weights, pull = prior.copy(), 0.5 * np.eye(len(prior))
        for _ in range(60):
            p = _logistic(x @ weights)
            slope = x.T @ (counts * (p - right)) + pull @ (weights - prior)
            step = np.linalg.solve((x.T * counts * p * (1 - p)) @ x + pull, slope)
            weights -= step / max(1, 2 * np.abs(step).max())
        return replace(self, weights=tuple(weights.round(4).tolist()))


def overall(confidences: Sequence[float]) -> float:
    """An utterance's confidence: its words' mean, leaving out the most doubtful one in four."""
    kept = sorted(confidences)[len(confidences) // 4 :]
    return round(sum(kept) / (len(kept) or 1), 3)


def _regressors(evidence: np.ndarray) -> np.ndarray:
    logs = np.log(evidence[:, :2] + np.array([0.05, 0.2]))
    return np.column_stack([np.ones(len(evidence)), logs, evidence[:, 2]])


def _logistic(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)
