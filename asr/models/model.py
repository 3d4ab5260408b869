"""A trained model: everything that decoding needs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from asr.acoustic.scorer import Backend, Scorer
from asr.errors import AsrError
from asr.formats.lexicon import SILENCE, Lexicon
from asr.formats.text import StrPath
from asr.frontend.spectra import FrontEnd, SpectralFrontEnd
from asr.graph.compiled import Graph
from asr.graph.topology import Topology
from asr.search.confidence import Calibration

if TYPE_CHECKING:
    from asr.graph.compose import Composer
    from asr.graph.grammar import Grammar


@dataclass(frozen=True, eq=False)
class Model:
    front_end: FrontEnd
    scorer: Scorer
    topology: Topology
    lexicon: Lexicon  # in the units of the topology
    phones: dict[str, str]  # the phone that each unit stands for
    grammar: str  # the default: one-word, word-loop or bigram
    language_weight: float
    word_penalty: float = 0.0
    bigram: str | None = None  # ARPA text
    calibration: Calibration = field(default_factory=Calibration)
    card: dict[str, Any] = field(default_factory=dict)  # what it was trained on
    compiled: Graph | None = None  # the default grammar's graph, if it has been built

    @cached_property
    def words(self) -> list[str]:
        return list(self.lexicon)

    @cached_property
    def silent(self) -> np.ndarray:
        """Which of the scorer's labels are silence."""
        labels = {state.label for state in self.topology.get(SILENCE, ())}
        return np.array([label in labels for label in self.scorer.labels])

    @cached_property
    def graph(self) -> Graph:
        return self.compiled or self.graph_for(self.read_grammar(self.grammar))

    @property
    def hears_narrow_band(self) -> bool:
        """Whether it was also trained on copies without the high band."""
        return isinstance(self.scorer, Backend) and self.scorer.style.augmented

    @property
    def listener(self) -> SpectralFrontEnd:
        """The front end, for jobs that need audio."""
        if not isinstance(self.front_end, SpectralFrontEnd):
            raise AsrError(
                "this model was trained on a frame table, so it does not know how to make "
                "features from audio; give it a table, or train a model from audio"
            )
        return self.front_end

    def composer(self) -> "Composer":
        from asr.graph.compose import Composer

        return Composer(self.scorer.labels, self.topology, self.lexicon)

    def read_grammar(self, spec: StrPath) -> "Grammar":
        from asr.graph.grammar import build_grammar

        return build_grammar(spec, self.words, bigram=self.bigram)

    def graph_for(self, grammar: "Grammar") -> Graph:
        from asr.graph.compose import weighted

        return self.composer().compose(
            weighted(grammar.fst, self.language_weight, self.word_penalty)
        )
