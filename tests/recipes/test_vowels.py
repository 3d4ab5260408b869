import os

import numpy as np
import pytest
from scipy.io import savemat
from scipy.stats import multivariate_normal

from asr.errors import InputError

ROWS = np.arange(200)
COLUMNS = {"f1": 200 + ROWS, "f2": 2000 - ROWS, "phoneme_id": ROWS % 20 // 2 + 1}
TABLE = "f1,f2,phoneme_id\n" + "".join(
    f"{f1},{f2},{vowel}\n" for f1, f2, vowel in zip(*COLUMNS.values(), strict=True)
)


@pytest.fixture(scope="module")
def results(recipe, corpora):
    return recipe.results("--quick")


@pytest.fixture
def read(recipe):
    return recipe.module("formants").read_vowels


def assert_columns(vowels):
    assert np.array_equal(vowels.formants.T, [COLUMNS["f1"], COLUMNS["f2"]])
    assert np.array_equal(vowels.phonemes, COLUMNS["phoneme_id"])
    assert np.array_equal(vowels.speakers, ROWS // 20)


def test_errors_are_a_few_percent_and_higher_for_new_speakers(results):
    for errors in results["errors"].values():
        assert 0.03 < errors["training"] < 0.055
        assert errors["training"] < errors["held_out"] < 0.09


@pytest.mark.usefixtures("results")
@pytest.mark.parametrize("k", [3, 6])
def test_the_saved_grid_follows_from_the_saved_models(recipe, k):
    grid = np.load(recipe.output / f"grid_k{k}.npz")
    points = np.stack(np.meshgrid(grid["f1"], grid["f2"], indexing="ij"), axis=-1)[::7, ::7]
    densities = []
    for phoneme in 1, 2:
        saved = np.load(recipe.output / f"phoneme{phoneme}_k{k}.npz")
        assert saved["mu"].shape == (k, 2)
        parts = zip(saved["mu"], saved["s"], saved["p"], strict=True)
        densities.append(sum(p * multivariate_normal(mu, s).pdf(points) for mu, s, p in parts))
    assert np.array_equal(grid["M"][::7, ::7], np.argmax(densities, axis=0) + 1)
    assert set(grid["M"].ravel()) == {1, 2}


def test_the_sum_is_singular_and_every_cure_works(results):
    assert results["singularity"]["broke"]
    assert results["singularity"]["component 1 after one iteration"]["rank"] == 2
    for cure in results["cures"].values():
        assert cure["least_eigenvalue"] > 50
        assert cure["held_out_error"] < 0.09


def test_held_out_speakers_are_never_trained_on(recipe):
    models, speakers, seen = recipe.module("models"), ROWS // 10, []

    def spy(points, k, rng):
        seen.append(np.bincount(points[:, 0].astype(int), minlength=20))
        return models.diagonal(points, k, rng)

    pair = models.Pair(np.column_stack([speakers, 900.0 * (ROWS % 2)]), ROWS % 2 + 1, speakers)
    assert pair.held_out_error(spy, 1, np.random.default_rng(0)) == 0
    assert set(np.ravel(seen)) == {0, 5}
    assert (np.equal(seen, 0).sum(axis=0) == 2).all()  # left out once for each phoneme


def test_the_three_published_forms_agree(read, corpora):
    folder = corpora / "peterson-barney"
    first, *others = (read(folder / name) for name in ("PB_data.npy", "PB_data.mat", "pb52.csv"))
    assert first.formants.shape == (1520, 2)
    for other in others:
        assert np.array_equal(first.formants, other.formants)
        assert np.array_equal(first.phonemes, other.phonemes)
        assert len(set(zip(first.speakers, other.speakers, strict=True))) == 76


@pytest.mark.parametrize("dtype", ["<u2", ">f8"])
def test_arrays_as_numpy_and_matlab_save_them(read, tmp_path, dtype):
    columns = {name: values.astype(dtype) for name, values in COLUMNS.items()}
    np.save(tmp_path / "v.npy", columns)
    savemat(tmp_path / "v.mat", columns)
    assert_columns(read(tmp_path / "v.npy"))
    assert_columns(read(tmp_path / "v.mat"))


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.upper().replace("\n", "\r\n"),
        "Vowels, 1952\n\n" + TABLE.replace(",", "\t"),
        TABLE.replace(",", ";").replace("0;", "0,0;") + ";;\n",
        TABLE.replace(",", "  "),
    ],
    ids=["plain", "windows", "title", "decimal commas", "spaces"],
)
def test_tables_as_people_save_them(read, tmp_path, text):
    (tmp_path / "v.csv").write_bytes(text.encode())
    assert_columns(read(tmp_path / "v.csv"))


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("f2", "f3", "no header row"),
        ("f2", "f2,f2", "same name"),
        ("201,1999", "201,", r"v.csv:3: f2 is ''"),
        ("201,1999", '201,"1,999"', r"v.csv:3: .* thousands separator"),
        ("201,1999", "201", "v.csv:3: has 2 fields"),
        ("1999,1", "1999,11", "v.csv:3: '11' is no vowel"),
        (TABLE, "f1,f2,vowel,speaker\n200,2000,i,", "v.csv:2: the speaker is missing"),
        ("1999,1", "1999,3", "needs 20 rows each"),
    ],
    ids=lambda text: text[:20],
)
def test_faults_in_a_table(read, tmp_path, old, new, cause):
    (tmp_path / "v.csv").write_text(TABLE.replace(old, new))
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "v.csv")


def test_a_pickle_runs_nothing(recipe, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.save(tmp_path / "v.npy", {**COLUMNS, "f0": MakesFolder()})
    assert "mkdir" in recipe.refusal("--data", tmp_path / "v.npy")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "content, cause",
    [
        (np.ones(3), "holds one array"),
        ({"f1": ROWS}, "needs f1, f2"),
        ({**COLUMNS, "f1": ROWS[:9]}, "differ in length"),
        ({**COLUMNS, "f1": ROWS.astype(object)}, "cannot be read"),
    ],
)
def test_faults_in_arrays(read, tmp_path, content, cause):
    np.save(tmp_path / "v.npy", content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "v.npy")
