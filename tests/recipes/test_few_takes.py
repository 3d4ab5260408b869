import shutil
from pathlib import Path

DATA = Path(__file__).parents[2] / "data"


def test_its_rows_count_own_words_and_others(recipe, tmp_path):
    for path in DATA.glob("commands/*/*.wav"):
        take = int(path.stem[-1]) - 1
        (folder := tmp_path / "train" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / f"s{take // 3}_{take % 3}.wav")
    shutil.copytree(DATA / "commands-test", tmp_path / "test")
    shutil.copytree(DATA / "samples", tmp_path / "other-words")
    rows = recipe.results("--backend", "mog", tmp_path)["rows"]
    assert [(row["task"][-3:], row["errors"], row["words"]) for row in rows] == [
        ("3x2", 0, 8),
        ("1x3", 0, 8),
    ]
    assert all(row["accepted_and_right"] >= 0.75 and row["others_accepted"] <= 0.25 for row in rows)
