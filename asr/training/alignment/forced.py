"""Forced alignment with mixtures, which scores only the labels that a transcript needs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asr.batches import split
from asr.graph.compiled import Graph
from asr.learn.mixture_set import MixtureSet
from asr.search.engine import relative, search_each
from asr.search.paths import NO_LABEL


def forced_labels(
    mixtures: MixtureSet, points: np.ndarray, lengths: np.ndarray, graphs: Sequence[Graph]
) -> np.ndarray:
    """Each frame's label on the best path through its utterance's graph, or NO_LABEL."""
    frames = defaultdict(list)
    for graph, rows in zip(graphs, split(np.arange(len(points)), lengths), strict=True):
        frames[graph].append(rows)
    needed = {graph: np.unique(graph.labels[graph.labels > 0]) - 1 for graph in frames}
    width = max(map(len, needed.values()))
    costs, renumbered = np.empty((len(points), width), np.float32), {}
    for graph, labels in needed.items():
        rows = np.concatenate(frames[graph])
        # Spare columns repeat the others, because the beam is set by a frame's median cost.
        columns = np.arange(width) % len(labels)
        costs[rows] = relative(mixtures.take(labels).costs(points[rows]))[0].take(columns, axis=1)
        symbols = np.searchsorted(labels, graph.labels).astype(graph.labels.dtype)
        renumbered[graph] = replace(graph, labels=symbols)
    path = search_each([renumbered[graph] for graph in graphs], costs, lengths).labels
    parts = zip(graphs, split(path, lengths), strict=True)
    return np.concatenate([np.where(own == NO_LABEL, own, needed[g][own]) for g, own in parts])
