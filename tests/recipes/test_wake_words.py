import numpy as np
import pytest

from asr.pipeline.spotting.confidence import Fit
from recipes.wake_words import network


def test_the_network_learns_the_odds_of_each_events_best_window(monkeypatch):
    """The best windows are two Gaussians, whose log odds are a known line."""
    monkeypatch.setattr(network, "STEPS", 500)
    rng, are_said = np.random.default_rng(0), np.arange(6000) % 2 == 0
    values = rng.normal(np.where(are_said, 1, -1))
    events = [np.float32([[100 + 5 * value], [70]]) for value in values]
    fit = Fit({}, *network.train(events, are_said, np.where(are_said, 1, 3.0)), [], [])
    places = np.array([-0.5, 0, 0.5, 1, 1.5])
    expected = 2 * places - np.log(3)
    assert fit.log_odds(100 + 5 * places[:, None]) == pytest.approx(expected, abs=0.35)
