"""The search graph: duration ∘ pronunciation ∘ grammar."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asr.formats.lexicon import Lexicon
from asr.graph.binary import to_fst, to_graph
from asr.graph.compiled import Graph
from asr.graph.duration import duration
from asr.graph.openfst import pynini
from asr.graph.pronunciation import pronunciation
from asr.graph.topology import Topology, phone_symbols


class Composer:
    """Holds the duration and pronunciation transducers, to compose them with many grammars."""

    def __init__(self, durations: "pynini.Fst", pronunciations: "pynini.Fst") -> None:
        self.durations = durations.arcsort("olabel")
        self.pronunciations = pronunciations.arcsort("olabel")

    @classmethod
    def build(cls, labels: Sequence[str], topology: Topology, lexicon: Lexicon) -> "Composer":
        symbols = phone_symbols(tuple(labels), topology)
        return cls(to_fst(duration(topology, symbols)), to_fst(pronunciation(lexicon, symbols)))

    def compose(self, grammar: "pynini.Fst") -> Graph:
        spoken = pynini.compose(self.pronunciations, grammar.copy().arcsort("ilabel"))
        return to_graph(pynini.compose(self.durations, spoken.arcsort("ilabel")))

    def for_sentence(self, word_ids: Sequence[int]) -> Graph:
        """The graph for forced alignment, whose grammar is one sentence."""
        arcs = [(at, at + 1, word, word, 0.0) for at, word in enumerate(word_ids)]
        return self.compose(to_fst(Graph.of_arcs(arcs, {len(arcs): 0.0})))


def weighted(grammar: "pynini.Fst", language_weight: float, word_penalty: float) -> "pynini.Fst":
    """The grammar on the scale of the acoustic costs."""
    graph = to_graph(grammar)
    costs = language_weight * graph.costs + np.where(graph.words > 0, word_penalty, 0)
    return to_fst(replace(graph, costs=costs, finals=language_weight * graph.finals))
