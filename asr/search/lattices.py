"""N-best lists and lattices, from a graph and a cost matrix, in bounded time and memory."""

import math

import numpy as np

from asr.errors import AsrError
from asr.graph.compiled import Graph
from asr.search.histories import HistorySearch, Sentence
from asr.search.trellis import forward

MOST_SENTENCES, MOST_FRAMES = 1_000, 20_000
MOST_ARCS, MOST_TRELLIS_ARCS = 20_000, 6_000_000  # in one frame, and in all
MOST_TOKENS, MOST_PASSES = 5_000_000, 5  # of the search for histories, in all
LATTICE_SENTENCES = 10  # unless a number is asked for


def check_count(count: int) -> None:
    """Refuses a length of n-best list; 0 means none."""
    if count and count not in range(MOST_SENTENCES + 1):
        raise AsrError(f"an n-best list holds from 1 to {MOST_SENTENCES:,} sentences, not {count}")


def n_best(graph: Graph, costs: np.ndarray, count: int) -> list[Sentence]:
    """The `count` best word sequences for `costs` (T, N), best first.

    There are fewer if the graph has no more, or if finding more would pass the limits above.
    """
    check_count(count)
    if len(costs) > MOST_FRAMES:
        raise AsrError(f"alternatives are listed for at most {MOST_FRAMES:,} frames")
    frames = len(costs) + 1
    trellis = forward(graph, costs, min(MOST_ARCS, MOST_TRELLIS_ARCS // frames))
    if not count or trellis.ends.min() == np.inf:
        return []
    budget, beam, left = min(frames * (200 + count), MOST_TOKENS // 4), math.inf, MOST_TOKENS
    found: list[Sentence] = []
    while True:
        search = HistorySearch(graph, budget, beam)
        found = max(search.sentences(trellis, count), found, key=len)
        left -= (spent := max(budget - search.budget, MOST_TOKENS // MOST_PASSES))
        if len(found) == count or search.beam == math.inf or left < spent:  # more would cost more
            return [(words, cost + float(trellis.ends.min())) for words, cost in found]
        beam = _beam_for(count, found, search.beam)
        budget = left if beam < math.inf else min(4 * budget, left)


def _beam_for(count: int, found: list[Sentence], beam: float) -> float:
    """A guess from how quickly sentences multiplied within `beam`. A tight beam saves tokens."""
    if len(found) < 16 or (doubling := (beam - found[len(found) // 8][1]) / 3) <= 0:
        return math.inf
    return beam + doubling * (math.log2(count / len(found)) + 0.5)


def lattice(sentences: list[Sentence]) -> Graph:
    """A deterministic acceptor of just these sentences, which shares their common ends."""
    states: dict[tuple[float, tuple[tuple[int, float, int], ...]], int] = {}
    tree: list[dict[int, int]] = [{}]
    least, ending = [0.0], {}  # the start keeps its cost on its arcs
    for words, cost in sorted(sentences, key=lambda sentence: sentence[1]):
        node = 0
        for word in words:
            if word not in tree[node]:
                tree[node][word] = len(tree)
                tree.append({})
                least.append(cost)
            node = tree[node][word]
        ending[node] = cost - least[node]
    merged = [0] * len(tree)
    for node in reversed(range(len(tree))):
        onward = (
            (w + 1, round(least[n] - least[node], 4), merged[n]) for w, n in tree[node].items()
        )
        future = round(ending.get(node, np.inf), 4), tuple(sorted(onward))
        merged[node] = states.setdefault(future, len(states))
    last = len(states) - 1
    arcs = [
        (last - state, last - target, word, word, cost)
        for (_, leaving), state in states.items()
        for word, cost, target in leaving
    ]
    return Graph.of_arcs(arcs, {last - state: final for (final, _), state in states.items()})
