"""How likely a phrase that the search has found is to have been said, and how likely is enough.

A long phrase is rarely heard by chance, so it may fit worse than a short one. For the built-in
model, `recipes/wake_words` has measured by how much. Another model's own confidences are used.
"""

import json
import os
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from asr.acoustic.ctc import CtcScorer
from asr.learn.logistic import logistic, logit
from asr.models.model import Model
from asr.pipeline.spotting.phrases import Candidate
from asr.pipeline.spotting.windows import EDGE_SECONDS

FITTED = os.path.join(os.path.dirname(__file__), "english.json")
SAFE_RATE = 0.2  # false alarms in an hour of other speech, which the default threshold aims at
WARNING_RATE = 0.5
SENSITIVITY_RANGE = 8.0  # of the threshold's log odds, from a sensitivity of 0 to one of 1
LEAD_SECONDS = 0.2  # of silence, that make a pause before a phrase


class Fit(NamedTuple):
    """Regressions. A phrase's size is the log of its usual seconds. Thresholds are log odds."""

    confidence: Sequence[float]  # log odds, on `regressors`
    false_alarms: Sequence[float]  # their log in an hour, on 1, the size and the threshold
    highest: Sequence[float]  # the log odds that most true phrases reach, on 1 and the size

    def threshold(self, seconds: float) -> float:
        """In log odds. A phrase that could not be both safe and found is found."""
        base, by_size, slope = self.false_alarms
        safe = (np.log(SAFE_RATE) - base - by_size * np.log(seconds)) / slope
        return float(min(safe, np.dot(self.highest, [1, np.log(seconds)])))

    def rate(self, seconds: float, log_odds: float) -> float:
        return float(np.exp(np.dot(self.false_alarms, [1, np.log(seconds), log_odds])))


class Judge:
    """For one phrase, which usually takes so many seconds."""

    def __init__(self, model: Model, seconds: float, sensitivity: float) -> None:
        self._model, self._seconds = model, seconds
        self._fit = _fitted() if isinstance(model.scorer, CtcScorer) else None
        own = logit(np.array(model.calibration.threshold))
        usual = self._fit.threshold(seconds) if self._fit else own
        log_odds = usual + SENSITIVITY_RANGE * (0.5 - sensitivity)
        self.threshold, self.warning = float(logistic(np.array(log_odds))), ""
        if self._fit and (rate := self._fit.rate(seconds, float(log_odds))) > WARNING_RATE:
            expected = f"about {float(f'{rate:.1g}'):g} false alarms in an hour of speech"
            self.warning = f"is too short to be safe at this sensitivity: expect {expected}"

    def __call__(self, found: Candidate) -> float:
        if not self._fit:
            return found.confidence()
        return float(logistic(regressors(found, self._model, self._seconds) @ self._fit.confidence))


def regressors(found: Candidate, model: Model, seconds: float) -> np.ndarray:
    step, silent = model.front_end.frame_seconds, model.silent[found.labels]
    own, labels, costs = found.frames, found.labels[found.frames], found.costs[found.frames]
    shortfalls = costs[np.arange(len(labels)), labels]
    # How little of the likelihood each state has, in its best frame.
    firsts = np.flatnonzero(np.diff(labels, prepend=-1))
    doubt = np.minimum.reduceat(shortfalls + np.log(np.exp(-costs).sum(axis=1)), firsts).sum()
    pace = np.log(step * max((~silent[own]).sum(), 1) / seconds)
    # Where a pause meets the phrase, it is not made of the parts of other words.
    before = silent[: own.start][-round(LEAD_SECONDS / step) :]
    after = silent[own.stop :][: round(EDGE_SECONDS / step)]
    pauses = [side.mean() if len(side) else 1 for side in (before, after)]
    misfit = [(doubt / seconds / 10) ** 2, shortfalls.sum() / seconds / 10, pace**2]
    return np.array([1, np.log(seconds), *misfit, *pauses])


@cache
def _fitted() -> Fit:
    with open(FITTED, encoding="utf-8") as file:
        return Fit(**json.load(file))
