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
        self.has_many, self.is_epsilon = self.degrees > FEW_ARCS, levels[order] > 0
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
            scores, ends = self._forward(costs, firsts[batch], lengths[batch])
            totals[batch] = ends.min(axis=1)
            found = np.flatnonzero(np.isfinite(totals[batch]))
            owners, arcs = self._trace(scores, found, ends[found].argmin(axis=1))
            steps.append(Steps(batch[owners], self.labels[arcs], self.words[arcs]))
        return totals, Steps.join(steps)

    def _batches(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        """Utterances of like length, longest first."""
        waiting, nodes = np.argsort(-lengths, kind="stable"), len(self.finals)
        while len(waiting):
            kept = nodes * np.cumsum(lengths[waiting[: STEP_SCORES // nodes]] + 1)
            count = max(1, np.count_nonzero(kept <= MOST_SCORES))
            yield waiting[:count]
            waiting = waiting[count:]

    def _forward(
        self, costs: np.ndarray, firsts: np.ndarray, lengths: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """The scores before each frame and after the last, and each utterance's costs of ending.

        An utterance that has ended is dropped, so later scores have fewer columns.
        """
        nodes = len(self.finals)
        widths = np.searchsorted(-lengths, -np.arange(lengths[0] + 2), "right").tolist()
        scores, ends = [], np.empty((len(lengths), nodes), np.float32)
        now = np.full((nodes, len(lengths)), np.inf, np.float32)
        now[self.start] = 0
        for frame, width in enumerate(widths[1:]):
            _relax(self.epsilon_groups, now, now)
            scores.append(before := now)
            if width < before.shape[1]:
                ends[width : before.shape[1]] = before[:, width:].T
                before = before[:, :width].copy()
            now = np.empty((nodes, width), np.float32)
            _relax(self.emitting_groups, before, now)
            heard = costs.take(firsts[:width] + frame, axis=0)
            now[: self.emitting] += heard.T.take(self.columns, axis=0)
        return scores, ends + self.finals

    def _trace(
        self, scores: list[np.ndarray], owners: np.ndarray, nodes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Walks back, finding each best arc again: cheaper than noting them all on the way."""
        all_owners, all_arcs = [owners[:0]], [owners[:0]]

        def step(source: np.ndarray, chosen: np.ndarray | slice) -> None:
            all_owners.append(owners[chosen])
            all_arcs.append(self._best_arcs(source, all_owners[-1], nodes[chosen]))
            nodes[chosen] = self.sources.take(all_arcs[-1])

        counts = np.searchsorted(owners, [now.shape[1] for now in scores]).tolist()
        for frame, count in reversed([*enumerate(counts)]):
            while len(moving := self.is_epsilon.take(nodes[:count]).nonzero()[0]):
                step(scores[frame], moving)
            if frame:
                step(scores[frame - 1], slice(count))
        return np.concatenate(all_owners[::-1]), np.concatenate(all_arcs[::-1])

    def _best_arcs(self, scores: np.ndarray, owners: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """The cheapest arc into each node, for the utterance that is there."""
        if np.count_nonzero(self.has_many.take(nodes)):
            table = self._arcs_into(nodes)
            sources, costs = self.sources.take(table), self.costs.take(table)
        else:
            sources, costs = self.few_sources.take(nodes, 1), self.few_costs.take(nodes, 1)
        costs += scores.take(sources * scores.shape[1] + owners)
        return self.first_arcs.take(nodes) + costs.argmin(axis=0)

    def _arcs_into(self, nodes: np.ndarray, most: int = 0) -> np.ndarray:
        degrees = self.degrees[nodes]
        ranks = np.arange(most or max(degrees.max(), 1))[:, None]
        return np.where(ranks < degrees, self.first_arcs[nodes] + ranks, -1)


def _relax(groups: list[Group], source: np.ndarray, target: np.ndarray) -> None:
    for nodes, sources, costs in groups:
        options = source.take(sources, axis=0)
        options += costs
        if len(options) == 2:  # as for most nodes; `reduce` would copy the first row
            np.minimum(options[0], options[1], out=target[nodes])
        else:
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
