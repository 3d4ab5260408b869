"""Random graphs and costs, and the answers that brute force gives."""

import numpy as np

from asr.graph.compiled import Graph
from asr.search.engine import relative

LABELS = 4


def random_graph(rng, epsilon_cycles=False):
    states = rng.integers(1, 8)
    arcs = []
    for _ in range(rng.integers(1, 25)):
        source, target = rng.integers(states, size=2)
        label = rng.integers(LABELS + 1)
        if label or source < target or epsilon_cycles:
            lowest = 0.1 if epsilon_cycles else -1
            arcs.append((source, target, label, rng.integers(4), rng.uniform(lowest, 3)))
    return Graph.of_arcs(arcs, {int(s): rng.uniform(0, 2) for s in rng.integers(states, size=2)})


def random_costs(rng, utterances=5, longest=12):
    lengths = rng.integers(1, longest, utterances)
    costs = rng.uniform(-5, 5, (lengths.sum(), LABELS)).astype(np.float32)
    costs[rng.random(costs.shape) < 0.05] = np.inf
    return relative(costs)[0], lengths


def brute_force(graph, costs):
    """The best cost of every word sequence, by walking all paths."""
    best, stack = {}, [(graph.start, 0, (), 0.0)]
    while stack:
        state, frame, words, cost = stack.pop()
        if frame == len(costs) and cost + graph.finals[state] < best.get(words, np.inf):
            best[words] = cost + graph.finals[state]
        for arc in np.flatnonzero(graph.sources == state):
            label, word = graph.labels[arc], int(graph.words[arc])
            if not label or frame < len(costs):
                step = graph.costs[arc] + (costs[frame, label - 1] if label else 0)
                said = (*words, word - 1) if word else words
                stack.append((graph.targets[arc], frame + (label > 0), said, cost + step))
    return best
