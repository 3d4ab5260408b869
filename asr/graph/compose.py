"""The search graph: duration ∘ pronunciation ∘ grammar."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asr.errors import AsrError
from asr.formats.lexicon import Lexicon
from asr.graph import binding
from asr.graph.binary import to_fst, to_graph
from asr.graph.binding import Fst, arcsort
from asr.graph.compiled import Graph
from asr.graph.duration import duration
from asr.graph.pronunciation import pronunciation
from asr.graph.topology import Topology


class Composer:
    """Holds the duration and pronunciation transducers, to compose them with many grammars."""

    def __init__(self, labels: Sequence[str], topology: Topology, lexicon: Lexicon) -> None:
        self.symbols, self.silence = topology.symbols(labels), topology.silence
        self.word_ids = {word: number for number, word in enumerate(lexicon, 1)}
        self.durations = arcsort(to_fst(duration(topology, self.symbols)), "olabel")
        self.pronunciations = arcsort(
            to_fst(pronunciation(lexicon, self.symbols, self.silence)), "olabel"
        )

    def compose(self, grammar: Graph) -> Graph:
        return compose(self.durations, self.pronunciations, to_fst(grammar))

    def for_sentence(self, words: Sequence[str]) -> Graph:
        """The graph for forced alignment, whose grammar is one sentence."""
        if not words:
            if self.silence not in self.symbols:
                raise AsrError("this model knows no silence, so every transcript needs a word")
            silence = Graph.of_arcs(
                [(0, 1, self.symbols.index(self.silence) + 1, 0, 0.0)], {1: 0.0}
            )
            return to_graph(binding.compose(self.durations, to_fst(silence)))
        ids = [self.word_ids[word] for word in words]
        arcs = [(at, at + 1, word, word, 0.0) for at, word in enumerate(ids)]
        return self.compose(Graph.of_arcs(arcs, {len(arcs): 0.0}))


def compose(durations: Fst, pronunciations: Fst, grammar: Fst) -> Graph:
    """Quickest when the first two are sorted by output label."""
    spoken = binding.compose(pronunciations, arcsort(grammar.copy()))
    return to_graph(binding.compose(durations, arcsort(spoken)))


def weighted(grammar: Graph, language_weight: float, word_penalty: float) -> Graph:
    """The grammar on the scale of the acoustic costs."""
    costs = language_weight * grammar.costs + np.where(grammar.words > 0, word_penalty, 0)
    return replace(grammar, costs=costs, finals=language_weight * grammar.finals)
