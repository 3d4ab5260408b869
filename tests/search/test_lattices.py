import itertools
import tracemalloc

import numpy as np
import pytest

from asr.errors import AsrError
from asr.graph.compiled import Graph
from asr.search import histories, lattices
from asr.search.engine import Engine
from asr.search.lattices import lattice, n_best
from tests.graph.acceptors import walk
from tests.search.graphs import brute_force, random_costs, random_graph


def word_loop(words):
    """Each word is one label, held for one frame or more."""
    arcs = [(0, n, n, n, 1.0) for n in range(1, words + 1)]
    arcs += [arc for n in range(1, words + 1) for arc in [(n, n, n, 0, 0.0), (n, 0, 0, 0, 0.0)]]
    return Graph.of_arcs(arcs, {0: 0.0})


@pytest.mark.parametrize("count", [1, 5, 25])
def test_n_best_agrees_with_brute_force(count):
    rng, full = np.random.default_rng(3), 0
    for _ in range(60):
        graph, (costs, _) = random_graph(rng), random_costs(rng, 1, 4)
        every, found = brute_force(graph, 6 * costs), n_best(graph, 6 * costs, count)
        assert [cost for _, cost in found] == pytest.approx(
            sorted(every.values())[:count], abs=1e-3
        )
        assert dict(found) == pytest.approx({words: every[words] for words, _ in found}, abs=1e-3)
        assert len(dict(found)) == len(found)
        full += len(found) == count
    assert full >= 3


def test_the_best_is_openfsts_on_graphs_with_cycles_of_epsilons():
    rng, found = np.random.default_rng(4), 0
    for _ in range(60):
        graph, (costs, lengths) = random_graph(rng, True), random_costs(rng, 1)
        paths = Engine(graph, "openfst").search(costs, lengths)
        best = [cost for _, cost in n_best(graph, costs, 3)[:1]]
        assert best == pytest.approx(paths.costs[np.isfinite(paths.costs)], abs=1e-3)
        found += len(best)
    assert found > 20


@pytest.mark.parametrize("widest", [1, 16])
def test_a_long_list_that_takes_several_passes_is_exact(monkeypatch, widest):
    monkeypatch.setattr(histories, "WIDEST", widest)
    costs = np.random.default_rng(5).uniform(0, 3, (9, 3)).astype(np.float32)
    ends = {(): np.r_[0, np.full(9, np.inf)]}  # each sentence's best cost up to each frame
    for words in (s for n in range(1, 10) for s in itertools.product(range(3), repeat=n)):
        held = np.r_[0, costs[:, words[-1]].cumsum()]
        entered = np.minimum.accumulate(ends[words[:-1]] - held)
        ends[words] = np.r_[np.inf, entered[:-1]] + held + 1
    found = n_best(word_loop(3), costs, 1000)
    wanted = sorted(end[-1] for end in ends.values())[:1000]
    assert [cost for _, cost in found] == pytest.approx(wanted, abs=1e-3)
    assert [ends[words][-1] for words, _ in found] == pytest.approx(wanted, abs=1e-3)


def test_ties_and_a_small_budget_give_a_shorter_list_that_is_still_right(monkeypatch):
    costs = np.random.default_rng(6).uniform(0, 3, (100, 5)).astype(np.float32)
    whole = n_best(word_loop(5), costs, 1000)
    monkeypatch.setattr(lattices, "MOST_TOKENS", 20_000)
    short = n_best(word_loop(5), costs, 1000)
    assert len(whole) == 1000 > len(short) > 1
    assert dict(short) == pytest.approx(dict(whole[: len(short)]))
    assert n_best(word_loop(50), np.zeros((100, 50), np.float32), 1000)[0][1] == 1


def test_a_long_list_from_many_phrases_that_all_fit_badly_takes_bounded_work(monkeypatch):
    rng, arcs, kept = np.random.default_rng(8), [], []
    for phrase, labels in enumerate(rng.integers(1, 41, (2000, 10)).tolist()):
        for at, label in enumerate(labels):
            state = 10 * phrase + at + 1
            arcs.append(
                (state - 1, state, label, 0, 0.0) if at else (0, state, label, phrase + 1, 0.0)
            )
            arcs.append((state, state, label, 0, 0.0))
    graph = Graph.of_arcs(arcs, dict.fromkeys(range(10, 20_001, 10), 0.0))
    follow = histories.HistorySearch._follow_epsilons

    def counted(*arguments):
        kept.append(len((tokens := follow(*arguments)).costs))
        return tokens

    monkeypatch.setattr(histories.HistorySearch, "_follow_epsilons", counted)
    tracemalloc.start()
    found = n_best(graph, rng.uniform(0, 9, (1250, 40)).astype(np.float32), 1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(found) > 100
    assert sum(kept) <= 5_000_000
    assert peak < 70e6


@pytest.mark.parametrize(("frames", "count"), [(5, -1), (5, 1001), (5, 2.5), (20_001, 2)])
def test_what_would_take_too_long_is_refused(frames, count):
    with pytest.raises(AsrError, match="000"):
        n_best(word_loop(2), np.zeros((frames, 2), np.float32), count)


def test_a_lattice_holds_just_its_sentences():
    rng = np.random.default_rng(7)
    for _ in range(30):
        given = {tuple(rng.integers(3, size=rng.integers(4))): rng.normal(50, 9) for _ in range(12)}
        wanted = {" ".join("ABC"[word] for word in words): cost for words, cost in given.items()}
        found = walk(lattice(list(given.items())), "ABC", ["ABC"] * 5)
        assert found == pytest.approx(wanted, abs=1e-3)


def test_a_lattice_shares_the_ends_of_sentences():
    every = [(words, float(sum(words))) for words in itertools.product(range(2), repeat=6)]
    assert len(lattice(every).finals) == 7
