import numpy as np
import pytest

from asr.graph.compiled import Graph
from asr.search import beam
from asr.search.beam import BeamSearch
from asr.search.engine import relative
from asr.search.paths import Paths
from asr.search.viterbi import Viterbi

WORDS, LABELS = 200, 30


@pytest.fixture
def loop():
    """A loop of one-label words, whose first state has far more arcs than `beam.WIDE`."""
    rng, arcs = np.random.default_rng(0), []
    for word, label in enumerate(rng.integers(1, LABELS + 1, WORDS), 1):
        arcs += [(0, word, label, word, rng.uniform(-1, 12)), (word, word, label, 0, 0.5)]
        arcs.append((word, 0, 0, 0, 0.5))
    lengths = rng.integers(1, 30, 8)
    costs = relative(rng.uniform(0, 12, (lengths.sum(), LABELS)))[0]
    return Graph.of_arcs(arcs, {0: 0.0}), (costs, np.cumsum(lengths) - lengths, lengths)


@pytest.mark.parametrize("width", [None, 15.0, np.inf])
def test_a_wide_state_loses_no_path_within_the_beam(loop, width):
    graph, batch = loop
    exact, _ = Viterbi.prepare(graph).search(*batch)
    np.testing.assert_allclose(BeamSearch(graph).search(*batch, beam=width)[0], exact, atol=1e-3)


def test_a_cap_on_tokens_still_gives_true_paths(loop, monkeypatch):
    graph, batch = loop
    monkeypatch.setattr(beam, "MOST_TOKENS", 2)
    totals, steps = BeamSearch(graph).search(*batch)
    gaps = totals - Viterbi.prepare(graph).search(*batch)[0]
    assert np.isfinite(gaps).all() and gaps.min() > -1e-3 and gaps.max() > 0.1
    assert np.bincount(steps.utterances[steps.labels > 0]).tolist() == batch[2].tolist()


def chains(rng):
    """A loop of words over three labels, with epsilons, side exits and words said twice."""
    arcs, finals, state = [], {0: 0.0}, 0
    for word in range(1, 60):
        previous = 0
        for label in rng.integers(4, size=rng.integers(1, 5)):
            state += 1
            says = word if previous == 0 or rng.random() < 0.03 else 0
            arcs.append((previous, state, label, says, rng.uniform(0, 3)))
            if label and rng.random() < 0.9:
                arcs.append((state, state, label, 0, rng.choice([0.3, 0.6])))
            if rng.random() < 0.03:
                finals[state] = 1.0
            if label and rng.random() < 0.03:
                arcs.append((state, 0, 0, 0, 1.0))
            previous = state
        arcs.append((state, 0, rng.integers(1, 4), 0, 0.1))
    return Graph.of_arcs(arcs, finals)


def test_shared_prefixes_change_no_cost_word_or_time():
    rng = np.random.default_rng(1)
    for _ in range(10):
        graph, lengths = chains(rng), rng.integers(1, 25, 6)
        costs = relative(rng.uniform(0, 6, (lengths.sum(), 3)))[0]
        batch, search = (costs, np.cumsum(lengths) - lengths, lengths), BeamSearch(graph)
        assert (search.graph.sources == 0).sum() < (graph.sources == 0).sum() / 2
        found = search.search(*batch, beam=np.inf), Viterbi.prepare(graph).search(*batch)
        ours, exact = (Paths.of(steps, totals, lengths) for totals, steps in found)
        np.testing.assert_allclose(ours.costs, exact.costs, atol=1e-3)
        for name in ("labels", "words", "word_frames"):
            assert getattr(ours, name).tolist() == getattr(exact, name).tolist()
