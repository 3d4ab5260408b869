"""How likely a result is to be right, and whether to accept it. One rule serves every model.

One logistic regression turns each word's evidence into its confidence. A second gives the chance
that the whole result is right, from the sound that it leaves unexplained and from its worst word.
A result is never surer than that word, nor than that anybody spoke.
"""

from dataclasses import dataclass, replace

import numpy as np

from asr.batches import starts_of
from asr.learn.logistic import fit_logistic, logistic, logit
from asr.models.model import Calibration
from asr.pipeline.evidence import NEAR_RIVAL, SENTENCE_LENGTH, WORST_WORD, Trace
from asr.pipeline.results import Result


@dataclass(frozen=True)
class Evidence:
    """The regressors of some utterances. The word for other speech is left out."""

    words: np.ndarray
    owners: np.ndarray  # each word's utterance
    utterances: np.ndarray
    spoken: np.ndarray  # each one's log odds against silence
    unexplained: np.ndarray  # for each frame: how plainly it is speech, if the path says silence

    @classmethod
    def of(cls, trace: Trace, weak: np.ndarray) -> "Evidence":
        judged = ~trace.frames.wild
        words, owners = trace.of_words(weak)[judged], trace.paths.word_utterances[judged]
        # Each word with a near rival is one more chance of a mistake, as in a long number.
        contested = np.bincount(owners, words[:, NEAR_RIVAL], len(trace.lengths))
        utterances = np.column_stack([trace.of_utterances(), contested])
        return cls(words, owners, utterances, trace.lead_over_silence(), trace.unexplained)

    @classmethod
    def join(cls, parts: list["Evidence"]) -> "Evidence":
        firsts = starts_of(np.array([len(part.utterances) for part in parts]))
        return cls(
            np.concatenate([part.words for part in parts]),
            np.concatenate([part.owners + at for part, at in zip(parts, firsts, strict=True)]),
            np.concatenate([part.utterances for part in parts]),
            np.concatenate([part.spoken for part in parts]),
            np.concatenate([part.unexplained for part in parts]),
        )

    def confidences(self, calibration: Calibration) -> tuple[np.ndarray, np.ndarray]:
        """Those of the words, and those of the utterances."""
        words = logistic(self.words @ np.asarray(calibration.word_weights))
        worst, regressors = self._with_worst(words)
        whole = logistic(regressors @ np.asarray(calibration.utterance_weights))
        return words, np.minimum(worst, whole) * logistic(self.spoken)

    def with_blame(self, words: np.ndarray, utterances: np.ndarray) -> np.ndarray:
        """If a result is wrong then so is a word, most likely the one that is doubted most."""
        doubts = 1 - words + 1e-9
        shares = doubts / np.bincount(self.owners, doubts)[self.owners]
        return np.minimum(words, 1 - shares * (1 - utterances[self.owners]))

    def of_words_alone(self, calibration: Calibration) -> np.ndarray:
        """Each word's confidence if it had no sentence around it to make it likelier."""
        weights = np.array(calibration.word_weights)
        weights[SENTENCE_LENGTH] = 0
        return logistic(self.words @ weights)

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
        # A wrong sentence counts once, however many wrong words it has. Its other words do not
        # count, since one may have taken in a neighbour's sound and so look wrong.
        wrong = ~np.asarray(words_right, bool)
        shares = wrong / np.bincount(self.owners, wrong, len(counts)).clip(1)[self.owners]
        shares = counts[self.owners] * (shares + utterances_right[self.owners])
        word_weights = fit_logistic(self.words, ~wrong, shares, prior.word_weights)
        _, regressors = self._with_worst(logistic(self.words @ np.asarray(word_weights)))
        weights = fit_logistic(regressors, utterances_right, counts, prior.utterance_weights)
        return replace(prior, word_weights=word_weights, utterance_weights=weights)

    def _with_worst(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each utterance's lowest confidence, and its regressors with the odds against that."""
        worst = np.ones(len(self.utterances))
        np.minimum.at(worst, self.owners, words)
        regressors = self.utterances.copy()
        regressors[:, WORST_WORD] = (-logit(worst)).clip(0)
        return worst, regressors


def judged(result: Result, threshold: float) -> Result:
    """The result itself, or if it is too doubtful a rejection that keeps its text as a guess."""
    if result.status != "ok" or result.confidence >= threshold:
        return result
    return Result(result.id, "rejected", (), result.confidence, result.cost, guess=result.text)
