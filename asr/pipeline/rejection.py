"""How likely a result is to be right, and whether to accept it. One rule serves every model.

A grammar always yields its least bad sentence. So its path is compared with the free path, which
takes the best label in every frame; what a frame costs more is its *shortfall*. One logistic
regression turns each word's evidence into its confidence. A second weighs all the words, and the
speech that none of them explains, into the chance that the whole result is right.
"""

from dataclasses import dataclass, replace

import numpy as np

from asr.batches import positions, starts_of
from asr.learn.logistic import fit_logistic, logistic, logit
from asr.models.model import Calibration
from asr.pipeline.results import Result
from asr.search.paths import NO_LABEL, Paths, WordFrames

BLOCK_SCORES = 100_000
LOWEST_LOG = -20  # of a likelihood, against the frame's best
WINDOW_SECONDS = 0.4  # about a short word
USUAL_STEP = 0.02  # sums over time are in frames of this length, whatever the model's


@dataclass(frozen=True)
class Evidence:
    words: np.ndarray  # a row of regressors for each word, but for other speech
    owners: np.ndarray  # each word's utterance
    utterances: np.ndarray  # a row for each, of the regressors that need no word's confidence
    unexplained: np.ndarray  # for each frame: how plainly it is speech, if the path says silence

    @classmethod
    def of(
        cls,
        paths: Paths,
        frames: WordFrames,
        costs: np.ndarray,
        lengths: np.ndarray,
        *,
        silent: np.ndarray,
        garbage: int | None,
        scale: float,
        step: float,
    ) -> "Evidence":
        """`costs` are relative. `garbage` is the column for sounds that are no word, if any."""
        along = costs[np.arange(len(costs)), paths.labels]
        shortfalls = np.where(paths.labels == NO_LABEL, 0, scale * along)
        shortfalls[frames.unjudged] = 0
        words = _word_evidence(paths, frames, costs, shortfalls, silent, garbage, scale)
        # A frame at a word's edge is often a near tie, and no single frame should decide.
        unexplained = silent[paths.labels] * (shortfalls - 1).clip(0, 5)
        missed, worst = (_worst_window(part, lengths, step) for part in (unexplained, shortfalls))
        owners = paths.word_utterances[~frames.wild]
        counts = np.bincount(owners, minlength=len(lengths))
        columns = [(missed - 15).clip(0) / 10, np.log1p(missed), np.log1p(worst), np.log1p(counts)]
        return cls(words[~frames.wild], owners, np.column_stack(columns), unexplained)

    @classmethod
    def join(cls, parts: list["Evidence"]) -> "Evidence":
        firsts = starts_of(np.array([len(part.utterances) for part in parts]))
        return cls(
            np.concatenate([part.words for part in parts]),
            np.concatenate([part.owners + at for part, at in zip(parts, firsts, strict=True)]),
            np.concatenate([part.utterances for part in parts]),
            np.concatenate([part.unexplained for part in parts]),
        )

    def confidences(self, calibration: Calibration) -> tuple[np.ndarray, np.ndarray]:
        """Those of the words, and those of the utterances."""
        words = logistic(self.words @ np.asarray(calibration.word_weights))
        return words, logistic(self._regressors(words) @ np.asarray(calibration.utterance_weights))

    def calibrated(
        self,
        prior: Calibration,
        words_right: np.ndarray,
        utterances_right: np.ndarray,
        counts: np.ndarray,
    ) -> Calibration:
        """By maximum likelihood, staying near `prior` where the data says little.

        Each utterance, and each of its words, counts as often as `counts` says.
        """
        word_weights = fit_logistic(
            self.words, words_right, counts[self.owners], prior.word_weights
        )
        regressors = self._regressors(logistic(self.words @ np.asarray(word_weights)))
        weights = fit_logistic(regressors, utterances_right, counts, prior.utterance_weights)
        return replace(prior, word_weights=word_weights, utterance_weights=weights)

    def _regressors(self, words: np.ndarray) -> np.ndarray:
        count = len(self.utterances)
        all_right = np.exp(np.bincount(self.owners, np.log(words + 1e-9), count))
        return np.column_stack([np.ones(count), logit(all_right), self.utterances])


def judged(result: Result, threshold: float) -> Result:
    """The result itself, or if it is too doubtful a rejection that keeps its text as a guess."""
    if result.status != "ok" or result.confidence >= threshold:
        return result
    return Result(result.id, "rejected", (), result.confidence, result.cost, guess=result.text)


def _word_evidence(
    paths: Paths,
    frames: WordFrames,
    costs: np.ndarray,
    shortfalls: np.ndarray,
    silent: np.ndarray,
    garbage: int | None,
    scale: float,
) -> np.ndarray:
    rows, owners, count = frames.rows, frames.owners, len(paths.words)
    labels, shortfalls = paths.labels[rows], shortfalls[rows]
    own, total = _likelihoods(costs, rows, labels, owners, count, scale)
    sizes = np.bincount(owners, minlength=count).clip(1)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(owners, values, count) / sizes

    # A word is squeezed into the wrong sound by hurrying through most of its states.
    firsts = np.flatnonzero((np.diff(labels, prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0))
    states = np.bincount(owners[firsts], minlength=count).clip(1)
    sums, worst = np.add.reduceat(shortfalls, firsts), np.zeros(count)
    np.maximum.at(worst, owners[firsts], sums)
    doubts = np.minimum.reduceat(shortfalls + np.log(total), firsts)
    odds = np.zeros(len(rows))
    if garbage is not None:
        odds = np.maximum(-scale * costs[rows, garbage], LOWEST_LOG) - np.log(own)
    silence = scale * costs[:, silent].min(axis=1, initial=-LOWEST_LOG * 100)[rows]
    gain = np.bincount(owners, silence - shortfalls, count)
    return np.column_stack(
        [
            np.ones(count),
            np.log(0.05 + mean(np.log(total / own))),  # how little of the likelihood is the word's
            np.log(0.2 + mean(shortfalls)),
            mean(odds),  # of garbage against the word
            np.log(10 / gain.clip(1, 10)),  # how nearly silence would do as well
            np.log(
                0.3 + np.bincount(owners[firsts], doubts, count) / states
            ),  # at each state's best
            np.log1p(worst),  # the shortfall of its worst state
            np.log1p(sizes * mean(shortfalls)),
            np.log(states),
            np.log(sizes / states),
            np.log(gain.clip(1)),
        ]
    )


def _likelihoods(
    costs: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    owners: np.ndarray,
    count: int,
    scale: float,
) -> np.ndarray:
    """For each of these rows: the sum over its word's labels, and the sum over all labels."""
    used = np.zeros((count, costs.shape[1]), np.float32)
    used[owners, labels] = 1
    sums, block = np.empty((2, len(rows))), BLOCK_SCORES // costs.shape[1] + 1
    for part in (slice(at, at + block) for at in range(0, len(rows), block)):
        likelihoods = costs.take(rows[part], axis=0)
        likelihoods *= -scale
        np.exp(np.maximum(likelihoods, LOWEST_LOG, out=likelihoods), out=likelihoods)
        sums[0, part] = np.einsum("tn,tn->t", likelihoods, used.take(owners[part], axis=0))
        sums[1, part] = np.einsum("tn->t", likelihoods)
    return sums


def _worst_window(values: np.ndarray, lengths: np.ndarray, step: float) -> np.ndarray:
    """For each utterance, the largest sum of its frames' values within WINDOW_SECONDS."""
    sums, ends = np.append(0, np.cumsum(values, dtype=float)), np.arange(1, len(values) + 1)
    sizes = np.minimum(positions(lengths) + 1, round(WINDOW_SECONDS / step))
    worst = np.maximum.reduceat(sums[ends] - sums[ends - sizes], starts_of(lengths))
    return worst.clip(0) * step / USUAL_STEP
