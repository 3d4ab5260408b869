"""Finding the cycles on which a search for the shortest path would never end."""

import math
from collections import Counter

from asr.errors import InputError
from asr.formats.text import StrPath
from asr.graph.compiled import Graph

_EXACT = 2.0**149  # makes every float32 a whole number, so that sums of costs are not rounded


def check_no_negative_cycle(graph: Graph, source: StrPath) -> None:
    if (graph.costs < 0).any():
        columns = graph.sources.tolist(), graph.targets.tolist(), graph.costs.tolist()
        arcs = list(zip(*columns, strict=True))
        if has_cycle(*columns[:2]) and _has_negative_cycle(arcs, len(graph.finals)):
            cause = "has a cycle whose costs add up to less than 0, so no path is the cheapest"
            raise InputError(source, cause)


def has_cycle(sources: list[int], targets: list[int]) -> bool:
    """Takes away states that no arc enters. Any arcs that remain are on or past a cycle."""
    entering = Counter(targets)
    leaving: dict[int, list[int]] = {}
    for source, target in zip(sources, targets, strict=True):
        leaving.setdefault(source, []).append(target)
    free = [state for state in leaving if not entering[state]]
    while free:
        for target in leaving.get(free.pop(), ()):
            entering[target] -= 1
            if not entering[target]:
                free.append(target)
    return any(entering.values())


def _has_negative_cycle(arcs: list[tuple[int, int, float]], states: int) -> bool:
    """Bellman-Ford from every state at once, stopping when the best predecessors form a loop."""
    leaving: list[list[tuple[int, int]]] = [[] for _ in range(states)]
    for source, target, cost in arcs:
        if cost < math.inf:
            leaving[source].append((target, int(cost * _EXACT)))
    distance = [0] * states
    predecessor: dict[int, int] = {}
    changed = set(range(states))
    work = 0
    while changed:
        sources, changed = sorted(changed), set()
        for source in sources:
            changed.discard(source)
            for target, cost in leaving[source]:
                if distance[source] + cost < distance[target]:
                    distance[target], predecessor[target] = distance[source] + cost, source
                    changed.add(target)
        work += len(sources)
        if work >= states:  # looking any more often would cost more than the search
            work = 0
            if _has_loop(predecessor):
                return True
    return _has_loop(predecessor)


def _has_loop(predecessor: dict[int, int]) -> bool:
    reached_from: dict[int, int] = {}
    for first in predecessor:
        state = first
        while state in predecessor and state not in reached_from:
            reached_from[state] = first
            state = predecessor[state]
            if reached_from.get(state) == first:
                return True
    return False
