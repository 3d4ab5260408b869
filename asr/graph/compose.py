"""The search graph: duration ∘ pronunciation ∘ grammar."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asr.errors import AsrError
from asr.formats.lexicon import SILENCE, Lexicon
from asr.graph import binding
from asr.graph.binary import to_fst, to_graph
from asr.graph.binding import Fst, arcsort
from asr.graph.compiled import Graph
from asr.graph.duration import duration
from asr.graph.pronunciation import pronunciation
from asr.graph.topology import Topology, phone_symbols


class Composer:
    """Holds the duration and pronunciation transducers, to compose them with many grammars."""

    def __init__(self, labels: Sequence[str], topology: Topology, lexicon: Lexicon) -> None:
        self.symbols = phone_symbols(labels, topology)
        self.word_ids = {word: number for number, word in enumerate(lexicon, 1)}
        self.durations = arcsort(to_fst(duration(topology, self.symbols)), "olabel")
        self.pronunciations = arcsort(to_fst(pronunciation(lexicon, self.symbols)), "olabel")

    def compose(self, grammar: Fst) -> Graph:
        return compose(self.durations, self.pronunciations, grammar)

    def for_sentence(self, words: Sequence[str]) -> Graph:
        """The graph for forced alignment, whose grammar is one sentence."""
        if not words:
            if SILENCE not in self.symbols:
                raise AsrError("this model knows no silence, so every transcript needs a word")
            silence = Graph.of_arcs([(0, 1, self.symbols.index(SILENCE) + 1, 0, 0.0)], {1: 0.0})
            return to_graph(binding.compose(self.durations, to_fst(silence)))
        ids = [self.word_ids[word] for word in words]
        arcs = [(at, at + 1, word, word, 0.0) for at, word in enumerate(ids)]
        return self.compose(to_fst(Graph.of_arcs(arcs, {len(arcs): 0.0})))


def compose(durations: Fst, pronunciations: Fst, grammar: Fst) -> Graph:
    """Quickest when the first two are sorted by output label."""
    spoken = binding.compose(pronunciations, arcsort(grammar.copy()))
    return to_graph(binding.compose(durations, arcsort(spoken)))


def weighted(grammar: Fst, language_weight: float, word_penalty: float) -> Fst:
    """The grammar on the scale of the acoustic costs."""
    graph = to_graph(grammar)
    costs = language_weight * graph.costs + np.where(graph.words > 0, word_penalty, 0)
    return to_fst(replace(graph, costs=costs, finals=language_weight * graph.finals))
