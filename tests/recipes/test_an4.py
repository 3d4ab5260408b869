import pytest


@pytest.mark.usefixtures("small_an4")
def test_a_small_run(recipe):
    rows = recipe.results("--backend", "gaussian")["rows"]
    assert [row["task"] for row in rows] == ["word-loop", "bigram", "adapted"]
    for row in rows:
        assert row["errors"] < row["words"] == rows[0]["words"]
        assert 0 <= row["calibration_error"] <= 1
    assert (recipe.output / "gaussian.model").is_file()
