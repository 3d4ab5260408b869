"""How likely a phrase that the search has found is to have been said, and how likely is enough.

A phrase of many or rare phones is seldom heard by chance, so it may fit worse than another. For the
built-in model, `recipes/wake_words` has measured by how much. Another model's own confidences are
used.
"""

import json
import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from asr.acoustic.ctc import CtcScorer
from asr.learn.logistic import logistic, logit
from asr.models.model import Model
from asr.pipeline.spotting.phrases import Candidate
from asr.pipeline.spotting.regressors import information, regressors
from asr.pipeline.spotting.windows import Window

FITTED = os.path.join(os.path.dirname(__file__), "english.json")
SAFE_RATE = 0.05  # false alarms in an hour of other speech, which the default threshold aims at
WARNING_RATE = 0.5
SENSITIVITY_RANGE = 8.0  # of the threshold's log odds, from a sensitivity of 0 to one of 1


class Fit(NamedTuple):
    """Thresholds are log odds, and `nats` is a phrase's information."""

    surprisals: Mapping[str, float]  # of each phone, in nats
    hidden: np.ndarray  # the confidence's two layers, each with its bias as the last row
    output: np.ndarray
    false_alarms: Sequence[float]  # their log in an hour, on 1, nats and the threshold
    highest: Sequence[float]  # the log odds that most true phrases reach, on 1 and log nats

    def log_odds(self, rows: np.ndarray) -> np.ndarray:
        hidden = np.maximum(rows @ self.hidden[:-1] + self.hidden[-1], 0)
        return hidden @ self.output[:-1] + self.output[-1]

    def threshold(self, nats: float) -> float:
        """A phrase that could not be both safe and found is found."""
        base, by_nats, slope = self.false_alarms
        # Below even odds, a long phrase would be heard in a part of itself.
        safe = max((np.log(SAFE_RATE) - base - by_nats * nats) / slope, 0)
        return float(min(safe, np.dot(self.highest, [1, np.log(nats)])))

    def rate(self, nats: float, log_odds: float) -> float:
        return float(np.exp(np.dot(self.false_alarms, [1, nats, log_odds])))


class Judge:
    """For the phrase that has these units."""

    def __init__(self, model: Model, units: Sequence[str], sensitivity: float) -> None:
        self._step, self.warning = model.front_end.frame_seconds, ""
        self._fit = _fitted() if isinstance(model.scorer, CtcScorer) else None
        log_odds = SENSITIVITY_RANGE * (0.5 - sensitivity)
        if self._fit:
            self._nats = information(units, self._fit.surprisals)
            log_odds += self._fit.threshold(self._nats)
            if (rate := self._fit.rate(self._nats, log_odds)) > WARNING_RATE:
                self.warning = (
                    "is too short to be safe at this sensitivity; false alarms to expect: "
                    f"about {float(f'{rate:.1g}'):g} in an hour of speech"
                )
        else:
            log_odds += float(logit(np.array(model.calibration.threshold)))
        self.threshold = float(logistic(np.array(log_odds)))

    def __call__(self, found: Candidate, window: Window) -> float:
        if not self._fit:
            return found.confidence()
        row = regressors(found, window, self._nats, self._step)
        return float(logistic(self._fit.log_odds(row)))


@cache
def _fitted() -> Fit:
    with open(FITTED, encoding="utf-8") as file:
        fit = Fit(**json.load(file))
    return fit._replace(hidden=np.array(fit.hidden), output=np.array(fit.output))
