"""The one interface between acoustics and search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Protocol, Self

import numpy as np

from asr.batches import split
from asr.errors import AsrError

if TYPE_CHECKING:
    from asr.acoustic.frames import LabelledFrames


class Scorer(Protocol):
    @property
    def labels(self) -> Sequence[str]: ...

    def costs(self, features: np.ndarray) -> np.ndarray:
        """-log P(frame | label), or a scaled likelihood's, (T, labels) for one utterance."""
        ...


@dataclass(frozen=True)
class Options:
    seed: int = 0
    covariance: str = "diag"
    threads: int = 1
    width: int | None = None  # of a new network; by default it follows the amount of data
    effort: float = 1.0  # a factor on how long a network is trained
    supervised: bool = True  # in adaptation: whether the words are true, or the model's own guesses


@dataclass(frozen=True)
class Defaults:
    """The features, labels and weights that suit a backend."""

    states: int = 3  # labels a unit, when training from audio
    unit_frames: int = 8  # without a lexicon, a word has a unit for about this many 10 ms
    cepstra: int = 13
    deltas: int = 2
    stack: int = 1
    augmentation: bool = False  # whether it learns from distorted copies
    voices: int = 0  # copies of each recording, with its formants moved, that join its MFCCs
    garbage: bool = False  # whether it has a label for sounds that are none of its words
    realignment: bool = False  # whether it aligns the transcripts again after the flat start
    starter: bool = False  # whether it builds on a packaged scorer of its kind
    language_weight: float = 10.0  # where tuning starts, for frames of 10 ms
    acoustic_scale: float = 0.2  # on costs, so that they behave like log probabilities


@dataclass(frozen=True, eq=False)
class StoredScorer:
    """A scorer that a model file can hold. Its fields are arrays, or values for JSON."""

    labels: Sequence[str]

    def batch_costs(self, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The costs of utterances that lie end to end."""
        raise NotImplementedError

    def costs(self, features: np.ndarray) -> np.ndarray:
        return self.batch_costs(np.asarray(features, np.float32), np.array([len(features)]))

    def adapted(self, data: "LabelledFrames", options: Options) -> Self:
        """Moved towards a few utterances, without forgetting the rest."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Backend(StoredScorer):
    """A stored scorer that can also be trained from nothing."""

    defaults: ClassVar[Defaults] = Defaults()
    has_covariances: ClassVar[bool] = False

    @classmethod
    def fit(cls, data: "LabelledFrames", options: Options) -> Self:
        raise NotImplementedError

    def refitted(self, data: "LabelledFrames", options: Options) -> Self:
        """Trained on `data`, which is a little more than this scorer has seen."""
        return self.fit(data, options)

    def transferred(self, data: "LabelledFrames", options: Options) -> Self:
        """Trained on `data`, which has other labels, keeping what carries over."""
        return self.fit(data, options)

    def state_loops(self) -> np.ndarray | None:
        """The self-loops (units, states), if it has divided the units into states of its own."""
        return None


def score_batch(scorer: Scorer, features: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    if isinstance(scorer, StoredScorer):
        return scorer.batch_costs(features, lengths)
    parts = split(features, lengths)
    costs = np.concatenate([scorer.costs(part) for part in parts], dtype=np.float32)
    if costs.shape != (wanted := (len(features), len(scorer.labels))):
        raise AsrError(f"the scorer gave costs of shape {costs.shape}, not {wanted}")
    if not (costs > -np.inf).all():
        raise AsrError("the scorer gave a cost that is NaN or -inf")
    return costs
