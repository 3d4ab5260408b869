from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("librosa")


def test_the_split(recipe, corpora):
    training, test = recipe.module("run").split(corpora / "fsdd", "jackson", takes=45)
    for part, takes in (training, range(5, 50)), (test, range(5)):
        expected = {f"{digit}_jackson_{take}" for digit in range(10) for take in takes}
        assert {Path(utterance.path).stem for utterance in part} == expected


@pytest.mark.usefixtures("corpora")
def test_the_digits_are_recognized(recipe):
    results = recipe.results("--quick", "--backend", "gaussian")
    assert np.argmax(results["log_likelihoods"], axis=1).tolist() == list(range(10))
    assert np.sum(results["confusions"], axis=0).tolist() == [5] * 10  # a column is one truth
    assert results["correct"] == np.trace(results["confusions"]) >= 45
    assert results["backends"]["gaussian"]["correct"] >= 45


@pytest.mark.usefixtures("corpora")
def test_an_unknown_speaker(recipe):
    assert "choose one of george, jackson" in recipe.refusal("--speaker", "nobody")
