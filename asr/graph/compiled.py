"""A transducer as plain arrays, which can be stored and searched without pynini."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asr.batches import starts_of


@dataclass(frozen=True, eq=False)
class Graph:
    """Arcs are sorted by source. Symbol `i` is label or word `i - 1`, and 0 is epsilon."""

    sources: np.ndarray
    targets: np.ndarray
    labels: np.ndarray
    words: np.ndarray
    costs: np.ndarray
    finals: np.ndarray  # the cost of ending in each state; inf if it is not final
    start: int

    @classmethod
    def of_arcs(
        cls, arcs: Sequence[tuple[int, int, int, int, float]], finals: dict[int, float]
    ) -> "Graph":
        """From rows of (source, target, input, output, cost), starting at state 0."""
        table = np.array(sorted(arcs, key=lambda arc: arc[0])).reshape(-1, 5)
        sources, targets, labels, words = table[:, :4].T.astype(np.int32)
        ends = np.full(max(*finals, int(table[:, :2].max(initial=0))) + 1, np.inf, np.float32)
        ends[list(finals)] = list(finals.values())
        return cls(sources, targets, labels, words, table[:, 4].astype(np.float32), ends, 0)

    @classmethod
    def side_by_side(cls, graphs: Sequence["Graph"]) -> tuple["Graph", np.ndarray]:
        """One graph that holds them all, unconnected, and the start state of each."""
        sizes = np.array([len(graph.finals) for graph in graphs])
        offsets = starts_of(sizes)
        shift = offsets.repeat([len(graph.sources) for graph in graphs])
        sources, targets, labels, words, costs, finals = (
            np.concatenate([getattr(graph, name) for graph in graphs])
            for name in ("sources", "targets", "labels", "words", "costs", "finals")
        )
        starts = offsets + [graph.start for graph in graphs]
        return cls(sources + shift, targets + shift, labels, words, costs, finals, 0), starts

    def writes(self, words: Sequence[int], wildcard: int | None = None) -> bool:
        """Whether some path puts out these symbols. The wildcard matches one or more of any."""
        reached, within = (
            np.arange(len(self.finals)) == self.start,
            np.zeros(len(self.finals), bool),
        )
        for word in words:
            leaving = self._closure(reached)[self.sources]
            within[self.targets[leaving & (self.words == wildcard)]] = True
            reached = within.copy()
            reached[self.targets[leaving & (self.words == word)]] = True
        return bool(np.isfinite(self.finals[self._closure(reached)]).any())

    def _closure(self, reached: np.ndarray) -> np.ndarray:
        """These states, and all that they lead to without a word."""
        reached, quiet = reached.copy(), self.words == 0
        while (new := quiet & reached[self.sources] & ~reached[self.targets]).any():
            reached[self.targets[new]] = True
        return reached
