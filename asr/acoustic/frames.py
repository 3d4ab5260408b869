"""What every backend learns from: frames, each with a label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asr.batches import split

# For some utterance numbers: their features, the labels within each frame (T, k), and lengths.
Augmentation = Callable[
    [np.ndarray, np.random.Generator], tuple[np.ndarray, np.ndarray, np.ndarray]
]
GENERAL_FRAMES = 800  # a label with this many frames leans halfway on its general one


@dataclass(frozen=True, eq=False)
class LabelledFrames:
    labels: Sequence[str]
    features: np.ndarray  # (T, D), utterances end to end
    targets: np.ndarray  # (T,) places in `labels`
    lengths: np.ndarray
    # Each label's more general label, which also learns from its frames; itself if it has none.
    backoff: np.ndarray | None = None
    augment: Augmentation | None = None  # freshly distorted copies, when the audio is at hand
    copies: int = 1  # how often `features` holds each utterance, each time in another voice
    encoded: bool = False  # whether they are the encoder's frames, which already hold their context
    neighbours: np.ndarray | None = None  # (2, labels): the states beside each one in its word

    @cached_property
    def general(self) -> np.ndarray:
        return np.arange(len(self.labels)) if self.backoff is None else self.backoff

    @cached_property
    def rows(self) -> list[np.ndarray]:
        """For each label, the rows of `features` that it learns from, in order."""
        shared = np.flatnonzero(self.general[self.targets] != self.targets)
        rows = np.concatenate([np.arange(len(self.targets)), shared])
        owners = np.concatenate([self.targets, self.general[self.targets[shared]]])
        sizes = np.bincount(owners, minlength=len(self.labels))
        return split(rows[np.lexsort((rows, owners))], sizes)

    @cached_property
    def general_shares(self) -> np.ndarray:
        """How far each label should lean on its general one: much if it is rare, 0 without one."""
        counts = np.bincount(self.targets, minlength=len(self.labels)) / self.copies
        has_one = self.general != np.arange(len(self.labels))
        return has_one * GENERAL_FRAMES / (GENERAL_FRAMES + 1 + counts)

    @cached_property
    def centre(self) -> np.ndarray:
        return self.features.mean(axis=0, dtype=float).astype(np.float32)

    @cached_property
    def variance(self) -> np.ndarray:
        """Of each feature; 1 for one that never changes."""
        sample = self.features[:: len(self.features) // 100_000 + 1]
        variance = sample.var(axis=0, dtype=float)
        return np.where(variance > 1e-12 * (1e-6 + self.centre**2), variance, 1).astype(np.float32)
