from dataclasses import replace

import numpy as np
import pytest

from asr.graph.binary import to_fst, to_graph
from asr.graph.compiled import Graph
from asr.search.beam import BeamSearch
from asr.search.engine import Engine, relative, search_each
from asr.search.paths import Paths
from tests.search.graphs import brute_force, random_costs, random_graph


@pytest.mark.parametrize("own_labels", [False, True])
@pytest.mark.parametrize("epsilon_cycles", [False, True])
def test_all_searches_find_the_same_paths(epsilon_cycles, own_labels):
    """Loops with one label can be taken in any order at one cost; with a label an arc, none can."""
    rng, found = np.random.default_rng(1), 0
    same = ["labels", "word_utterances", *["words", "word_frames"] * own_labels]
    for _ in range(100):
        graph, (costs, lengths) = random_graph(rng, epsilon_cycles), random_costs(rng)
        if own_labels:
            numbers = np.arange(1, len(graph.labels) + 1, dtype=np.int32)
            graph = replace(graph, labels=numbers * (graph.labels > 0))
            costs = relative(rng.uniform(-5, 5, (len(costs), 25)))[0]
        wanted = Engine(graph, "openfst").search(costs, lengths)
        firsts = np.cumsum(lengths) - lengths
        totals, steps = BeamSearch(graph).search(costs, firsts, lengths, beam=np.inf)
        for paths in (Engine(graph).search(costs, lengths), Paths.of(steps, totals, lengths)):
            np.testing.assert_allclose(paths.costs, wanted.costs, atol=1e-3)
            assert sorted(paths.words) == sorted(wanted.words)
            for name in same:
                np.testing.assert_array_equal(getattr(paths, name), getattr(wanted, name), name)
        found += len(wanted.words)
    assert found > 500


@pytest.mark.parametrize("engine", ["viterbi", "openfst"])
def test_best_path_agrees_with_brute_force(engine):
    rng = np.random.default_rng(2)
    for _ in range(60):
        graph, (costs, lengths) = random_graph(rng), random_costs(rng, 1, 4)
        every, paths = brute_force(graph, costs), Engine(graph, engine).search(costs, lengths)
        assert paths.costs[0] == pytest.approx(min(every.values(), default=np.inf), abs=1e-4)
        if every:
            assert every[tuple(paths.words)] == pytest.approx(paths.costs[0], abs=1e-4)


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
    pynini, rng = pytest.importorskip("pynini"), np.random.default_rng(5)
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
