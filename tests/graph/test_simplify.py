import random

from asr.graph.openfst import make_fst, pynini
from asr.graph.simplify import simplify


def layered_acceptor(rng, depth=3, width=4):
    """Many states with nearly the same future, which a careless minimizer merges."""
    final = (depth + 1) * width + 1
    arcs = [(0, state, state + 3) for state in range(1, width + 1)]
    for state in range(depth * width):
        layer = (state // width + 1) * width + 1
        arcs += [(state + 1, layer + j, 1) for j in rng.sample(range(width), rng.randint(1, 2))]
    arcs += [(final - 1 - j, final, rng.randint(1, 3)) for j in range(width)]
    return make_fst([(s, t, label, label, 0) for s, t, label in arcs], {final: 0})


def test_nondeterministic_acceptors_keep_their_sentences():
    rng = random.Random(0)
    for _ in range(500):
        fst = layered_acceptor(rng)
        assert pynini.equivalent(pynini.determinize(fst), pynini.determinize(simplify(fst, "g")))


def test_phrases_share_their_first_word():
    arcs = [arc for n in range(2, 52) for arc in [(0, n, 1, 1, 0.5), (n, 1, n, n, 0)]]
    fst = simplify(make_fst(arcs, {1: 0}), "g")
    assert [fst.num_arcs(state) for state in fst.topsort().states()] == [1, 50, 0]


def test_what_would_explode_is_left_alone():
    # "The 40th word from the end is 1" needs 2 ** 40 deterministic states.
    arcs = [(0, 0, 1, 1, 0), (0, 0, 2, 2, 0), (0, 1, 1, 1, 0)]
    arcs += [(state, state + 1, label, label, 0) for state in range(1, 40) for label in (1, 2)]
    assert simplify(make_fst(arcs, {40: 0}), "g").num_states() == 41
