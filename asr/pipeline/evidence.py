"""What speaks for or against the words on a path.

A grammar always yields its least bad sentence. So its path is compared with the free path, which
takes the best label in every frame. What a frame costs more is its *shortfall*. A run of frames
with one label is a *state*, and its *doubt* is the least -log posterior that the label has there.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asr.batches import positions, starts_of
from asr.pipeline.rivals import Rivals, lead, margins
from asr.search.paths import NO_LABEL, Paths, WordFrames

BLOCK_SCORES = 100_000
LOWEST_LOG = -20  # of a likelihood, against the frame's best
WINDOW_SECONDS = 0.4  # about a short word
USUAL_MARGIN = 30  # by which a word beats a rival that is worth finding
WORST_STRETCH, LEAD_OF_LOOP, WORST_WORD = 3, 4, 6  # columns of an utterance's regressors
WORD_SHORTFALL, SENTENCE_LENGTH, NEAR_RIVAL = 7, 15, 16  # and of a word's
LONGEST_SENTENCE = 20  # words; calibration sees no longer ones
USUAL_STEP = 0.02  # sums over time are in frames of this length, whatever the model's


@dataclass(frozen=True)
class Trace:
    """Some paths through their costs, which are relative and scaled to log probabilities here."""

    paths: Paths
    frames: WordFrames
    costs: np.ndarray
    lengths: np.ndarray
    scale: float
    step: float  # seconds a frame
    silent: np.ndarray  # which labels are not speech
    quiet: np.ndarray  # which are no voice at all, not even a hesitation
    garbage: int | None  # the label for sounds that are no word, if there is one
    rivals: Rivals

    @cached_property
    def shortfalls(self) -> np.ndarray:
        labels = self.paths.labels
        along = self.costs[np.arange(len(labels)), labels]
        return np.where((labels == NO_LABEL) | self.frames.unjudged, 0, self.scale * along)

    @cached_property
    def unexplained(self) -> np.ndarray:
        """How plainly each frame is speech, where the path says silence.

        A frame at a word's edge is often a near tie, and no single frame should decide.
        """
        return self.silent[self.paths.labels] * (self.shortfalls - 1).clip(0, 5)

    @cached_property
    def _judged(self) -> tuple[np.ndarray, np.ndarray]:
        """The frames of the words that can be wrong, and the utterance of each."""
        judged = ~self.frames.unjudged[self.frames.rows]
        return self.frames.rows[judged], self.paths.word_utterances[self.frames.owners[judged]]

    def lead_over_silence(self) -> np.ndarray:
        """For each utterance with words: the log odds of them against nobody speaking."""
        (rows, owners), count = self._judged, len(self.lengths)
        silence = self.scale * self.costs[:, self.quiet].min(axis=1, initial=1e4)[rows]
        leads = np.bincount(owners, silence - self.shortfalls[rows], count)
        return np.where(np.bincount(owners, minlength=count), leads, np.inf)

    def of_utterances(self) -> np.ndarray:
        """A row of regressors for each, about the sound that its words do not explain."""
        missed, worst = self._worst(self.unexplained), self._worst(self.shortfalls)
        columns = [
            np.ones(len(worst)),
            (missed - 15).clip(0) / 10,  # a whole word taken for silence
            np.log1p(missed),
            np.log1p(worst),
            np.log1p(4 * self._lead_of_loop()),
            (worst - 30).clip(0) / 10,  # more than an accent explains
            np.zeros(len(worst)),  # the place of the odds against its worst word
            np.log1p(self._worst_state()),
            np.log(0.1 + self._elsewhere(worst)),
        ]
        return np.column_stack(columns)

    def of_words(self, weak: np.ndarray) -> np.ndarray:
        """A row of regressors for each, given which of them are often swallowed."""
        rows, owners, count = self.frames.rows, self.frames.owners, len(self.paths.words)
        labels, shortfalls = self.paths.labels[rows], self.shortfalls[rows]
        (own, total), sizes = self._likelihoods(), np.bincount(owners, minlength=count).clip(1)

        def mean(values: np.ndarray) -> np.ndarray:
            return np.bincount(owners, values, count) / sizes

        # A word is squeezed into the wrong sound by hurrying through most of its states.
        firsts = np.flatnonzero(np.diff(labels, prepend=-1) | np.diff(owners, prepend=-1))
        states = np.bincount(owners[firsts], minlength=count).clip(1)
        doubts = np.minimum.reduceat(shortfalls + np.log(total), firsts)
        shares, most = doubts / states[owners[firsts]], np.zeros(count)
        np.maximum.at(most, owners[firsts], doubts)
        odds = np.zeros(len(rows))
        if self.garbage is not None:
            odds = np.maximum(-self.scale * self.costs[rows, self.garbage], LOWEST_LOG) - np.log(
                own
            )
        silence = self.scale * self.costs[:, self.silent].min(axis=1, initial=1e4)[rows]
        gain = np.bincount(owners, silence - shortfalls, count)
        columns = [
            np.ones(count),
            np.log(0.05 + mean(np.log(total / own))),  # how little of the likelihood is the word's
            np.log(0.2 + mean(shortfalls)),
            mean(odds),  # of garbage against the word
            np.log(10 / gain.clip(1, 10)),  # whether silence would do nearly as well
            np.log(0.3 + np.bincount(owners[firsts], shares, count)),  # its states' mean doubt
            np.log(0.1 + most),
            np.log1p(sizes * mean(shortfalls)),
            np.log(states),
            np.log(sizes / states),
            np.log(gain.clip(1)),
            np.log(0.02 + mean(np.log(total))),  # how unsure the scorer is, as in noise
            most / states,
        ]
        # Little evidence is usual for a weak word, so none of that counts against it.
        own = [np.column_stack(columns) * ~weak[:, None], weak, weak * columns[WORD_SHORTFALL]]
        # The more words a sentence has, the less likely that any given one is the wrong one.
        utterances = self.paths.word_utterances
        length = np.log(np.bincount(utterances).clip(1, LONGEST_SENTENCE)[utterances])
        return np.column_stack([*own, length, self._nearness_of_rival() * ~weak])

    def _nearness_of_rival(self) -> np.ndarray:
        """For each word: 1 if the grammar has another that fits as well, 0 if none is near."""
        if not (rival := self.rivals.runner_up):
            return np.zeros(len(self.paths.words))
        found = margins(
            self.paths, self.frames, rival, WordFrames(rival, self.lengths, self.silent)
        )
        return np.exp(-self.scale * found / USUAL_MARGIN)

    def _lead_of_loop(self) -> np.ndarray:
        """By how much other words beat each path, although the loop pays in full for every word.

        A short word costs little, so only this tells a number of nine digits from one of ten.
        """
        if not self.rivals.looped:
            return np.zeros(len(self.lengths))
        return self.scale * (-lead(self.paths, self.rivals.looped)).clip(0)

    def _worst_state(self) -> np.ndarray:
        """For each utterance, the largest shortfall of one state.

        An accent shifts many sounds a little. A word that the grammar lacks is swallowed by one.
        """
        begins = (np.diff(self.paths.labels, prepend=0) != 0) | (positions(self.lengths) == 0)
        states = np.cumsum(begins) - 1
        sums = np.bincount(states, self.shortfalls)
        return np.maximum.reduceat(sums, states[starts_of(self.lengths)]) * self.step / USUAL_STEP

    def _elsewhere(self, worst: np.ndarray) -> np.ndarray:
        """The mean shortfall of the speech beyond the `worst`, as from noise or an accent."""
        rows, owners = self._judged
        totals = np.bincount(owners, self.shortfalls[rows], len(worst))
        rest = (totals - worst * USUAL_STEP / self.step).clip(0)
        return rest / np.bincount(owners, minlength=len(worst)).clip(1)

    def _likelihoods(self) -> np.ndarray:
        """For each frame of a word: the sum over that word's labels, and the sum over all."""
        costs, rows, owners = self.costs, self.frames.rows, self.frames.owners
        used = np.zeros((len(self.paths.words), costs.shape[1]), np.float32)
        used[owners, self.paths.labels[rows]] = 1
        sums, block = np.empty((2, len(rows))), BLOCK_SCORES // costs.shape[1] + 1
        for part in (slice(at, at + block) for at in range(0, len(rows), block)):
            likelihoods = costs.take(rows[part], axis=0)
            likelihoods *= -self.scale
            np.exp(np.maximum(likelihoods, LOWEST_LOG, out=likelihoods), out=likelihoods)
            sums[0, part] = np.einsum("tn,tn->t", likelihoods, used.take(owners[part], axis=0))
            sums[1, part] = np.einsum("tn->t", likelihoods)
        return sums

    def _worst(self, values: np.ndarray) -> np.ndarray:
        """For each utterance, the largest sum of its frames' values within WINDOW_SECONDS."""
        sums, ends = np.append(0, np.cumsum(values, dtype=float)), np.arange(1, len(values) + 1)
        sizes = np.minimum(positions(self.lengths) + 1, round(WINDOW_SECONDS / self.step))
        worst = np.maximum.reduceat(sums[ends] - sums[ends - sizes], starts_of(self.lengths))
        return worst.clip(0) * self.step / USUAL_STEP
