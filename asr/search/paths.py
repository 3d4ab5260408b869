"""What a search finds for a batch of utterances."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

NO_LABEL = -1


class Steps(NamedTuple):
    """The arcs of some best paths. Each utterance's are in order; utterances may interleave."""

    utterances: np.ndarray
    labels: np.ndarray
    words: np.ndarray

    @classmethod
    def join(cls, parts: list["Steps"]) -> "Steps":
        nothing = np.empty(0, np.int32)
        return cls(*(np.concatenate([nothing, *(part[at] for part in parts)]) for at in range(3)))


@dataclass(frozen=True)
class Paths:
    costs: np.ndarray  # (utterances,) inf where there is no path
    labels: np.ndarray  # (T,) each frame's column of the cost matrix, or NO_LABEL
    words: np.ndarray  # (W,) numbers in the word list, all utterances' in order
    word_utterances: np.ndarray  # (W,)
    word_frames: np.ndarray  # (W,) the row of the cost matrix at which each starts

    @classmethod
    def of(cls, steps: Steps, costs: np.ndarray, lengths: np.ndarray) -> "Paths":
        order = np.argsort(steps.utterances, kind="stable")
        utterances, labels, words = (column[order] for column in steps)
        found, emits = np.isfinite(costs), labels > 0
        frame_labels = np.full(lengths.sum(), NO_LABEL, np.int32)
        frame_labels[found.repeat(lengths)] = labels[emits] - 1
        at = np.flatnonzero(words)
        owners = utterances[at]
        frames = (np.cumsum(emits) - emits)[at] + np.cumsum(lengths * ~found)[owners]
        frames = np.minimum(frames, np.cumsum(lengths)[owners] - 1)
        return cls(costs, frame_labels, words[at] - 1, owners, frames)

    @cached_property
    def sentences(self) -> list[list[int]]:
        """Each utterance's words."""
        words = self.words.tolist()
        bounds = np.searchsorted(self.word_utterances, np.arange(len(self.costs) + 1)).tolist()
        return [words[part] for part in map(slice, bounds, bounds[1:])]


class WordFrames:
    """The frames of each word on some paths: those before the next word that are not silent."""

    def __init__(
        self, paths: Paths, lengths: np.ndarray, silent: np.ndarray, wildcard: int | None = None
    ) -> None:
        rows = np.flatnonzero((paths.labels != NO_LABEL) & ~silent[paths.labels])
        owners = np.searchsorted(paths.word_frames, rows, side="right") - 1
        limits = np.append(np.cumsum(lengths)[paths.word_utterances], 0)
        inside = rows < limits[owners]
        self.rows, self.owners = rows[inside], owners[inside]
        self.ends = paths.word_frames + 1
        np.maximum.at(self.ends, self.owners, self.rows + 1)
        # The word that stands for any speech cannot be wrong, nor can the pauses within it.
        self.wild, self.unjudged = paths.words == wildcard, np.zeros(len(paths.labels), bool)
        for first, end in zip(paths.word_frames[self.wild], self.ends[self.wild], strict=True):
            self.unjudged[first:end] = True
