"""The two engines behind one call: costs in, best paths out."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from asr.errors import AsrError
from asr.graph.compiled import Graph
from asr.search.beam import BeamSearch
from asr.search.paths import Paths, Steps
from asr.search.viterbi import Viterbi

if TYPE_CHECKING:
    from asr.search.openfst import OpenFstSearch

ENGINES = ("viterbi", "openfst")


def relative(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Costs above each frame's least, and that least. Small sums stay exact in 32 bits."""
    least = costs.min(axis=1)
    least[np.isinf(least)] = 0
    return np.ascontiguousarray(costs - least[:, None], np.float32), least


class Engine:
    def __init__(self, graph: Graph, name: str = "viterbi") -> None:
        if name not in ENGINES:
            raise AsrError(f"there is no engine {name!r}; choose from {', '.join(ENGINES)}")
        self.graph, self.name = graph, name

    @cached_property
    def openfst(self) -> "OpenFstSearch":
        from asr.search.openfst import OpenFstSearch

        return OpenFstSearch(self.graph)

    @cached_property
    def _exact(self) -> Viterbi | None:
        return Viterbi.prepare(self.graph)

    @cached_property
    def _beam(self) -> BeamSearch:
        return BeamSearch(self.graph)

    def search(self, costs: np.ndarray, lengths: np.ndarray) -> Paths:
        """`costs` (T, N) holds the utterances end to end, as `relative` returns them."""
        firsts = np.cumsum(lengths) - lengths
        if self.name == "openfst":
            totals, steps = self.openfst.search(costs, firsts, lengths)
            return Paths.of(steps, totals, lengths)
        exact = self._exact.fits(lengths) if self._exact else np.zeros(len(lengths), bool)
        totals, parts = np.empty(len(lengths)), []
        for chosen in filter(len, (np.flatnonzero(exact), np.flatnonzero(~exact))):
            method = self._exact if self._exact and exact[chosen[0]] else self._beam
            totals[chosen], steps = method.search(costs, firsts[chosen], lengths[chosen])
            parts.append(steps._replace(utterances=chosen[steps.utterances]))
        return Paths.of(Steps.join(parts), totals, lengths)


def search_each(graphs: list[Graph], costs: np.ndarray, lengths: np.ndarray) -> Paths:
    """Every utterance in a graph of its own, as forced alignment needs."""
    together, starts = Graph.side_by_side(graphs)
    totals, steps = BeamSearch(together).search(
        costs, np.cumsum(lengths) - lengths, lengths, starts
    )
    return Paths.of(steps, totals, lengths)
