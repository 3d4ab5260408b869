"""A Viterbi search that keeps word sequences apart, and so finds the n best.

It runs backwards over a trellis. The forward pass has found the best way to every state, so a
token knows the cost of its best whole path, and pruning by that cost loses only dearer paths.
"""

from typing import NamedTuple

import numpy as np

from asr.graph.compiled import Graph
from asr.search.trellis import Layer, Trellis, ranges

MOST_ROOM = 50_000  # tokens in one frame
WIDEST = 16  # times a frame's room: the most tokens that one step may make
_MIXER = np.uint64(0x9E3779B97F4A7C15)

Sentence = tuple[tuple[int, ...], float]  # numbers in the word list, and the cost


class _Tokens(NamedTuple):
    """Ways from a state to the end. Each cost is its best whole path's, above the best of all."""

    states: np.ndarray
    hashes: np.ndarray  # of the words that follow
    traces: np.ndarray  # where the first of those words is recorded; -1 if there is none
    costs: np.ndarray

    def pick(self, chosen: np.ndarray) -> "_Tokens":
        return _Tokens(*(column[chosen] for column in self))


class HistorySearch:
    """One pass, which keeps `budget` tokens in all, and none past `beam` above the best path."""

    def __init__(self, graph: Graph, budget: int, beam: float) -> None:
        self.graph, self.budget, self.room = graph, budget, 0
        self.sources, self.targets = graph.sources.astype(np.intp), graph.targets.astype(np.intp)
        self.state_bits = len(graph.finals).bit_length()
        self.runs = np.full(len(graph.finals), -1)  # which run of the tokens is in each state
        self.after_epsilon = np.zeros(len(graph.finals), bool)
        self.after_epsilon[graph.targets[graph.labels == 0]] = True
        self.beam = beam  # narrows when room is short; no path within it has been dropped
        self.words, self.next_traces, self.recorded = [graph.words[:0]], [graph.words[:0]], 0

    def sentences(self, trellis: Trellis, count: int) -> list[Sentence]:
        """Best first, with costs above the best."""
        states = np.flatnonzero(trellis.ends < np.inf)
        costs = trellis.ends[states] - trellis.ends.min()
        tokens = _Tokens(states, np.ones(len(states), np.uint64), np.full(len(states), -1), costs)
        for frame in reversed(range(len(trellis.epsilons))):
            self.room = min(self.budget // (frame + 1), MOST_ROOM)
            tokens = self._follow_epsilons(tokens, trellis.epsilons[frame])
            self.budget -= len(tokens.costs)
            if frame:
                tokens = self._follow(tokens, trellis.emitting[frame - 1])
        tokens = tokens.pick((tokens.states == self.graph.start) & (tokens.costs <= self.beam))
        tokens = tokens.pick(np.argsort(tokens.costs, kind="stable")[:count])
        words, next_traces = np.concatenate(self.words), np.concatenate(self.next_traces)
        found = []
        for trace, cost in zip(tokens.traces.tolist(), tokens.costs.tolist(), strict=True):
            sentence = []
            while trace >= 0:
                sentence.append(words.item(trace) - 1)
                trace = next_traces.item(trace)
            found.append((tuple(sentence), cost))
        return found

    def _follow_epsilons(self, tokens: _Tokens, layer: Layer) -> _Tokens:
        waves = [tokens]
        for _ in layer.arcs:  # only a cycle is longer
            if not len(going := self.after_epsilon[waves[-1].states].nonzero()[0]):
                break
            waves.append(self._follow(self._merged(waves[-1].pick(going)), layer))
        tokens = self._merged(_Tokens(*map(np.concatenate, zip(*waves, strict=True))))
        if len(tokens.costs) > self.room:
            tokens = tokens.pick(self._cheapest(tokens.costs, self.room))
        return tokens

    def _follow(self, tokens: _Tokens, layer: Layer) -> _Tokens:
        """Takes tokens, which are sorted by state, back along the arcs into their states."""
        bounds = _run_bounds(tokens.states)
        starts = bounds[:-1]
        self.runs[states := tokens.states[starts]] = np.arange(len(starts))
        runs = self.runs[self.targets[layer.arcs]]
        self.runs[states] = -1
        useful = ((runs >= 0) & (layer.slacks <= self.beam)).nonzero()[0]
        arcs, slacks, runs = layer.arcs[useful], layer.slacks[useful], runs[useful]
        firsts, counts = starts[runs], (bounds[1:] - starts)[runs]
        if counts.sum() > WIDEST * self.room:
            through = np.minimum.reduceat(tokens.costs, starts)[runs] + slacks
            order = through.argsort()
            dropped = order[counts[order].cumsum() > WIDEST * self.room]
            self.beam, counts[dropped] = min(self.beam, through[dropped[0]]), 0
        parents, arcs = ranges(firsts, counts), arcs.repeat(counts)
        costs = tokens.costs[parents] + slacks.repeat(counts)
        kept = (costs <= self.beam).nonzero()[0]
        parents, arcs, costs = parents[kept], arcs[kept], costs[kept]
        hashes, traces = tokens.hashes[parents], tokens.traces[parents]
        if len(saying := (words := self.graph.words[arcs]).nonzero()[0]):
            mixed = (hashes[saying] + words[saying].astype(np.uint64)) * _MIXER
            hashes[saying] = (mixed ^ mixed >> 32) * _MIXER
            self.words.append(words[saying])
            self.next_traces.append(traces[saying].astype(np.int32))
            traces[saying] = self.recorded + np.arange(len(saying))
            self.recorded += len(saying)
        return _Tokens(self.sources[arcs], hashes, traces, costs)

    def _cheapest(self, costs: np.ndarray, most: int) -> np.ndarray:
        """The places of the `most` lowest costs, in order of place."""
        limit = np.partition(costs, most)[most]
        self.beam = min(self.beam, limit)
        kept = costs < limit
        kept[(costs == limit).nonzero()[0][: most - np.count_nonzero(kept)]] = True
        return kept.nonzero()[0]

    def _merged(self, tokens: _Tokens) -> _Tokens:
        """The best token for each state and word sequence, sorted by state."""
        bits = self.state_bits
        keys = tokens.states.view(np.uint64) << 64 - bits | tokens.hashes >> bits
        order = keys.argsort()
        chosen = order[firsts := _run_bounds(keys[order])[:-1]]
        costs = np.minimum.reduceat(tokens.costs[order], firsts)
        return _Tokens(tokens.states[chosen], tokens.hashes[chosen], tokens.traces[chosen], costs)


def _run_bounds(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins, and where the last ends."""
    changes = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return changes.nonzero()[0]
