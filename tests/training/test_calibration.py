import json

import numpy as np
import pytest
import soundfile

import asr
from asr.acoustic import BACKENDS
from asr.corpus import Utterance
from asr.models.model import Calibration
from asr.training.calibration import PRIORS, count_voices, prior_for, prior_name
from asr.training.plan import Plan


def test_every_kind_of_model_has_a_prior_for_todays_regressors():
    priors = json.loads(PRIORS.read_text())
    assert {*priors} == {
        prior_name(Plan(b, large=size)) for b in BACKENDS for size in (True, False)
    }
    for weights in priors.values():
        assert weights.pop("lenience").keys() == weights.keys()
        assert all(len(own) == len(getattr(Calibration, name)) for name, own in weights.items())


def test_voices_are_counted_by_name_or_else_by_takes():
    def takes(speakers):
        return [Utterance("", "", (word,), speaker) for word in "AB" for speaker in speakers]

    assert count_voices(takes(["ann", "bob", "ann"])) == 2
    assert count_voices(takes([None] * 3)) == 1
    assert count_voices(takes([None] * 20)) == 5


def test_a_model_of_one_voice_is_more_lenient_with_a_word():
    one, many = (prior_for(Plan("mlp", large=True), voices) for voices in (1, 50))
    assert one.word_weights[0] > many.word_weights[0]
    assert one.word_weights[1:] == many.word_weights[1:]


def test_evidence_that_a_model_was_not_fitted_to_has_no_weight():
    weights = Calibration(word_weights=[1.0, 2.0]).word_weights
    assert weights == (1.0, 2.0, *[0.0] * (len(Calibration.word_weights) - 2))


@pytest.mark.parametrize("grammar", ["one-word", "word-loop"])
@pytest.mark.parametrize("backend", BACKENDS)
def test_noises_are_rejected_and_commands_are_not(trained, workspace, backend, grammar):
    times, white = np.arange(8000) / 8000, np.random.default_rng(1).normal(size=8000)
    buzz = np.sign(np.sin(2 * np.pi * 120 * times))
    recognizer = asr.Recognizer.load(trained(backend), grammar)
    for sound in (white, np.cumsum(white), np.sin(2 * np.pi * 1000 * times), buzz):
        assert recognizer.decode(0.3 * sound / np.abs(sound).max(), 8000).status == "rejected"
    assert sum(result.status == "ok" for result in recognizer.decode_all("commands-test")) >= 7


@pytest.mark.parametrize("backend", ["mlp", "mog"])
def test_a_model_of_single_words_judges_strings_of_them(trained, workspace, backend):
    takes = [soundfile.read(f"commands-test/{w}/{w}-1.wav")[0] for w in ("stop", "go", "yes")]
    recognizer, said = asr.Recognizer.load(trained(backend), "word-loop"), np.concatenate(takes)
    assert recognizer.decode(said, 8000).text == "STOP GO YES"
    assert recognizer.with_grammar("one-word").decode(said, 8000).status == "rejected"
    assert recognizer.align(said, "stop go yes", 8000).problem is None
    assert "does not sound like STOP" in recognizer.align(said, "stop go stop", 8000).problem
