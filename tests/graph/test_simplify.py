import random

import numpy as np
import pytest

from asr.graph.compiled import Graph
from asr.graph.simplify import simplify
from tests.graph.acceptors import walk


def acceptor(arcs, finals):
    return Graph.of_arcs([(s, t, label, label, cost) for s, t, label, cost in arcs], finals)


def layered_acceptor(rng, depth=3, width=4):
    """Many states with nearly the same future, which a careless minimizer merges."""
    final = (depth + 1) * width + 1
    arcs = [(0, state, state + 3) for state in range(1, width + 1)]
    for state in range(depth * width):
        layer = (state // width + 1) * width + 1
        arcs += [(state + 1, layer + j, 1) for j in rng.sample(range(width), rng.randint(1, 2))]
    arcs += [(final - 1 - j, final, rng.randint(1, 3)) for j in range(width)]
    finals = {final: 0.5, rng.randrange(final): 1.0, rng.randrange(final): 2.0}
    return acceptor([(*arc, rng.choice([0, 0, 0, 1.5])) for arc in arcs], finals)


def test_nondeterministic_acceptors_keep_their_sentences_and_costs():
    rng, words = random.Random(0), "ABCDEFG"
    for _ in range(300):
        graph = layered_acceptor(rng)
        before, after = (walk(each, words, [words] * 5) for each in (graph, simplify(graph, "g")))
        assert after == pytest.approx(before)


def test_phrases_share_their_first_word():
    arcs = [arc for n in range(2, 52) for arc in [(0, n, 1, 0.5), (n, 1, n, 0)]]
    assert sorted(np.bincount(simplify(acceptor(arcs, {1: 0}), "g").sources))[-2:] == [1, 50]


def test_what_would_explode_is_left_alone():
    # "The 40th word from the end is 1" needs 2 ** 40 deterministic states.
    arcs = [(0, 0, 1, 0), (0, 0, 2, 0), (0, 1, 1, 0)]
    arcs += [(state, state + 1, label, 0) for state in range(1, 40) for label in (1, 2)]
    assert len(simplify(acceptor(arcs, {40: 0}), "g").finals) == 41
