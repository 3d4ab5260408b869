"""The reference search: compile the costs, compose with the graph, take the shortest path."""

import numpy as np

from asr.graph.binary import to_fst, to_graph
from asr.graph.compiled import Graph
from asr.graph.openfst import pynini
from asr.search.paths import Steps

FIRST_LATTICE_BEAM = 8.0


def frame_acceptor(costs: np.ndarray) -> "pynini.Fst":
    """What an arc file describes: an arc from state t to t + 1 for each label."""
    frames, columns = np.nonzero(np.isfinite(costs))
    finals = np.append(np.full(len(costs), np.inf), 0)
    symbols = columns + 1
    return to_fst(Graph(frames, frames + 1, symbols, symbols, costs[frames, columns], finals, 0))


class OpenFstSearch:
    def __init__(self, graph: Graph) -> None:
        self.recognizer = to_fst(graph).arcsort("ilabel")

    def search(
        self, costs: np.ndarray, firsts: np.ndarray, lengths: np.ndarray
    ) -> tuple[np.ndarray, Steps]:
        """As `Viterbi.search`."""
        totals, steps = np.empty(len(lengths)), []
        for utterance, (first, length) in enumerate(zip(firsts, lengths, strict=True)):
            every_path = self._every_path(costs[first : first + length])
            best = to_graph(pynini.shortestpath(every_path).topsort())
            totals[utterance] = best.costs.sum(dtype=float) + best.finals.min()
            steps.append(Steps(np.full(len(best.labels), utterance), best.labels, best.words))
        return totals, Steps.join(steps)

    def lattice(self, costs: np.ndarray, count: int) -> Graph:
        """An acceptor of at least the `count` best word sequences, each with its best cost."""
        every_path = self._every_path(costs).connect().project("output")
        arcs, beam = len(to_graph(every_path).sources), FIRST_LATTICE_BEAM
        while True:
            near = pynini.prune(every_path, weight=beam)
            whole = len(to_graph(near).sources) == arcs
            # Paths outside the beam may survive in part, with a cost that is not their best.
            lattice = pynini.determinize(near.rmepsilon(), delta=1e-5, weight=beam)
            found = [cost for _, cost in sentences(to_graph(lattice), count)]
            enough = len(found) == count and found[-1] - found[0] <= beam
            if enough or (whole and len(sentences(to_graph(near), count)) == len(found)):
                return to_graph(lattice.topsort())
            beam *= 1.5

    def _every_path(self, costs: np.ndarray) -> "pynini.Fst":
        return pynini.compose(frame_acceptor(costs), self.recognizer, connect=False)


def sentences(lattice: Graph, count: int) -> list[tuple[tuple[int, ...], float]]:
    """The best distinct sentences of a word acceptor, as word numbers with their costs."""
    best = pynini.shortestpath(to_fst(lattice), nshortest=count, unique=True, delta=1e-5)
    found, paths = [], best.paths()
    while best.num_states() and not paths.done():
        found.append((tuple(w - 1 for w in paths.olabels() if w), float(paths.weight())))
        paths.next()
    return sorted(found, key=lambda sentence: sentence[1])
