import numpy as np
import pytest

from asr.learn.network import Batch, Dense, Network, Relu


@pytest.fixture(scope="module")
def results(recipe):
    return recipe.results("--quick")


@pytest.mark.parametrize("size", [1, 2, 4])
@pytest.mark.parametrize("direction, axis", [(0, 1), (1, 0)])
def test_the_generators(recipe, size, direction, axis):
    mirrors, rng = recipe.module("mirrors"), np.random.default_rng(0)
    mirrored, copied = mirrors.rmirror(size, direction, rng), mirrors.cmirror(size, direction, rng)
    assert mirrored.shape == copied.shape == (2 * size, 2 * size)
    assert np.array_equal(mirrored, np.flip(mirrored, axis))
    assert np.array_equal(copied, np.roll(copied, size, axis))
    assert len(np.unique(mirrored)) == len(np.unique(copied)) == 2 * size**2


def test_the_hand_network_is_only_weights_and_relus_and_always_right(recipe, results):
    assert [type(x) for x in recipe.module("detectors").by_hand().layers] == [Dense, Relu, Dense]
    assert results["by_hand"] == {"grid": 1, "random": 1}


def test_learning_works_and_larger_arrays_bear_more_noise(results):
    hand, small, large = results["noise"].values()
    assert min(small["clean"], large["clean"]) >= 0.99
    assert large["reliable_up_to"] > 3 * hand["reliable_up_to"]
    assert max(hand["curve"][-1], large["curve"][-1]) < 0.55


def test_copies_draw_votes_both_ways(results):
    copies = results["copies"]["cmirror"]
    assert copies["accuracy"] < 0.65
    assert copies["against"] > 0.7 * copies["for"]


def test_the_mixture_teaches_equal_sums_and_not_repetition(results):
    both = results["layouts"]["trained on both"]
    assert min(both[name] for name in ("mirrored", "copied", "alternating", "balanced")) > 0.98
    assert both["doubled"] < 0.6 < 0.98 < results["layouts"]["trained on doubled"]["doubled"]
    assert results["ablation"]["correlation"] > 0.7
    assert results["ablation"]["widest_gap"] < 0.25


def test_only_the_changed_architecture_ignores_offset_and_scale(results):
    old, retrained, changed = results["offset_and_scale"].values()
    assert old["rescaled"] < 0.6
    assert retrained["rescaled"] > 0.95
    assert retrained["decoys"] > 0.65
    assert min(changed["rescaled"], changed["extreme"]) > 0.99
    assert changed["decoys"] == pytest.approx(0.5, abs=0.04)


def test_the_standardising_layer_and_its_gradient(recipe):
    layer = recipe.module("detectors").StandardQuadrants()
    x, pull, nudge = np.random.default_rng(0).normal(size=(3, 5, 16))
    y, backward = layer.forward(x, Batch(np.array([5])))
    quadrant = x[:, [2, 3, 6, 7]] - x[:, [2, 3, 6, 7]].mean(axis=1, keepdims=True)
    assert np.allclose(y[:, [2, 3, 6, 7]], quadrant / np.linalg.norm(quadrant, axis=1)[:, None])
    above, below = (Network([layer]).predict(x + step * nudge) for step in (1e-6, -1e-6))
    slope = ((above - below) * pull).sum() / 2e-6
    assert (backward(pull)[0] * nudge).sum() == pytest.approx(slope)


def test_ablation_matches_a_network_with_the_unit_cut_out(recipe):
    detectors, rng = recipe.module("detectors"), np.random.default_rng(0)
    inputs, labels, _ = recipe.module("mirrors").examples(
        [recipe.module("mirrors").mirrored], 1, 200, rng
    )
    found = detectors.ablate(detectors.by_hand(), inputs, labels, np.eye(4)[[2]])
    cut = detectors.by_hand()
    hidden = cut.layers[0]
    hidden.bias[2] = np.maximum(inputs @ hidden.weights[:, 2], 0).mean()
    hidden.weights[:, 2] = 0
    assert found[0] == ((cut.predict(inputs)[:, 0] > 0) == labels).mean() < 1
