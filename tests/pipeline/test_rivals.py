"""The runner-up against an exact n-best search, and what it does to a word's confidence."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

import asr
from asr.pipeline.rivals import HANDICAP, SHARED_HANDICAP, lead
from asr.search.engine import relative
from asr.search.lattices import n_best

SEVEN = Path(__file__).parents[2] / "data/samples/seven.wav"


@pytest.fixture(scope="module")
def recognizer():
    return asr.Recognizer.load()


def test_a_runner_up_never_beats_the_exact_one_and_is_often_it(recognizer):
    decoder, lengths = recognizer.with_grammar("one-word").decoder, np.full(40, 20)
    costs, _ = relative(np.random.default_rng(0).uniform(0, 12, (800, len(decoder.labels))))
    best = decoder.engine.search(costs, lengths)
    rival = decoder.rivals(best, costs, lengths, np.zeros(800, bool)).runner_up
    same = 0
    for at, own in enumerate(np.split(costs, 40)):
        exact = {tuple(words): cost for words, cost in n_best(decoder.engine.graph, own, 20)}
        assert rival.costs[at] >= exact[tuple(rival.sentences[at])] - 1e-3
        same += tuple(rival.sentences[at]) == [*exact][1]
    assert same >= 20
    leads = lead(best, rival)
    assert (leads >= -1e-3).all()
    assert leads[np.isfinite(leads)].max() <= 20 * 0.02 * (HANDICAP + SHARED_HANDICAP)


def doubt(recognizer, folder, rule):
    """The clip is clear, so SEBEN needs a weight to come near."""
    (folder / "g.jsgf").write_text(f"public <a> = {rule};")
    (folder / "g.dict").write_text("SEBEN S EH B AH N\n")
    own = asr.Recognizer(recognizer.model, folder / "g.jsgf", lexicon=folder / "g.dict")
    decoder = own.decoder
    scored = decoder.score(own.model, [soundfile.read(SEVEN, dtype="float32")[0]])
    costs, lengths = relative(scored.costs)[0], scored.lengths
    best = decoder.engine.search(costs, lengths)
    evidence = decoder.evidence(best, costs, lengths)
    return 1 - evidence.confidences(decoder.calibration)[0][0]


def test_a_near_rival_lowers_the_confidence_and_a_far_one_does_not(recognizer, tmp_path):
    alone = doubt(recognizer, tmp_path, "seven")
    assert doubt(recognizer, tmp_path, "seven | banana") == pytest.approx(alone)
    assert doubt(recognizer, tmp_path, "/1/ seven | /1e5/ seben") > 5 * alone


def test_a_rival_that_fills_the_slots_alike_does_not_count(recognizer, tmp_path):
    alone = doubt(recognizer, tmp_path, "seven")
    assert doubt(recognizer, tmp_path, "(/1/ seven | /1e5/ seben) {n=7}") == pytest.approx(alone)
    assert doubt(recognizer, tmp_path, "/1/ seven {n=7} | /1e5/ seben {n=8}") > 5 * alone


@pytest.mark.parametrize(
    ("rules", "meanings"),
    [
        ("public <a> = (seven | sevenn) {name=};", 2),
        ("public <a> = seven; public <b> = sevenn;", 2),
        ("public <a> = (seven | sevenn) {name=7};", 1),
        ("public <a> = seven | sevenn;", 1),
        ("public <a> = (seven | sevenn go) {name=};", 1),
    ],
)
def test_homophones_share_the_confidence_if_they_mean_different_things(
    recognizer, tmp_path, rules, meanings
):
    (tmp_path / "g.jsgf").write_text(rules)
    (tmp_path / "g.dict").write_text("SEVEN S EH V AH N\nSEVENN S EH V AH N\n")
    own = asr.Recognizer(recognizer.model, tmp_path / "g.jsgf", lexicon=tmp_path / "g.dict")
    result = own.decode(SEVEN)
    assert result.status == ("ok" if meanings == 1 else "rejected")
    assert result.confidence == pytest.approx(1 / meanings, abs=0.05)
