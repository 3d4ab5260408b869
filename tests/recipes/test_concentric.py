import numpy as np
import pytest
from scipy.io import savemat
from scipy.special import expit


@pytest.fixture
def points(recipe):
    return recipe.module("circles").make_circles(np.random.default_rng(5))


def test_both_models_separate_the_circles(recipe):
    results = recipe.results("--quick")
    saved = np.load(recipe.output / "features.npz")
    assert (saved["X"].shape, saved["Z"].shape) == ((2, 152), (3, 152))
    assert saved["t"].tolist() == [0] * 51 + [1] * 101
    for name in "perceptron", "network":
        assert results[name]["correct"].count(152) >= 9
        assert np.min(results["sensitivity"][name]) < 152
    assert max(results["sensitivity"]["network"][0]) < 152  # from zero weights

    w1, b1, w2, b2 = map(np.array, results["network"]["parameters"])
    assert w1.shape == (2, 3)
    assert np.array_equal(expit(saved["X"].T @ w1 + b1) @ w2[:, 0] + b2 > 0, saved["t"])


def test_a_file_of_another_scale_with_centring(recipe, points, tmp_path):
    savemat(tmp_path / "c.mat", {"X": 1000 * points[11:].T + 500})
    results = recipe.results("--quick", "--centred", "--data", tmp_path / "c.mat", "--inner", 40)
    assert max(results["perceptron"]["correct"]) == max(results["network"]["correct"]) == 141
    assert np.allclose(np.load(recipe.output / "features.npz")["Z"].mean(axis=1), 0)


def test_points_may_be_rows_of_a_lower_case_x(recipe, points, tmp_path):
    savemat(tmp_path / "c.mat", {"x": points})
    assert np.array_equal(recipe.module("circles").read_circles(tmp_path / "c.mat"), points)


@pytest.mark.parametrize(
    "variables, cause",
    [
        ({"Y": np.ones((2, 152))}, "needs a variable X"),
        ({"X": np.ones((3, 152))}, "needs a variable X"),
        ({"X": "text"}, "needs a variable X"),
        ({"X": np.full((2, 152), np.nan)}, "missing or infinite"),
        ({"X": np.ones((2, 152))}, "three different points"),
        ({"X": np.ones((2, 2001))}, "the limit is 2000"),
        ({"X": np.arange(20).reshape(2, 10)}, "leaves no outer ring"),
    ],
)
def test_bad_variables_are_named(recipe, tmp_path, variables, cause):
    savemat(tmp_path / "c.mat", variables)
    assert cause in recipe.refusal("--data", tmp_path / "c.mat")


def test_a_file_that_is_not_matlab(recipe, tmp_path):
    (tmp_path / "c.mat").write_text("1 2\n3 4\n")
    assert "c.mat: cannot be read as a MATLAB file" in recipe.refusal("--data", tmp_path / "c.mat")
