import numpy as np
import pytest
import soundfile


@pytest.fixture(scope="module")
def results(recipe):
    return recipe.results("--quick")


def test_the_cepstrum_solves_the_fixed_length_problem(results):
    for name in "cepstral peaks", "cepstral network":
        assert results["accuracy"][name]["fixed length, sawtooth"] >= 0.95


def test_the_sliding_network_carries_over_to_other_lengths_and_pitches(results):
    assert results["unseen"]["sliding network"] >= 0.98
    assert results["unseen"]["cepstral network"] < 0.95


def test_the_unseen_conditions_lie_outside_training(recipe):
    run = recipe.module("run")
    for condition in run.UNSEEN.values():
        assert condition.varied
        for name in "seconds", "hertz":
            (low, high), (least, most) = getattr(condition, name), getattr(run.TRAINING, name)
            assert high < least or low > most


@pytest.mark.usefixtures("results")
@pytest.mark.parametrize("name, pitches", [("rising", [100, 200]), ("falling", [200, 100])])
def test_saved_examples_have_the_stated_pitch(recipe, name, pitches):
    signal, rate = soundfile.read(recipe.output / f"{name}.wav")
    jumps = np.flatnonzero((signal[:-1] > 0) & (signal[1:] <= 0))
    periods = np.diff(jumps)
    assert (rate / periods[[0, -1]]).tolist() == pytest.approx(pitches, rel=0.04)


def test_cepstra_peak_at_the_period(recipe):
    listeners = recipe.module("listeners")
    cepstra = listeners.end_cepstra(recipe.module("ramps").ramp(100, 200, 5))
    assert listeners.PERIODS[cepstra.argmax(axis=1)].tolist() == [80, 40]
