"""Between `Graph` arrays and pynini, through OpenFst's binary vector format.

That is far quicker than a call for each arc. After a header, each state is a final weight and a
64-bit arc count, followed by its arcs: input, output, weight and target. All else is 32 bits.
"""

import struct

import numpy as np

from asr.graph.compiled import Graph
from asr.graph.openfst import pynini

MAGIC, VERSION, EXPANDED_AND_MUTABLE = 2125659606, 2, 3
HEADER = struct.Struct("=ii6si8siiQqqq")


def to_fst(graph: Graph) -> "pynini.Fst":
    states, arcs = len(graph.finals), len(graph.sources)
    counts = np.bincount(graph.sources, minlength=states)
    state_at = 3 * np.arange(states) + 4 * (np.cumsum(counts) - counts)
    arc_at = 3 * (graph.sources + 1) + 4 * np.arange(arcs)
    body = np.zeros(3 * states + 4 * arcs, np.int32)
    body.view(np.float32)[state_at], body[state_at + 1] = graph.finals, counts
    body[arc_at], body[arc_at + 1], body[arc_at + 3] = graph.labels, graph.words, graph.targets
    body.view(np.float32)[arc_at + 2] = graph.costs
    kind = (MAGIC, 6, b"vector", 8, b"standard", VERSION, 0, EXPANDED_AND_MUTABLE)
    header = HEADER.pack(*kind, graph.start, states, arcs)
    return pynini.Fst.read_from_string(header + body.tobytes())


def to_graph(fst: "pynini.Fst") -> Graph:
    counts = np.array([fst.num_arcs(state) for state in range(fst.num_states())], np.int64)
    if not len(counts):
        return Graph.of_arcs([], {0: np.inf})
    data = fst.write_to_string()
    size = 3 * len(counts) + 4 * counts.sum()
    body = np.frombuffer(data[-4 * size :], np.int32)
    sources = np.arange(len(counts), dtype=np.int32).repeat(counts)
    state_at = 3 * np.arange(len(counts)) + 4 * (np.cumsum(counts) - counts)
    arc_at = 3 * (sources + 1) + 4 * np.arange(len(sources))
    weights = body.view(np.float32)
    labels, words, targets = body[arc_at], body[arc_at + 1], body[arc_at + 3]
    return Graph(
        sources, targets, labels, words, weights[arc_at + 2], weights[state_at], fst.start()
    )
