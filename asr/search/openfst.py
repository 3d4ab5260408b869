"""The reference search: compile the costs, compose with the graph, take the shortest path."""

import numpy as np

from asr.graph.binary import to_fst, to_graph
from asr.graph.binding import Fst, arcsort, compose, shortest_path
from asr.graph.compiled import Graph
from asr.search.paths import Steps


def frame_acceptor(costs: np.ndarray) -> Fst:
    """What an arc file describes: an arc from state t to t + 1 for each label."""
    frames, columns = np.nonzero(np.isfinite(costs))
    finals = np.append(np.full(len(costs), np.inf), 0)
    symbols = columns + 1
    return to_fst(Graph(frames, frames + 1, symbols, symbols, costs[frames, columns], finals, 0))


class OpenFstSearch:
    def __init__(self, graph: Graph) -> None:
        self.recognizer = arcsort(to_fst(graph))

    def search(
        self, costs: np.ndarray, firsts: np.ndarray, lengths: np.ndarray
    ) -> tuple[np.ndarray, Steps]:
        """As `Viterbi.search`."""
        totals, steps = np.empty(len(lengths)), []
        for utterance, (first, length) in enumerate(zip(firsts, lengths, strict=True)):
            sound = frame_acceptor(costs[first : first + length])
            best = to_graph(shortest_path(compose(sound, self.recognizer, trim=False)))
            totals[utterance] = best.costs.sum(dtype=float) + best.finals.min()
            # OpenFst numbers a shortest path's states from its end.
            labels, words = best.labels[::-1], best.words[::-1]
            steps.append(Steps(np.full(len(labels), utterance), labels, words))
        return totals, Steps.join(steps)
