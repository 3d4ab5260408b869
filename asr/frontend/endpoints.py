"""Finding utterances in a stream by loudness. How the stream is chunked makes no difference."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

STEP_SECONDS, STEPS_A_LOOK = 0.01, 5
# All in steps.
PAUSE, LONG_PAUSE = 45, 150  # after speech: when the utterance may end, and when it must
LEAD_IN = 30  # kept before speech
BACKGROUND = 150  # the quietest moment in this many is the background
LONGEST = 2_000
ABOVE_BACKGROUND, BELOW_PEAK = 8.0, 10**-3.5  # ratios of power that a loud step reaches
# The breath and echo after words are faint beside them, and start no new utterance.
FAINT, FADING = 10**-2.5, 0.94  # of the words' peak power; and what each look leaves of that


class Segment(NamedTuple):
    samples: np.ndarray
    start: float  # seconds into the stream
    certain: bool  # if not, the speaker may only be pausing


class Endpointer:
    def __init__(self, rate: int) -> None:
        self.rate, self.step = rate, round(STEP_SECONDS * rate)
        self._waiting = np.empty(0, np.float32)
        self._looks: list[np.ndarray] = []  # the samples since the last utterance
        self._power = self._recent = np.empty(0)
        self._first = 0  # the step of the stream at which `_looks` begins
        self._offered = -1  # the last loud step of the last uncertain segment
        self._ended = 0  # no step before this one can be loud: it follows a cut, or is faint
        self._faint = 0.0

    def feed(self, samples: np.ndarray) -> Iterator[Segment]:
        """The utterance at each pause. Call `cut` to end it there; a certain one ends by itself."""
        size, self._waiting = self.step * STEPS_A_LOOK, np.concatenate([self._waiting, samples])
        while len(self._waiting) >= size:
            look, self._waiting = self._waiting[:size], self._waiting[size:]
            self._add(look)
            loud = self._loud_steps()
            if not len(loud):
                self._forget(len(self._power) - BACKGROUND)
                continue
            self._forget(loud[0] - LEAD_IN)
            loud = self._loud_steps()
            quiet = len(self._power) - 1 - loud[-1]
            if quiet >= LONG_PAUSE or len(self._power) >= LONGEST:
                end = len(self._looks) if quiet >= PAUSE else self._quietest_late_look()
                yield self._segment(self._looks[:end], certain=True)
                self._forget(end * STEPS_A_LOOK)
            elif quiet >= PAUSE and self._first + loud[-1] > self._offered:
                self._offered = self._first + loud[-1]
                yield self._segment(self._looks, certain=False)

    def pending(self) -> Segment | None:
        """The utterance under way, if there is one."""
        heard = len(self._loud_steps())
        return self._segment([*self._looks, self._waiting], certain=True) if heard else None

    def cut(self, had_words: bool) -> None:
        """Ends the utterance, but keeps some of the pause to lead in to the next."""
        self._ended = self._first + len(self._power)
        if had_words:  # a slammed door must not hide the words that follow it
            self._faint = FAINT * self._power.max()
        self._forget(len(self._power) - LEAD_IN)

    def _add(self, look: np.ndarray) -> None:
        # A first difference removes offset and hum, and gives weak fricatives their due.
        changes = np.diff(look.reshape(STEPS_A_LOOK, -1))
        power = np.einsum("sn,sn->s", changes, changes, dtype=float)
        self._faint *= FADING
        if self._ended == self._first + len(self._power) and power.max() < self._faint:
            self._ended += STEPS_A_LOOK
        self._looks.append(look)
        self._power = np.append(self._power, power)
        self._recent = np.append(self._recent[1 - BACKGROUND // STEPS_A_LOOK :], power.mean())

    def _loud_steps(self) -> np.ndarray:
        skipped = max(self._ended - self._first, 0)
        if skipped >= len(self._power):
            return np.empty(0, np.intp)
        bar = max(ABOVE_BACKGROUND * self._recent.min(), BELOW_PEAK * self._power.max())
        return skipped + np.flatnonzero(self._power[skipped:] > bar)

    def _quietest_late_look(self) -> int:
        power = self._power.reshape(-1, STEPS_A_LOOK).sum(axis=1)
        return len(power) // 2 + int(power[len(power) // 2 :].argmin()) + 1

    def _forget(self, steps: int) -> None:
        if (looks := steps // STEPS_A_LOOK) > 0:
            del self._looks[:looks]
            self._power = self._power[looks * STEPS_A_LOOK :]
            self._first += int(looks) * STEPS_A_LOOK

    def _segment(self, parts: list[np.ndarray], certain: bool) -> Segment:
        return Segment(np.concatenate(parts), self._first * self.step / self.rate, certain)
