"""How well speech outside the grammar is turned away, and whether confidences can be believed."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from asr.errors import AsrError
from asr.report.text import percent

CALIBRATION_BINS = 10

Decision = tuple[float | None, bool, bool]  # confidence (None without a path), accepted, in grammar


@dataclass(frozen=True)
class Rejection:
    """Rates are fractions, and None where there was nothing to measure them on."""

    in_grammar: int
    out_of_grammar: int
    false_rejects: int
    false_accepts: int
    words: int
    calibration_error: float | None  # of the words' confidences
    sentences: int
    sentence_calibration_error: float | None  # of the confidences in whole utterances
    wanted_false_accept_rate: float | None = None
    threshold: float | None = None  # accept from this confidence up, to get the wanted rate
    false_reject_rate_at_threshold: float | None = None

    @property
    def false_accept_rate(self) -> float | None:
        return self.false_accepts / self.out_of_grammar if self.out_of_grammar else None

    @property
    def false_reject_rate(self) -> float | None:
        return self.false_rejects / self.in_grammar if self.in_grammar else None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {
            "false_accept_rate": self.false_accept_rate,
            "false_reject_rate": self.false_reject_rate,
        }

    def as_text(self) -> str:
        lines = [
            f"False accepts      {_share(self.false_accepts, self.out_of_grammar, 'outside')}",
            f"False rejects      {_share(self.false_rejects, self.in_grammar, 'in')}",
        ]
        errors = [
            (self.calibration_error, f"{self.words:,} words"),
            (self.sentence_calibration_error, f"{self.sentences:,} whole utterances"),
        ]
        if measured := [f"{error:.3f} on {what}" for error, what in errors if error is not None]:
            lines.append(f"Calibration error  {', '.join(measured)}")
        if self.wanted_false_accept_rate is not None:
            lines.append(f"Threshold          {self._advice(self.wanted_false_accept_rate)}")
        return "\n".join(lines)

    def _advice(self, wanted: float) -> str:
        if self.threshold is None:
            return "cannot be found without utterances outside the grammar"
        advice = f"{self.threshold} keeps false accepts within {percent(wanted)}"
        if self.false_reject_rate_at_threshold is None:
            return advice
        return f"{advice}, with {percent(self.false_reject_rate_at_threshold)} false rejects"


def measure_rejection(
    utterances: Iterable[Decision],
    words: Iterable[tuple[float, bool]] = (),
    sentences: Sequence[tuple[float, bool]] = (),
    *,
    false_accept_rate: float | None = None,
) -> Rejection:
    """From each utterance's decision, and the (confidence, correct) of words and best sentences.

    Given a `false_accept_rate`, also finds the threshold that reaches it.
    """
    utterances, words = list(utterances), list(words)
    inside = [(confidence, accepted) for confidence, accepted, ok in utterances if ok]
    outside = [bool(accepted) for _, accepted, ok in utterances if not ok]
    threshold = price = None
    if false_accept_rate is not None:
        threshold = find_threshold(utterances, false_accept_rate)
    if threshold is not None and inside:
        price = sum(bool(c is None or c < threshold) for c, _ in inside) / len(inside)
    return Rejection(
        in_grammar=len(inside),
        out_of_grammar=len(outside),
        false_rejects=sum(not accepted for _, accepted in inside),
        false_accepts=sum(outside),
        words=len(words),
        calibration_error=calibration_error(words),
        sentences=len(sentences),
        sentence_calibration_error=calibration_error(sentences),
        wanted_false_accept_rate=false_accept_rate,
        threshold=threshold,
        false_reject_rate_at_threshold=price,
    )


def find_threshold(utterances: Sequence[Decision], false_accept_rate: float) -> float | None:
    """A threshold that accepts as much as it can while false accepts stay within the rate."""
    if not 0 <= false_accept_rate <= 1:
        raise AsrError(
            f"a false-accept rate lies between 0 and 1, and {false_accept_rate} does not"
        )
    outside = [confidence for confidence, _, in_grammar in utterances if not in_grammar]
    if not outside:
        return None
    ranked = sorted((float(c) for c in outside if c is not None), reverse=True)
    allowed = math.floor(false_accept_rate * len(outside) + 1e-9)
    if allowed >= len(ranked):
        return 0.0
    barred = ranked[allowed]
    above = min((float(c) for c, _, _ in utterances if c and c > barred), default=math.inf)
    # People copy the threshold by hand, so choose the shortest number between these two.
    short = ((math.floor(barred * 10**digits) + 1) / 10**digits for digits in range(3, 17))
    return next((t for t in short if barred < t <= above), above)


def calibration_error(outcomes: Sequence[tuple[float, bool]]) -> float | None:
    """The mean gap between confidence and the share that is right, over bins of equal width."""
    if not outcomes:
        return None
    confidence, correct = np.array(outcomes, float).T
    bins = np.clip((confidence * CALIBRATION_BINS).astype(int), 0, CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(outcomes))


def _share(count: int, total: int, place: str) -> str:
    if not total:
        return f"not measured: no utterance is {place} the grammar"
    return f"{percent(count / total)} ({count:,} of {total:,} utterances {place} the grammar)"
