"""Exact Viterbi search of many utterances at once, for graphs that need no pruning.

Scores are laid out nodes by utterances, so that each step is a few array operations. A node is
a state that is entered either always by the same label, or only by epsilons.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asr.batches import starts_of
from asr.graph.compiled import Graph
from asr.search.paths import Steps

MOST_ARCS = 20_000  # above this, a beam is quicker
MOST_EPSILON_LEVELS = 16
FEW_ARCS = 4
MOST_SCORES = 8_000_000  # frames × nodes × utterances that are kept for the way back
STEP_SCORES = 50_000  # nodes × utterances that fit the cache


class Group(NamedTuple):
    """Neighbouring nodes that are updated together, each from the same number of arcs."""

    nodes: slice
    sources: np.ndarray  # (arcs a node, nodes)
    costs: np.ndarray  # (arcs a node, nodes, 1)


class Viterbi:
    @classmethod
    def prepare(
        cls, graph: Graph, columns: np.ndarray | None = None, most_arcs: int = MOST_ARCS
    ) -> "Viterbi | None":
        """None if the graph is too large, or has a cycle or a long chain of epsilons."""
        if len(graph.sources) > most_arcs:
            return None
        arcs, finals = _one_label_a_node(graph)
        sources, targets = arcs[0][arcs[2] == 0], arcs[1][arcs[2] == 0]
        levels = np.zeros(len(finals), np.intp)
        for _ in range(MOST_EPSILON_LEVELS):
            if (levels[targets] > levels[sources]).all():
                search = cls(arcs, finals, levels)
                search.columns = search.columns if columns is None else columns[search.columns]
                return search
            np.maximum.at(levels, targets, levels[sources] + 1)
        return None

    def __init__(self, arcs: list[np.ndarray], finals: np.ndarray, levels: np.ndarray) -> None:
        sources, targets, labels, words, costs = arcs
        degrees = np.bincount(targets, minlength=len(finals))
        widths = 2 ** np.ceil(np.log2(np.maximum(degrees, 1 + (levels == 0)))).astype(np.intp)
        order = np.lexsort((widths, levels))
        number = np.argsort(order)
        self.start, self.finals = number[-1], finals[order]
        self.emitting = int((levels == 0).sum())  # these nodes come first
        self.degrees = degrees[order]
        self.first_arcs = starts_of(self.degrees)
        by_target = np.argsort(number[targets], kind="stable")
        # One more arc, which can never be taken, fills up the groups' tables.
        self.sources = np.append(number[sources][by_target], 0)
        self.costs = np.append(costs[by_target], np.inf).astype(np.float32)
        self.labels, self.words = np.append(labels[by_target], np.intp(1)), words[by_target]
        self.columns = self.labels[self.first_arcs[: self.emitting]].clip(1) - 1
        kinds = levels[order] * (widths.max() + 1) + widths[order]
        bounds = [0, *(np.flatnonzero(np.diff(kinds)) + 1), len(order)]
        groups = []
        for nodes in map(slice, bounds, bounds[1:]):
            table = self._arcs_into(np.arange(nodes.start, nodes.stop))
            groups.append(Group(nodes, self.sources[table], self.costs[table][:, :, None]))
        self.emitting_groups = [g for g in groups if g.nodes.start < self.emitting]
        self.epsilon_groups = groups[len(self.emitting_groups) :]
        # For the way back: each node's first few arcs, which for most nodes are all.
        self.unusual = (self.degrees > FEW_ARCS) | (self.degrees == 0) | (levels[order] > 0)
        table = self._arcs_into(np.arange(len(order)), FEW_ARCS)
        self.few_sources, self.few_costs = self.sources[table], self.costs[table]

    def fits(self, frames: np.ndarray) -> np.ndarray:
        return frames * len(self.finals) <= MOST_SCORES

    def search(
        self, costs: np.ndarray, firsts: np.ndarray, lengths: np.ndarray
    ) -> tuple[np.ndarray, Steps]:
        """The best cost and path for the `lengths` rows of `costs` from each of `firsts` on."""
        totals, steps = np.empty(len(lengths)), []
        for batch in self._batches(lengths):
            scores = self._forward(costs, firsts[batch], lengths[batch])
            ends = scores[lengths[batch], :, np.arange(len(batch))] + self.finals
            totals[batch] = ends.min(axis=1)
            found = np.flatnonzero(np.isfinite(totals[batch]))
            owners, arcs = self._trace(scores, found, ends[found].argmin(axis=1), lengths[batch])
            steps.append(Steps(batch[owners], self.labels[arcs], self.words[arcs]))
        return totals, Steps.join(steps)

    def _batches(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        """Utterances of like length, longest first."""
        waiting, nodes = np.argsort(-lengths, kind="stable"), len(self.finals)
        while len(waiting):
            longest = lengths[waiting[0]]
            room = min(STEP_SCORES, MOST_SCORES // (longest + 1)) // nodes
            alike = np.count_nonzero(lengths[waiting] >= 0.7 * longest)
            count = max(1, min(room, max(alike, STEP_SCORES // 2 // nodes)))
            yield waiting[:count]
            waiting = waiting[count:]

    def _forward(self, costs: np.ndarray, firsts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        rows = firsts + np.minimum(np.arange(lengths[0])[:, None], lengths - 1)
        scores = np.empty((lengths[0] + 1, len(self.finals), len(lengths)), np.float32)
        scores[0] = np.inf
        scores[0, self.start] = 0
        _relax(self.epsilon_groups, scores[0], scores[0])
        for before, now, frame in zip(scores, scores[1:], rows, strict=False):
            _relax(self.emitting_groups, before, now)
            now[: self.emitting] += costs.take(frame, axis=0).T.take(self.columns, axis=0)
            _relax(self.epsilon_groups, now, now)
        return scores

    def _trace(
        self, scores: np.ndarray, owners: np.ndarray, nodes: np.ndarray, lengths: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Walks back, finding each best arc again: cheaper than noting them all on the way."""
        _, size, width = scores.shape
        flat, frames = scores.reshape(-1), lengths[owners] * size * width + owners
        few_places, all_owners, all_arcs = self.few_sources * width, [owners[:0]], [owners[:0]]
        while len(owners):
            # Emitting nodes with few arcs step together, so first all others take their turns.
            if len(moving := self.unusual.take(nodes).nonzero()[0]):
                if not (going := nodes != self.start).all():
                    owners, nodes, frames = owners[going], nodes[going], frames[going]
                    continue
                frames[moving] -= size * width * (nodes[moving] < self.emitting)
                table = self._arcs_into(nodes[moving])
                options = (
                    flat.take(self.sources[table] * width + frames[moving]) + self.costs[table]
                )
            else:
                frames -= size * width
                options = flat.take(few_places.take(nodes, axis=1) + frames)
                options += self.few_costs.take(nodes, axis=1)
            chosen = moving if len(moving) else slice(None)
            arcs = self.first_arcs.take(nodes[chosen]) + options.argmin(axis=0)
            all_owners.append(owners[chosen])
            all_arcs.append(arcs)
            nodes[chosen] = self.sources.take(arcs)
        return np.concatenate(all_owners[::-1]), np.concatenate(all_arcs[::-1])

    def _arcs_into(self, nodes: np.ndarray, most: int = 0) -> np.ndarray:
        degrees = self.degrees[nodes]
        ranks = np.arange(most or max(degrees.max(), 1))[:, None]
        return np.where(ranks < degrees, self.first_arcs[nodes] + ranks, -1)


def _relax(groups: list[Group], source: np.ndarray, target: np.ndarray) -> None:
    for nodes, sources, costs in groups:
        options = source.take(sources, axis=0)
        options += costs
        np.minimum.reduce(options, axis=0, out=target[nodes])


def _one_label_a_node(graph: Graph) -> tuple[list[np.ndarray], np.ndarray]:
    """Arc columns and final costs of an equal graph of nodes, whose last node is its start.

    Where a state is entered by different symbols, each label gets a new node in front of it.
    """
    states, span = len(graph.finals), int(graph.labels.max(initial=0)) + 1
    start_entry = np.int64(graph.start) * span
    keys = np.append(graph.targets.astype(np.int64) * span + graph.labels, start_entry)
    entries, entry_of_arc = np.unique(keys, return_inverse=True)
    entered = entries // span
    mixed = (np.bincount(entered)[entered] > 1) & (entries % span > 0)
    node_of_entry = np.where(mixed, states + np.cumsum(mixed) - 1, entered)
    added = np.arange(states, states + mixed.sum() + 1)
    nothing = np.zeros(len(added), np.int32)
    arcs = [
        np.concatenate([graph.sources, added]),
        np.concatenate([node_of_entry[entry_of_arc[:-1]], entered[mixed], [graph.start]]),
        *(np.concatenate([column, nothing]) for column in (graph.labels, graph.words, graph.costs)),
    ]
    return arcs, np.concatenate([graph.finals, np.full(len(added), np.inf)]).astype(np.float32)
