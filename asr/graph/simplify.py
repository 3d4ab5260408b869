"""Making a user's acceptor smaller, by steps that always end and cannot make it explode."""

import math
from collections import defaultdict

import numpy as np

from asr.errors import InputError
from asr.formats.text import StrPath
from asr.graph import binding
from asr.graph.binary import to_fst, to_graph
from asr.graph.compiled import Graph
from asr.graph.cycles import has_cycle

MOST_ARCS = 2_000_000


def simplify(acceptor: Graph, source: StrPath) -> Graph:
    """The same sentences at the same costs, with no cycle of epsilons."""
    if has_cycle(*_epsilons(acceptor)):
        if (without := _without_epsilons(acceptor, MOST_ARCS)) is None:
            cause = f"removing its cycles of empty steps would take more than {MOST_ARCS:,} arcs"
            raise InputError(source, cause)
        acceptor = without
    # Epsilons stay where they save arcs, as in a back-off model. Removing them takes fewer arcs
    # once the acceptor is smaller, so there is a second round.
    for _ in range(2):
        budget = 4 * len(acceptor.costs) + 50_000
        without = _without_epsilons(acceptor, budget)
        smaller = without and _minimized(without, 4 * budget)
        tried = smaller or _minimized(acceptor, budget), without, acceptor
        acceptor = min(filter(None, tried), key=_size)
        if smaller:
            break
    return acceptor


def _minimized(acceptor: Graph, budget: int) -> Graph | None:
    """Shares sentences' beginnings and endings; None if that would visit over `budget` arcs.

    Label and cost count as one symbol, because weighted determinization need not end. OpenFst's
    `minimize` takes other acceptors than deterministic ones too, but can change their sentences.
    """
    symbols: dict[tuple[int, float], int] = {}
    leaving: list[list[tuple[int, int]]] = [[] for _ in range(len(acceptor.finals) + 1)]
    columns = acceptor.sources, acceptor.targets, acceptor.labels, acceptor.costs
    arcs = list(zip(*(column.tolist() for column in columns), strict=True))
    end = len(acceptor.finals)  # a final cost becomes an arc to this state, with the label -1
    arcs += [
        (s, end, -1, cost) for s, cost in enumerate(acceptor.finals.tolist()) if cost < math.inf
    ]
    for source, target, label, cost in arcs:
        leaving[source].append((symbols.setdefault((label, cost), len(symbols) + 1), target))
    if (deterministic := _determinized(leaving, acceptor.start, end, budget)) is None:
        return None
    graph = to_graph(binding.minimize(to_fst(deterministic)))
    labels, costs = np.array(list(symbols))[graph.labels - 1].T
    finals, kept = np.full(len(graph.finals), np.inf, np.float32), labels >= 0
    np.minimum.at(finals, graph.sources[~kept], costs[~kept])
    labels, costs = labels[kept].astype(np.int32), costs[kept].astype(np.float32)
    decoded = Graph(
        graph.sources[kept], graph.targets[kept], labels, labels, costs, finals, graph.start
    )
    return to_graph(binding.connect(to_fst(decoded)))


def _determinized(
    leaving: list[list[tuple[int, int]]], start: int, end: int, budget: int
) -> Graph | None:
    """The subset construction. OpenFst's own cannot be stopped when it explodes."""
    subsets = [frozenset([start]), frozenset([end])]
    numbers = {subset: number for number, subset in enumerate(subsets)}
    arcs = []
    for number, subset in enumerate(subsets):
        targets = defaultdict(set)
        for state in subset:
            budget -= len(leaving[state])
            for symbol, target in leaving[state]:
                targets[symbol].add(target)
        if budget < 0:
            return None
        for symbol, states in targets.items():
            if (onward := frozenset(states)) not in numbers:
                numbers[onward] = len(subsets)
                subsets.append(onward)
            arcs.append((number, numbers[onward], symbol, symbol, 0.0))
    return Graph.of_arcs(arcs, {1: 0.0})


def _size(acceptor: Graph) -> int:
    """The search graph spells a word out, in many arcs, for each state that the word leads to."""
    pairs = zip(acceptor.labels.tolist(), acceptor.targets.tolist(), strict=True)
    return 10 * len(set(pairs)) + len(acceptor.costs)


def _epsilons(acceptor: Graph) -> tuple[list[int], list[int]]:
    empty = acceptor.labels == 0
    return acceptor.sources[empty].tolist(), acceptor.targets[empty].tolist()


def _without_epsilons(acceptor: Graph, budget: int) -> Graph | None:
    """None if removing them would visit over `budget` arcs."""
    counts = np.bincount(acceptor.sources, minlength=len(acceptor.finals)).tolist()
    epsilons: list[set[int]] = [set() for _ in counts]
    for source, target in zip(*_epsilons(acceptor), strict=True):
        epsilons[source].add(target)
    for first in range(len(counts)):
        reached, waiting = {first}, [first]
        while waiting:
            state = waiting.pop()
            budget -= counts[state]
            if budget < 0:
                return None
            new = epsilons[state] - reached
            reached |= new
            waiting += new
    return to_graph(binding.rmepsilon(to_fst(acceptor)))
