import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

import asr
from asr.acoustic import BACKENDS
from asr.corpus import read_corpus
from asr.formats.lexicon import GARBAGE
from asr.frontend.audio import read_audio
from asr.models.file import load_model
from asr.training import encoded_corpus
from asr.training.augmentation.negatives import FOR_CALIBRATION, FOR_TRAINING, negatives
from asr.training.plan import Plan

WORDS = ["GO", "GO", "NO", "NO", "STOP", "STOP", "YES", "YES"]


@pytest.fixture
def briefly(workspace, monkeypatch):
    """Training with few examples, which is enough for one voice."""
    monkeypatch.setattr(encoded_corpus, "OWN_FRAMES", 60)
    monkeypatch.setattr(encoded_corpus, "FEWEST_NEGATIVE_FRAMES", 2_000)
    monkeypatch.setattr(encoded_corpus, "SAMPLE_FRAMES", 500)


def texts(recognizer, data="commands-test", **options):
    return [result.text for result in recognizer.decode_all(data, **options)]


def test_by_default_the_network_reads_the_frozen_encoder(trained, workspace):
    recognizer = asr.Recognizer.load(trained("mlp"))
    model = recognizer.model
    assert np.array_equal(model.front_end.network, load_model().front_end.network)
    assert not model.english and GARBAGE in model.topology.speech_units
    assert texts(recognizer) == WORDS
    assert texts(recognizer, "samples") == [""] * 4


def test_a_model_of_narrow_band_takes_does_not_hear_the_high_band(trained, workspace):
    front_end = load_model(trained("mlp")).front_end
    samples = read_audio("commands-test/go/go-1.wav", 16_000)[0]
    whistle = 0.3 * np.hanning(len(samples)) * np.sin(2.5 * np.arange(len(samples)))  # 6.4 kHz

    def change(front_end):
        plain, mixed = (front_end.extract([own])[0] for own in (samples, samples + whistle))
        return np.abs(plain - mixed).mean()

    assert change(front_end) < 0.2 * change(replace(front_end, highest_hertz=8_000))


@pytest.mark.parametrize("backend", [name for name in BACKENDS if name != "mlp"])
def test_the_other_backends(briefly, cli, backend):
    cli(f"train commands -o new.model --large --backend {backend}")
    recognizer = asr.Recognizer.load("new.model")
    assert recognizer.model.front_end.name == "encoder"
    assert texts(recognizer, reject=False) == WORDS


def test_an_english_lexicon_brings_the_phones_that_nobody_said(briefly):
    model = asr.train("commands", lexicon="commands.dict", jobs=1).model
    Path("more.dict").write_text("SEVEN S EH V AH N\nTHREE TH R IY\nFOUR F AO R\n")
    recognizer = asr.Recognizer(model, lexicon="more.dict")
    heard = texts(
        recognizer, ["commands-test", "samples/seven.wav", "samples/three.wav"], reject=False
    )
    assert heard == [*WORDS, "SEVEN", "THREE"]


def test_a_lexicon_of_other_phones(briefly):
    Path("own.dict").write_text("GO г о\nNO н о\nSTOP с т а п\nYES й е с\n", "utf-8")
    assert texts(asr.train("commands", lexicon="own.dict", jobs=1), reject=False) == WORDS


def test_the_number_of_cores_does_not_change_the_model(briefly, cli):
    for jobs in (1, 2):
        cli(f"train commands -o {jobs}.model --jobs {jobs}")
    assert Path("1.model").read_bytes() == Path("2.model").read_bytes()


def test_the_report_names_a_mislabelled_take_and_words_that_are_the_same(briefly, cli, caplog):
    Path("commands/yes/yes-6.wav").rename("commands/go/odd.wav")
    Path("commands/halt").mkdir()
    for take in (1, 4, 6):  # of all speeds, like the rest
        shutil.move(f"commands/stop/stop-{take}.wav", "commands/halt")
    assert "Learned 5 words: GO HALT NO STOP YES" in cli("train commands -o new.model").stderr
    assert "hard to tell apart: HALT and STOP\n" in caplog.text
    assert "odd.wav: it sounds like YES, not GO" in caplog.text
    assert caplog.text.count("it sounds like") == 1
    assert texts(asr.Recognizer.load("new.model"), "commands/go/odd.wav") == ["YES"]


def test_sound_takes_get_no_warning(cli, caplog):
    cli("train commands -o new.model --backend gaussian")
    assert not caplog.text


@pytest.mark.parametrize("rest", ["commands --deltas 1", "commands --from-scratch", "train.ascii"])
def test_what_a_large_model_cannot_do(cli, rest):
    assert "a large model" in cli(f"train --large -o new.model {rest}", status=1).stderr


def test_too_low_a_rate(cli):
    soundfile.write("commands/go/go-1.wav", read_audio("commands/go/go-1.wav", 4000)[0], 4000)
    assert "4000 Hz is too low" in cli("train commands -o new.model", status=1).stderr


def test_negatives_lack_the_users_words_and_calibration_has_its_own():
    front_end = load_model().front_end

    def words(vocabulary, part):
        return [w for own, _ in negatives(front_end, vocabulary, part) for w in own.words]

    held = words((), FOR_CALIBRATION)
    assert len(held) > 80 and set(held).isdisjoint(words((), FOR_TRAINING))
    assert words([held[0].lower(), f"{held[1]}_{held[2]}"], FOR_CALIBRATION) == held[3:]


def test_a_labels_neighbours_are_in_its_own_word(briefly):
    corpus = encoded_corpus.EncodedCorpus.of(read_corpus("commands"), Plan("mlp", large=True))
    labels = corpus.inventory.labels
    beside = dict(
        zip(labels, np.take(labels, corpus.inventory.neighbours().T).tolist(), strict=True)
    )
    assert beside["GO.1_1"] == ["GO.1_1", "GO.1_2"] and beside["GO.1_2"] == ["GO.1_1", "GO.2_1"]
    assert all(n.split(".")[0] == label.split(".")[0] for label in labels for n in beside[label])
