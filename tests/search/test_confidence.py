from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import asr
from asr.search.confidence import Calibration, WordFrames
from asr.search.engine import Engine, relative


@pytest.mark.parametrize("garbage", [True, False])
def test_evidence_against_a_sum_over_frames(garbage):
    model, lengths, scale = asr.Recognizer.load().model, np.array([60, 90]), 0.7
    names = [name if garbage else name.strip("<>") for name in model.scorer.labels]
    costs, _ = relative(np.random.default_rng(0).uniform(0, 25, (150, len(names))))
    paths = Engine(model.graph).search(costs, lengths)
    frames = WordFrames(paths, lengths, model.silent)
    assert frames.count > 2
    for word, found in enumerate(frames.evidence(costs, names, scale)):
        rows = frames.rows[frames.owners == word]
        likelihoods, path = np.exp(-scale * costs[rows]), paths.labels[rows]
        own = likelihoods[:, np.unique(path)].sum(axis=1)
        odds = likelihoods[:, model.scorer.labels.index("<garbage>")] / own
        expected = [np.log(likelihoods.sum(axis=1) / own), scale * costs[rows, path], np.log(odds)]
        assert found == pytest.approx(np.mean(expected, axis=1) * [1, 1, garbage], abs=1e-3)


def test_calibration_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    evidence = rng.exponential(size=(5000, 3)) * [1, 2, -3]
    inputs = np.log(evidence[:, 0] + 0.05), np.log(evidence[:, 1] + 0.2), evidence[:, 2]
    right = rng.logistic(size=5000) > 1 + inputs[0] + 0.5 * inputs[2]
    theirs = LogisticRegression(C=1e6).fit(np.transpose(inputs), right)
    ours = Calibration().fitted(evidence, right, np.ones(5000))
    assert ours.weights == pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=0.01)


def test_a_word_can_have_odds_of_its_own():
    model, path = asr.Recognizer.load().model, Path(__file__).parents[2] / "data/samples"
    calibration = Calibration(weights=(0, 0, 0, 0), word_odds={"ONE": np.log(3)})
    result = asr.Recognizer(replace(model, calibration=calibration)).decode(
        path / "four-one-five.wav"
    )
    assert [word.confidence for word in result.words] == [0.5, 0.75, 0.5]
