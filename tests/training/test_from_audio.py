import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import asr
from asr.acoustic import BACKENDS
from asr.acoustic.classifier import ClassifierScorer
from asr.frontend.audio import read_audio
from asr.models.file import load_model, starter_path

TRAIN = "train -o new.model --backend gaussian"
WORDS = ["GO", "GO", "NO", "NO", "STOP", "STOP", "YES", "YES"]


@pytest.fixture
def right(decoded):
    """How many of the eight test clips a model gets right."""

    def count(model="new.model"):
        results = decoded("--no-reject commands-test -m", model)
        return sum(result["text"] == word for result, word in zip(results, WORDS, strict=True))

    return count


@pytest.fixture
def info(cli):
    return lambda: json.loads(cli("info new.model --format json").stdout)


def manifest(*more, name="list.tsv"):
    rows = [f"{path}\t{path.parent.name}" for path in sorted(Path("commands").glob("*/*.wav"))]
    Path(name).write_text("\n".join(["path\ttext", *rows, *more]))
    return name


@pytest.mark.parametrize("backend", BACKENDS)
def test_whole_words(trained, right, backend):
    assert right(trained(backend)) >= 7


@pytest.mark.parametrize(
    "options",
    [
        *(f"--backend {name} --lexicon commands.dict" for name in BACKENDS if name != "mlp"),
        "--covariance full",
        "--durations fixed",
    ],
)
def test_options(cli, right, options):
    cli(f"{TRAIN} commands {options}")
    assert right() >= 7


def test_the_network_with_a_lexicon_and_deltas(cli, info, decoded, monkeypatch):
    from asr.acoustic.mlp_training import Schedule

    monkeypatch.setattr(Schedule, "from_scratch", classmethod(lambda *_: Schedule(5, 256, 1e-3)))
    cli("train commands -o new.model --lexicon commands.dict --deltas 1")
    assert (info()["backend"], info()["deltas"]) == ("mlp", 1)
    assert {r["status"] for r in decoded("--no-reject commands-test -m new.model")} == {"ok"}


@pytest.mark.parametrize("rate", [8000, 16000])
@pytest.mark.parametrize("option", ["--small", "--from-scratch"])
def test_the_network_builds_on_the_starter_of_its_rate(cli, monkeypatch, rate, option):
    from asr.acoustic.mlp_training import Schedule

    monkeypatch.setattr(Schedule, "from_scratch", classmethod(lambda *_: Schedule(4, 256, 1e-3)))
    for path in Path("commands").glob("*/*.wav"):
        soundfile.write(path, read_audio(path, rate)[0], rate)
    cli(f"train commands -o new.model {option}")
    ours, starter = load_model("new.model"), load_model(starter_path(rate))
    assert ours.rate == starter.rate == rate
    likeness = np.corrcoef(ours.scorer.weights[:50_000], starter.scorer.weights[:50_000])[0, 1]
    assert abs(likeness) < 0.1 if "scratch" in option else likeness > 0.95


@pytest.mark.parametrize("deltas", [0, 1])
def test_deltas(cli, right, deltas):
    cli(f"{TRAIN} commands --deltas {deltas}")
    assert len(asr.Recognizer.load("new.model").model.scorer.centre) == 13 * (1 + deltas)
    assert right() >= 7


def test_a_classifier_of_ones_own(workspace):
    fit = partial(ClassifierScorer.fit, LinearDiscriminantAnalysis())
    recognizer = asr.train("commands", fit, deltas=0, jobs=1)
    assert [r.text for r in recognizer.decode_all("commands-test", reject=False)] == WORDS
    with pytest.raises(asr.AsrError, match="cannot be saved"):
        recognizer.save("new.model")


def test_the_same_seed_gives_the_same_file(cli):
    cli(f"{TRAIN} commands")
    assert Path("new.model").read_bytes() == Path("commands.model").read_bytes()


@pytest.mark.parametrize("backend", ["gaussian", "gmmhmm"])
def test_a_word_that_is_only_in_the_lexicon(cli, caplog, backend):
    """GUESS is never heard in training, but its phones are. Those of ZOO are not."""
    with open("commands.dict", "a") as file:
        file.write("GUESS G EH S\nZOO Z UW\n")
    cli(f"{TRAIN} commands --lexicon commands.dict --backend {backend}")
    assert "UW Z in ZOO" in caplog.text
    go, yes = (soundfile.read(f"commands-test/{w}/{w}-1.wav")[0] for w in ("go", "yes"))
    guess = np.concatenate([go[: round(8000 * 0.35)], yes[round(8000 * 0.42) :]])
    assert asr.Recognizer.load("new.model").decode(guess, 8000, reject=False).text == "GUESS"


def test_words_that_the_lexicon_lacks_are_all_named(cli):
    Path("few.dict").write_text("GO G OW\nNO N OW\n")
    assert "lacks: STOP YES" in cli(f"{TRAIN} commands --lexicon few.dict", status=1).stderr


def test_a_whole_dictionary_is_cut_down_to_the_transcripts(cli, info, caplog):
    with open("commands.dict", "a") as file:
        file.writelines(f"WORD{n} S OW P\n" for n in range(6000))
    cli(f"{TRAIN} commands --lexicon commands.dict")
    assert info()["words"] == ["GO", "NO", "STOP", "YES"]
    assert "kept the 4 in the transcripts" in caplog.text


@pytest.mark.parametrize("backend", ["gaussian", "mog", "vq", "gmmhmm"])
def test_one_example_a_word(cli, right, backend):
    for path in Path("commands").glob("*/*-[2-6].wav"):
        path.unlink()
    cli(f"{TRAIN} commands --backend {backend}")
    assert right() >= 6


def test_one_word_only_rejects_other_words(cli, decoded):
    for word in ("go", "no", "yes"):
        shutil.rmtree(f"commands/{word}")
    cli("train commands -o new.model")
    results = decoded("commands-test -m new.model")
    own, others = results[4:6], results[:4] + results[6:]
    assert [result["text"] for result in own] == ["STOP", "STOP"]
    assert max(r["confidence"] for r in others) < min(r["confidence"] for r in own)
    assert [result["status"] for result in others].count("rejected") >= 4


def test_words_of_any_language_and_spelling(cli, decoded):
    names = {"go": "1", "no": "нет", "stop": "arrêt", "yes": "sil"}
    for old, new in names.items():
        Path("commands", old).rename(Path("commands", new))
    cli(f"{TRAIN} commands")
    expected = [names[word.lower()].upper() for word in WORDS]
    assert [r["text"] for r in decoded("commands-test -m new.model --no-reject")] == expected
    cli("graph -m new.model -o graph")
    cli("arcs -m new.model commands-test -o arcs")
    assert sorted(r["text"] for r in decoded("--graph graph arcs")) == sorted(expected)


def test_sentences_give_a_bigram(cli, info, decoded):
    def say(name, words, folder, take):
        clips = [soundfile.read(f"{folder}/{word}/{word}-{take}.wav")[0] for word in words]
        soundfile.write(f"{name}.wav", np.concatenate(clips), 8000)
        Path(f"{name}.txt").write_text(" ".join(words).capitalize() + ".")

    Path("said").mkdir()
    rng = np.random.default_rng(0)
    for n in range(12):
        say(f"said/{n}", rng.permutation(["go", "no", "stop", "yes"])[:3], "commands", 1 + n % 6)
    say("test", ["stop", "go", "yes", "no"], "commands-test", 1)
    cli(f"{TRAIN} said")
    assert info()["grammar"] == "bigram"
    assert decoded("test.wav -m new.model --no-reject")[0]["text"] == "STOP GO YES NO"


def test_a_recording_of_nothing_teaches_silence(cli, right, info):
    soundfile.write("hiss.wav", 1e-3 * np.random.default_rng(0).normal(size=8000), 8000)
    soundfile.write("zeros.wav", np.zeros(8000), 8000)
    cli(TRAIN, manifest("hiss.wav\t<s> </s>", "zeros.wav\t<s> </s>"))
    assert (info()["utterances"], info()["grammar"], right()) == (26, "one-word", 8)


def test_a_recording_too_short_for_its_words_is_named(cli, right, caplog):
    soundfile.write("click.wav", np.ones(100), 8000)
    cli(TRAIN, manifest("click.wav\tstop"))
    assert "click.wav" in caplog.text
    assert right() == 8


def test_mixed_rates_are_trained_at_the_lower(cli, info, right):
    for path in Path("commands").glob("*/*-[123].wav"):
        soundfile.write(path, soxr.resample(soundfile.read(path)[0], 8000, 44100), 44100)
    cli(f"{TRAIN} commands")
    assert "8000 Hz" in info()["input"]
    assert right() == 8


def test_a_manifest_with_speakers_from_another_folder(cli, info):
    paths = sorted(Path("commands").glob("*/*.wav"))
    rows = [f"../{path};{path.parent.name};speaker {path.stem[-1]}" for path in paths]
    Path("samples/list.csv").write_text("\n".join(["Path;Text;Speaker", *rows]))
    cli(f"{TRAIN} samples/list.csv")
    assert (info()["speakers"], info()["utterances"]) == (6, 24)


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        (["samples/three.wav\t"], ["no transcript", "samples/three.wav"]),
        (["gone.wav\tgo", "test.ref\tno"], ["gone.wav", "test.ref"]),
    ],
)
def test_unusable_recordings_are_all_named(cli, rows, named):
    message = cli(TRAIN, manifest(*rows), status=1).stderr
    assert all(part in message for part in named)
    assert not Path("new.model").exists()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("commands/go", "transcripts"),
        ("commands/go/go-1.wav", "transcripts"),
        ("nowhere", "nowhere: No such file"),
        ("commands train.ascii", "audio with transcripts, or a labelled frame table"),
        ("commands.dict", "commands.dict"),
    ],
)
def test_what_is_not_training_data(cli, data, message):
    assert message in cli(f"{TRAIN} {data}", status=1).stderr
