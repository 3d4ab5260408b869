import shutil
from pathlib import Path

DATA = Path(__file__).parents[2] / "data"


def test_a_row_and_a_model_for_each_backend(recipe, tmp_path, monkeypatch):
    shutil.copytree(DATA / "commands", tmp_path / "speech-commands/train")
    shutil.copytree(DATA / "commands-test", tmp_path / "speech-commands/test")
    monkeypatch.setenv("ASR_CORPORA", str(tmp_path))
    rows = recipe.results("--backend", "gaussian", "--backend", "mog")["rows"]
    found = [(row["backend"], row["errors"], row["words"]) for row in rows]
    assert found == [("gaussian", 0, 8), ("mog", 0, 8)]
    assert {path.name for path in recipe.output.glob("*.model")} == {"gaussian.model", "mog.model"}
