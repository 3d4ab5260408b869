"""The duration transducer, from one label a frame to units."""

from collections.abc import Sequence
from math import log

from asr.graph.compiled import Graph
from asr.graph.topology import Topology

NEGLIGIBLE = 1e-6


def duration(topology: Topology, symbols: Sequence[str]) -> Graph:
    """Every unit is a chain of states that leaves state 0 and comes back to it."""
    ids = {symbol: number for number, symbol in enumerate(symbols, 1)}
    arcs = []
    state = 0
    for unit, states in topology.units.items():
        previous, output, onward = 0, ids[unit], 1 - sum(own.enter for own in states)
        for label, stay, leave, enter in states:
            state += 1
            if enter:
                arcs.append((0, state, ids[label], ids[unit], -log(enter)))
            arcs.append((previous, state, ids[label], output, -log(max(onward, NEGLIGIBLE))))
            if stay:
                arcs.append((state, state, ids[label], 0, -log(stay)))
            if leave:
                arcs.append((state, 0, 0, 0, -log(leave)))
            previous, output, onward = state, 0, 1 - stay - leave
    return Graph.of_arcs(arcs, {0: 0.0})
