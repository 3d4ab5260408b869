import numpy as np
import pytest

from asr.acoustic.ctc import CtcScorer
from asr.formats.lexicon import Pronunciation
from asr.graph.compose import Composer
from asr.graph.topology import State, Topology
from asr.search.engine import Engine

SURE = 12.0
SCORER = CtcScorer(CtcScorer.labels_for("SIL", "AB"), np.eye(6), np.zeros(6), 0.5, [2])


def frames(phones, spikes):
    """Each letter is 40 ms. A dash is silence, or the blank."""
    columns = [["-AB".index(a), 3 + "-AB".index(b)] for a, b in zip(phones, spikes, strict=True)]
    return SURE * np.eye(6)[columns].sum(axis=1).repeat(2, axis=0)


def cost(words, features):
    units = {
        p: (State(f"{p}_", 0.5, 0), State(p, 0.5, 0, 0.5), State(f"{p}_", 0.5, 0.5)) for p in "AB"
    }
    lexicon = {phone: (Pronunciation((phone,)),) for phone in "AB"}
    graph = Composer(SCORER.labels, Topology.of_phones(units), lexicon).for_sentence(words)
    return Engine(graph).search(SCORER.costs(features), np.array([len(features)])).costs[0]


@pytest.mark.parametrize(
    ("spikes", "count"), [("-A----", 1), ("-AAA--", 1), ("A-A---", 2), ("AA-A-A", 3)]
)
def test_a_phone_is_heard_once_for_each_run_of_spikes(spikes, count):
    costs = [cost("A" * n, frames("AAAAAA", spikes)) for n in (1, 2, 3, 4)]
    assert np.argmin(costs) + 1 == count
    assert sorted(costs)[1] - min(costs) > SURE / 2


def test_a_batch_is_scored_as_its_members_are():
    features = np.random.default_rng(0).normal(size=(13, 6))
    apart = [SCORER.costs(part) for part in np.split(features, [3, 7, 8])]
    together = SCORER.batch_costs(features, np.array([3, 4, 1, 5]))
    np.testing.assert_allclose(together, np.concatenate(apart), atol=1e-5)
