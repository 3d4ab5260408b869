"""Between `Graph` arrays and OpenFst, through its binary vector format.

That is far quicker than a call for each arc. After a header, each state is a final weight and a
64-bit arc count, followed by its arcs: input, output, weight and target. All else is 32 bits.
"""

import struct

import numpy as np

from asr.batches import starts_of
from asr.graph import binding
from asr.graph.compiled import Graph

MAGIC, VERSION, EXPANDED_AND_MUTABLE = 2125659606, 2, 3
HEADER = struct.Struct("=ii6si8siiQqqq")


def to_fst(graph: Graph) -> binding.Fst:
    states, arcs = len(graph.finals), len(graph.sources)
    counts = np.bincount(graph.sources, minlength=states)
    state_at = 3 * np.arange(states) + 4 * starts_of(counts)
    arc_at = 3 * (graph.sources + 1) + 4 * np.arange(arcs)
    body = np.zeros(3 * states + 4 * arcs, np.int32)
    body.view(np.float32)[state_at], body[state_at + 1] = graph.finals, counts
    body[arc_at], body[arc_at + 1], body[arc_at + 3] = graph.labels, graph.words, graph.targets
    body.view(np.float32)[arc_at + 2] = graph.costs
    kind = (MAGIC, 6, b"vector", 8, b"standard", VERSION, 0, EXPANDED_AND_MUTABLE)
    header = HEADER.pack(*kind, graph.start, states, arcs)
    return binding.from_bytes(header + body.tobytes())


def to_graph(fst: binding.Fst) -> Graph:
    counts = np.array([fst.num_arcs(state) for state in range(binding.num_states(fst))], np.int64)
    if not len(counts):
        return Graph.of_arcs([], {0: np.inf})
    data = binding.to_bytes(fst)
    size = 3 * len(counts) + 4 * counts.sum()
    body = np.frombuffer(data[-4 * size :], np.int32)
    sources = np.arange(len(counts), dtype=np.int32).repeat(counts)
    state_at = 3 * np.arange(len(counts)) + 4 * starts_of(counts)
    arc_at = 3 * (sources + 1) + 4 * np.arange(len(sources))
    weights = body.view(np.float32)
    labels, words, targets = body[arc_at], body[arc_at + 1], body[arc_at + 3]
    return Graph(
        sources, targets, labels, words, weights[arc_at + 2], weights[state_at], binding.start(fst)
    )


def trimmed(graph: Graph) -> Graph | None:
    """Only what lies on a path of finite cost to a final state, or None if there is no path."""
    kept = graph.costs < np.inf
    columns = graph.sources, graph.targets, graph.labels, graph.words, graph.costs
    sources, targets, labels, words, costs = (column[kept] for column in columns)
    finite = Graph(sources, targets, labels, words, costs, graph.finals, graph.start)
    fst = binding.connect(to_fst(finite))
    return to_graph(fst) if binding.num_states(fst) else None
