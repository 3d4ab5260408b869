"""The two engines behind one call: costs in, best paths out."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from asr.batches import starts_of
from asr.errors import AsrError
from asr.graph.compiled import Graph
from asr.search.paths import Paths, Steps
from asr.search.viterbi import Viterbi

if TYPE_CHECKING:
    from asr.search.beam import BeamSearch
    from asr.search.openfst import OpenFstSearch

ENGINES = ("viterbi", "openfst")
SHARED_ENOUGH = 20  # utterances with one transcript, from which on exact search is the quicker

Search = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, Steps]]


def relative(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Costs above each frame's least, and that least. Small sums stay exact in 32 bits."""
    least = costs[np.arange(len(costs)), costs.argmin(axis=1)]  # quicker than `min` on short rows
    least[np.isinf(least)] = 0
    return np.ascontiguousarray(costs - least[:, None], np.float32), least


class Engine:
    def __init__(self, graph: Graph, name: str = "viterbi") -> None:
        if name not in ENGINES:
            raise AsrError(f"there is no engine {name!r}; choose from {', '.join(ENGINES)}")
        self.graph, self.name = graph, name

    def __reduce__(self) -> tuple[type, tuple[Graph, str]]:
        return Engine, (self.graph, self.name)  # a worker prepares its own searches

    @cached_property
    def openfst(self) -> "OpenFstSearch":
        from asr.search.openfst import OpenFstSearch

        return OpenFstSearch(self.graph)

    @cached_property
    def _exact(self) -> Viterbi | None:
        return Viterbi.prepare(self.graph)

    @cached_property
    def _beam(self) -> "BeamSearch":
        from asr.search.beam import BeamSearch

        return BeamSearch(self.graph)

    def search(self, costs: np.ndarray, lengths: np.ndarray) -> Paths:
        """`costs` (T, N) holds the utterances end to end, as `relative` returns them."""
        if self.name == "openfst":
            return _gather([(np.ones(len(lengths), bool), self.openfst.search)], costs, lengths)
        exact = self._exact.fits(lengths) if self._exact else np.zeros(len(lengths), bool)
        searches: list[tuple[np.ndarray, Search]] = [
            (~exact, lambda *batch: self._beam.search(*batch))
        ]
        if self._exact:
            searches.append((exact, self._exact.search))
        return _gather(searches, costs, lengths)


def search_each(
    graphs: list[Graph], costs: np.ndarray, lengths: np.ndarray, columns: np.ndarray | None = None
) -> Paths:
    """Every utterance in a graph of its own, as forced alignment needs.

    With `columns`, label `i` is scored by column `columns[i]`, so that labels can be tied.
    """
    from asr.search.beam import BeamSearch

    searches: list[tuple[np.ndarray, Search]] = []
    rest = np.ones(len(graphs), bool)
    for graph, uses in Counter(graphs).items():
        if uses >= SHARED_ENOUGH and (exact := Viterbi.prepare(graph, columns)):
            chosen = np.array([other is graph for other in graphs]) & exact.fits(lengths)
            searches.append((chosen, exact.search))
            rest &= ~chosen
    if rest.any():
        together, starts = Graph.side_by_side(list(compress(graphs, rest)))
        searches.append((rest, partial(BeamSearch(together, columns).search, starts=starts)))
    return _gather(searches, costs, lengths)


def _gather(
    searches: list[tuple[np.ndarray, Search]], costs: np.ndarray, lengths: np.ndarray
) -> Paths:
    """Runs each search on the utterances that its mask chooses."""
    firsts, totals, parts = starts_of(lengths), np.empty(len(lengths)), []
    for mask, search in searches:
        if len(chosen := np.flatnonzero(mask)):
            totals[chosen], steps = search(costs, firsts[chosen], lengths[chosen])
            parts.append(steps._replace(utterances=chosen[steps.utterances]))
    return Paths.of(Steps.join(parts), totals, lengths)
