import pytest


@pytest.mark.usefixtures("small_an4")
def test_a_twentieth_of_the_training_set(recipe):
    rows = recipe.results()["rows"]
    assert [row["task"] for row in rows] == ["word-loop", "bigram", "adapted"]
    for row in rows:
        assert row["words"] == rows[0]["words"] > 60
        assert row["wer"] <= 0.15
        assert row["calibration_error"] <= 0.15
    assert (recipe.output / "mlp.model").is_file()
