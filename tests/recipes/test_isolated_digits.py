import shutil

import pytest

from asr.formats.frame_table import read_table

pytest.importorskip("pynini")


def test_your_own_tables(recipe, corpora, tmp_path):
    test = shutil.copy(corpora / "isoword/test.ascii", tmp_path)  # with no .ref beside it
    tables = "--train", corpora / "isoword/train.ascii", "--test", test
    [row] = recipe.results("--backend", "gaussian", *tables)["rows"]
    assert row["words"] == 22 and row["errors"] <= 1
    frames = len(read_table(test)[0].features)
    lines = (recipe.output / "gaussian/test-arcs/0.arcs").read_text().splitlines()
    assert (len(lines), lines[-1]) == (21 * frames + 1, str(frames))


def test_a_table_of_another_length_needs_its_words(recipe, corpora, tmp_path):
    test = shutil.copy(corpora / "isoword/test-large.ascii", tmp_path)
    assert "test-large.ref" in recipe.refusal("--train", test, "--test", test)


@pytest.mark.usefixtures("small_an4")
def test_tables_made_from_an4(recipe):
    rows = recipe.results("--backend", "gaussian")["rows"]
    assert [row["task"] for row in rows] == ["test", "test-large"]
    assert rows[1]["wer"] < 0.6  # chance is 0.9
    words = (recipe.output / "train.ref").read_text().split()[1::2]
    for word, sentence in zip(words, read_table(recipe.output / "train.ascii"), strict=True):
        assert sentence.labels[0] == sentence.labels[-1] == "SIL"
        assert word != "SIX" or {*sentence.labels} == {"SIL", "S", "IH", "K"}
    assert {*read_table(recipe.output / "test.ascii")[0].labels} == {"_"}
