from itertools import product

import numpy as np
import pytest

from asr.graph.binary import to_fst, to_graph
from asr.graph.compiled import Graph
from asr.graph.openfst import pynini
from asr.search.beam import BeamSearch
from asr.search.engine import Engine, relative, search_each
from asr.search.openfst import sentences
from asr.search.paths import Paths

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


@pytest.mark.parametrize("epsilon_cycles", [False, True])
def test_all_searches_find_the_same_paths(epsilon_cycles):
    rng, found = np.random.default_rng(1), 0
    for _ in range(150):
        graph, (costs, lengths) = random_graph(rng, epsilon_cycles), random_costs(rng)
        wanted = Engine(graph, "openfst").search(costs, lengths)
        firsts = np.cumsum(lengths) - lengths
        totals, steps = BeamSearch(graph).search(costs, firsts, lengths, beam=np.inf)
        for paths in (Engine(graph).search(costs, lengths), Paths.of(steps, totals, lengths)):
            np.testing.assert_allclose(paths.costs, wanted.costs, atol=1e-3)
            assert np.array_equal(paths.labels < 0, wanted.labels < 0)
            assert sorted(paths.words) == sorted(wanted.words)
        found += np.isfinite(wanted.costs).sum()
    assert found > 300


@pytest.mark.parametrize("engine", ["viterbi", "openfst"])
def test_best_path_agrees_with_brute_force(engine):
    rng = np.random.default_rng(2)
    for _ in range(60):
        graph, (costs, lengths) = random_graph(rng), random_costs(rng, 1, 4)
        every, paths = brute_force(graph, costs), Engine(graph, engine).search(costs, lengths)
        assert paths.costs[0] == pytest.approx(min(every.values(), default=np.inf), abs=1e-4)
        if every:
            assert every[tuple(paths.words)] == pytest.approx(paths.costs[0], abs=1e-4)


def test_n_best_agrees_with_brute_force_and_with_openfst():
    rng = np.random.default_rng(3)
    for _, count in product(range(30), (1, 5)):
        graph, (costs, _) = random_graph(rng), random_costs(rng, 1, 4)
        costs *= 6  # far enough apart that the lattice's beam must widen
        search, every = Engine(graph).openfst, brute_force(graph, costs)
        found = sentences(search.lattice(costs, count), count)
        unpruned = to_graph(search._every_path(costs).project("output").rmepsilon())
        for listed in (found, sentences(unpruned, count)):
            assert [c for _, c in listed] == pytest.approx(sorted(every.values())[:count], abs=0.01)
        assert all(every[words] == pytest.approx(cost, abs=0.01) for words, cost in found)


def test_each_utterance_can_have_its_own_graph():
    rng = np.random.default_rng(4)
    for _ in range(20):
        graphs, (costs, lengths) = [random_graph(rng) for _ in range(5)], random_costs(rng)
        parts = np.split(costs, np.cumsum(lengths)[:-1])
        alone = [
            Engine(graph, "openfst").search(part, np.array([len(part)])).costs[0]
            for graph, part in zip(graphs, parts, strict=True)
        ]
        np.testing.assert_allclose(search_each(graphs, costs, lengths).costs, alone, atol=1e-3)


def test_a_beam_that_loses_every_path_widens():
    dead_end, detour = (0, 1, 1, 1, 0.0), (0, 2, 2, 2, 500.0)
    graph = Graph.of_arcs([dead_end, detour, (2, 3, 1, 0, 0.0)], {3: 0.0})
    zeros, two = np.zeros((2, 2), np.float32), np.array([2])
    totals, steps = BeamSearch(graph).search(zeros, np.array([0]), two, beam=1.0)
    assert totals[0] == 500 and list(Paths.of(steps, totals, two).words) == [1]


def test_binary_route_equals_adding_arcs_one_by_one():
    rng = np.random.default_rng(5)
    for _ in range(20):
        graph, slow = random_graph(rng), pynini.Fst()
        for state, final in enumerate(graph.finals):
            slow.set_final(slow.add_state(), float(final))
            for at in np.flatnonzero(graph.sources == state):
                arc = graph.labels[at], graph.words[at], float(graph.costs[at]), graph.targets[at]
                slow.add_arc(state, pynini.Arc(*arc))
        slow.set_start(0)
        assert pynini.equal(to_fst(graph), slow)
        assert pynini.equal(to_fst(to_graph(slow)), slow)
