"""A forward pass that keeps, frame by frame, every arc that it tried and not only the best."""

from typing import NamedTuple

import numpy as np

from asr.batches import starts_of
from asr.graph.compiled import Graph


class Layer(NamedTuple):
    """An arc's slack is how much dearer it is than the best way into its target."""

    arcs: np.ndarray
    slacks: np.ndarray


class Trellis(NamedTuple):
    emitting: list[Layer]  # one for each frame
    epsilons: list[Layer]  # before each frame, and after the last
    ends: np.ndarray  # for each state, the cost of the best path that ends there


def forward(graph: Graph, costs: np.ndarray, most_arcs: int) -> Trellis:
    """Exact, unless a frame has more than `most_arcs` arcs; then the dearest are dropped."""
    emitting, epsilon = _Arcs(graph, graph.labels > 0), _Arcs(graph, graph.labels == 0)
    targets, columns = graph.targets.astype(np.intp), graph.labels.astype(np.intp) - 1
    best, holder = np.full(len(graph.finals), np.inf), np.empty(len(graph.finals), np.intp)

    def distinct(states: np.ndarray) -> np.ndarray:
        holder[states] = places = np.arange(len(states))
        return states[holder[states] == places]

    def layer(arcs: np.ndarray, scores: np.ndarray) -> Layer:
        return Layer(arcs.astype(np.int32), (scores - best[targets[arcs]]).astype(np.float32))

    trellis, active = Trellis([], [], best), np.array([graph.start])
    best[active] = 0
    tried = active[:0], best[:0]
    for frame in range(len(costs) + 1):
        waves = [active]
        for _ in range(len(best)):  # no best path is longer, so rounding cannot loop
            arcs, scores = epsilon.leaving(waves[-1], best)
            reached = targets[arcs]
            if not len(improved := reached[scores < best[reached]]):
                break
            np.minimum.at(best, reached, scores)
            waves.append(distinct(improved))
        active = distinct(np.concatenate(waves))
        trellis.epsilons.append(layer(*epsilon.leaving(active, best)))
        if frame:  # only now, as epsilons may have found a better way into their targets
            trellis.emitting.append(layer(*tried))
        if frame < len(costs):
            arcs, scores = emitting.leaving(active, best)
            scores += costs[frame][columns[arcs]]
            if len(arcs) > most_arcs:
                kept = np.argpartition(scores, most_arcs)[:most_arcs]
                arcs, scores = arcs[kept], scores[kept]
            arcs, scores = arcs[possible := scores < np.inf], scores[possible]
            best[active] = np.inf
            np.minimum.at(best, reached := targets[arcs], scores)
            active, tried = distinct(reached), (arcs, scores)
    return trellis._replace(ends=best + graph.finals)


def ranges(firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`counts[i]` numbers from `firsts[i]` on, for each i in turn."""
    shifts = (firsts + counts - counts.cumsum()).repeat(counts)
    return shifts + np.arange(len(shifts))


class _Arcs:
    """Some of a graph's arcs, by source state."""

    def __init__(self, graph: Graph, chosen: np.ndarray) -> None:
        self.arcs = np.flatnonzero(chosen & np.isfinite(graph.costs))
        self.costs = graph.costs[self.arcs]
        self.counts = np.bincount(graph.sources[self.arcs], minlength=len(graph.finals))
        self.firsts = starts_of(self.counts)

    def leaving(self, states: np.ndarray, best: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        counts = self.counts[states]
        places = ranges(self.firsts[states], counts)
        return self.arcs[places], best[states].repeat(counts) + self.costs[places]
