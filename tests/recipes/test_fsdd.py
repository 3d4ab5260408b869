from pathlib import Path

import pytest

from asr import Recognizer
from asr.corpus import read_corpus


@pytest.mark.parametrize(
    ("task", "count", "seen", "unseen"),
    [
        ("official", 1, 2700, 300),
        ("new-speaker", 6, 2500, 500),
        ("three-examples", 6, 30, 400),
        ("eight-digits", 1, 2160, 240),
    ],
)
def test_no_fold_tests_on_what_it_trains_on(recipe, corpora, task, count, seen, unseen):
    folds = recipe.module("run").folds(read_corpus(corpora / "fsdd/recordings"), task)
    assert len(folds) == count
    for training, test in folds.values():
        assert (len(training), len(test), len({*training, *test})) == (seen, unseen, seen + unseen)
        shared = {u.speaker for u in training} & {u.speaker for u in test}
        assert bool(shared) == (task != "new-speaker")
        assert task != "official" or {Path(u.path).stem[-2:] for u in test} == {
            f"_{take}" for take in range(5)
        }


def test_a_small_run(recipe, corpora, tmp_path, monkeypatch):
    (folder := tmp_path / "fsdd/recordings").mkdir(parents=True)
    for path in (corpora / "fsdd/recordings").glob("*_theo_*.wav"):
        if int(path.stem.split("_")[2]) <= 11:
            (folder / path.name).symlink_to(path)
    monkeypatch.setenv("ASR_CORPORA", str(tmp_path))
    tasks = "--task", "official", "--task", "three-examples"
    rows = recipe.results("--backend", "gaussian", *tasks)["rows"]
    assert [(row["task"], row["words"]) for row in rows] == [("official", 50), (tasks[3], 20)]
    for row in rows:
        assert row["interval"][0] <= row["errors"] / row["words"] <= min(row["interval"][1], 0.2)
        assert row["training_seconds"] >= 0
    assert len(Recognizer.load(recipe.output / "official-gaussian.model").model.words) == 10
