"""The evidence against sums over frames, and what it does to words that were not said."""

from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
import soundfile
from sklearn.linear_model import LogisticRegression

import asr
from asr.learn.logistic import fit_logistic
from asr.pipeline.rivals import NO_RIVALS
from asr.search.engine import relative
from asr.search.paths import WordFrames

SAMPLES = Path(__file__).parents[2] / "data/samples"
DIGIT = "<d> = zero | oh | one | two | three | four | five | six | seven | eight | nine;"


@pytest.fixture(scope="module")
def recognizer():
    return asr.Recognizer.load()


def of_length(recognizer, length, folder):
    (folder / "pin.jsgf").write_text(f"public <pin> = {'<d> ' * length}; {DIGIT}")
    return recognizer.with_grammar(folder / "pin.jsgf")


def test_evidence_against_sums_over_frames(recognizer):
    decoder, lengths = recognizer.decoder, np.array([60, 90])
    costs, _ = relative(np.random.default_rng(0).uniform(0, 25, (150, len(decoder.labels))))
    paths = decoder.engine.search(costs, lengths)
    evidence = decoder.evidence(paths, costs, lengths, NO_RIVALS)
    frames = WordFrames(paths, lengths, decoder.silent)
    assert len(evidence.words) == len(paths.words) > 2
    for word, found in enumerate(evidence.words):
        rows = frames.rows[frames.owners == word]
        likelihoods, path = np.exp(-costs[rows]), paths.labels[rows]
        share = likelihoods[:, np.unique(path)].sum(axis=1) / likelihoods.sum(axis=1)
        states = [[*own] for _, own in groupby(rows, paths.labels.__getitem__)]
        logs = costs[range(150), paths.labels] + np.log(np.exp(-costs).sum(axis=1))
        doubt = np.mean([logs[own].min() for own in states])
        expected = [0.05 - np.log(share).mean(), 0.2 + costs[rows, path].mean(), 0.3 + doubt]
        assert np.exp(found[[1, 2, 5]]) == pytest.approx(expected, rel=1e-3)
    for own, found in zip(
        np.split(costs[range(150), paths.labels], [60]), evidence.utterances, strict=True
    ):
        assert np.expm1(found[3]) == pytest.approx(np.convolve(own, np.ones(20)).max(), rel=1e-4)


def test_logistic_regression_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    x, counts = rng.normal(size=(5000, 3)), rng.uniform(0.5, 2, 5000)
    right = rng.logistic(size=5000) > 1 + x[:, 0] - 0.5 * x[:, 2]
    theirs = LogisticRegression(C=1e6).fit(x, right, counts)
    ours = fit_logistic(np.column_stack([np.ones(5000), x]), right, counts, [0] * 4)
    assert ours == pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=0.01)


@pytest.mark.parametrize("name", ["seven", "three", "four-one-five", "nine-two-six-zero-eight"])
def test_a_number_is_accepted_only_at_its_own_length(recognizer, name, tmp_path):
    said = name.upper().split("-")
    for length in {len(said) - 1, len(said), len(said) + 1, 10} - {0}:
        result = of_length(recognizer, length, tmp_path).decode(SAMPLES / f"{name}.wav")
        assert result.text.split() == (said if length == len(said) else [])


def test_a_rejected_result_carries_its_guess(recognizer, tmp_path):
    result = of_length(recognizer, 2, tmp_path).decode(SAMPLES / "four-one-five.wav")
    assert (result.status, result.text, result.words) == ("rejected", "", ())
    assert len(result.guess.split()) == 2
    assert result.as_dict()["guess"] == result.guess
    assert result.cost is not None


def test_one_wrong_word_sinks_a_sentence(recognizer, tmp_path):
    (tmp_path / "g").write_text("nine two six banana eight")
    path = SAMPLES / "nine-two-six-zero-eight.wav"
    result = recognizer.with_grammar(tmp_path / "g").decode(path, reject=False)
    assert [word.confidence > 0.5 for word in result.words] == [True, True, True, False, True]
    assert result.confidence < 0.1


def test_faint_talk_does_not_count_and_loud_talk_does(recognizer, tmp_path):
    said, other = (soundfile.read(SAMPLES / f"{n}.wav")[0] for n in ("four-one-five", "seven"))
    three = of_length(recognizer, 3, tmp_path)
    assert three.decode(np.append(said, other / 30), 16_000).text == "FOUR ONE FIVE"
    assert three.decode(np.append(said, other), 16_000).status == "rejected"


def test_other_speech_is_allowed_where_the_grammar_says(recognizer, tmp_path):
    (tmp_path / "g").write_text("public <a> = <GARBAGE> (six | five) {digit=} <GARBAGE>;")
    own = recognizer.with_grammar(tmp_path / "g")
    result = own.decode(SAMPLES / "nine-two-six-zero-eight.wav")
    assert (result.text, result.intent, result.slots["digit"].value) == ("SIX", "a", "SIX")
    assert result.slots["digit"][1:] == result.words[0][1:]
    assert own.decoder.allows(["A", "B", "SIX", "C"])
    assert not own.decoder.allows(["A", "C"])


@pytest.mark.parametrize("threshold", [-0.1, 1.5, "high", float("nan")])
def test_a_threshold_is_a_chance(recognizer, threshold):
    with pytest.raises(asr.AsrError, match="between 0 and 1"):
        recognizer.decode(SAMPLES / "seven.wav", threshold=threshold)


@pytest.mark.parametrize("grammar", [None, "coffee/coffee.jsgf"])
def test_clatter_alone_is_no_sentence(recognizer, corpora, grammar):
    noise, rate = soundfile.read(corpora / "coffee/kitchen.flac")
    own = recognizer.with_grammar(corpora / grammar) if grammar else recognizer
    clatter = noise[: 56 * rate]  # then somebody talks, and one word by itself sounds like EIGHT
    parts = [*np.array_split(clatter, 28), *np.array_split(clatter, 9)]
    assert {own.decode(part, rate).status for part in parts} == {"rejected"}
    stream = own.stream(rate)
    assert "ok" not in {result.status for result in stream.feed(clatter) + stream.finish()}
