"""A trained model: everything that decoding needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from asr.acoustic.scorer import Scorer
from asr.errors import AsrError
from asr.formats.lexicon import Lexicon
from asr.frontend import FrontEnd
from asr.graph.compiled import Graph
from asr.graph.topology import Topology

FORMAT_VERSION = 4


@dataclass(frozen=True)
class Calibration:
    """The weights of two logistic regressions. `pipeline/evidence.py` says what they weigh."""

    scale: float = 1.0  # on costs, so that they behave like log probabilities
    word_weights: Sequence[float] = (0.0, -1.0, 0.0, 0.0, -8.0, *[0.0] * 12)
    utterance_weights: Sequence[float] = (6.0, -3.0, 0.0, 0.0, -2.5, *[0.0] * 5)
    threshold: float = 0.5  # an utterance whose confidence is lower is rejected
    weak_words: Sequence[str] = ()  # those that speakers often swallow, such as A and OF

    def __post_init__(self) -> None:
        """Evidence that a model was not calibrated for has no weight."""
        for name in ("word_weights", "utterance_weights"):
            own, usual = getattr(self, name), getattr(Calibration, name)
            object.__setattr__(self, name, (*own, *[0.0] * (len(usual) - len(own))))


@dataclass(frozen=True, eq=False)
class Model:
    """The first three fields are the acoustic model."""

    front_end: FrontEnd
    scorer: Scorer
    topology: Topology
    lexicon: Lexicon  # the words of the default grammar, in phones
    grammar: str  # the default: one-word, word-loop or bigram
    language_weight: float
    word_penalty: float = 0.0
    bigram: str | None = None  # ARPA text
    english: bool = False  # whether other words may be looked up in CMUdict, or guessed
    calibration: Calibration = field(default_factory=Calibration)
    card: dict[str, Any] = field(default_factory=dict)  # what it was trained on
    compiled: Graph | None = None  # the default grammar's graph, if it has been built
    format: int = FORMAT_VERSION  # of the file that it was read from

    @cached_property
    def words(self) -> list[str]:
        return list(self.lexicon)

    @cached_property
    def silent(self) -> np.ndarray:
        """Which of the scorer's labels are not speech."""
        labels = self.topology.silent_labels
        return np.array([label in labels for label in self.scorer.labels])

    @cached_property
    def graph(self) -> Graph:
        """That of the default grammar."""
        if self.compiled:
            return self.compiled
        from asr.models.vocabulary import Vocabulary

        vocabulary = Vocabulary(self)
        return vocabulary.graph(vocabulary.grammar(self.grammar))

    @property
    def rate(self) -> int:
        """For jobs that need audio."""
        if self.front_end.rate is None:
            raise AsrError(
                "this model was trained on a frame table, so it does not know how to make "
                "features from audio; give it a table, or train a model from audio"
            )
        return self.front_end.rate
