"""A stopped run leaves the old model whole and goes on where it was."""

import os
import signal
from pathlib import Path

import pytest
import soundfile

from asr.training import from_audio, run, spectral_corpus

TRAIN = "train commands -o new.model --backend gaussian"


def refuse(*_):
    raise AssertionError("this stage had finished")


def hidden():
    return [name for name in os.listdir() if name.startswith(".")]


@pytest.fixture
def stopped(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(run, "save_model", interrupt)
        cli(TRAIN, status=1)
    assert len(hidden()) == 2


def test_resuming_gives_the_model_of_an_unbroken_run(cli, stopped, monkeypatch):
    monkeypatch.setattr(spectral_corpus, "align_from_scratch", refuse)
    monkeypatch.setattr(from_audio, "tuned", refuse)
    cli(TRAIN)
    assert Path("new.model").read_bytes() == Path("commands.model").read_bytes()
    assert hidden() == []


@pytest.mark.parametrize(
    "options", ["--seed 1", "--lexicon commands.dict", "--backend vq", "--deltas 1"]
)
def test_other_settings_start_afresh(cli, stopped, caplog, options):
    cli(f"{TRAIN} {options}")
    assert "resuming" not in caplog.text
    assert hidden() == []


def test_other_audio_of_the_same_size_and_date_starts_afresh(cli, stopped, caplog):
    path = "commands/go/go-1.wav"
    before = os.stat(path)
    soundfile.write(path, soundfile.read(path)[0][::-1], 8000)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    cli(TRAIN)
    assert "resuming" not in caplog.text


def test_damaged_stages_are_done_again(cli, stopped):
    for name in hidden():
        os.truncate(name, 500)
    cli(TRAIN)
    assert Path("new.model").read_bytes() == Path("commands.model").read_bytes()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_while_the_model_is_written(spawn, cli, caplog, number):
    Path("new.model").write_text("old")
    prelude = f"""
import os, signal, numpy, asr.training.run as run
signal.signal(signal.SIGINT, signal.default_int_handler)
def save(*arguments, real=run.save_model):
    numpy.save = lambda *_, **__: signal.raise_signal({int(number)})
    real(*arguments)
run.save_model = save
"""
    process = spawn(TRAIN, prelude)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert Path("new.model").read_text() == "old"
    cli(TRAIN)
    assert "resuming" in caplog.text


def test_a_full_disk(spawn):
    Path("new.model").write_text("old")
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (2000, 2000))"
    process = spawn("train train.ascii -o new.model --backend gaussian", limit)
    assert process.communicate()[1] == "Error: new.model: cannot be written: File too large\n"
    assert (Path("new.model").read_text(), hidden()) == ("old", [])


@pytest.mark.parametrize("output", ["test.ref/new.model", "commands"])
def test_an_unwritable_output_is_found_before_training(cli, monkeypatch, output):
    monkeypatch.setattr(run, "train_from_audio", refuse)
    assert output.split("/")[0] in cli(f"train commands -o {output}", status=1).stderr


def test_a_model_sent_down_a_pipe_leaves_no_stages(spawn, decoded):
    os.mkfifo("new.model")
    process = spawn(TRAIN)
    with open("new.model", "rb") as pipe:
        assert hidden() == []
        Path("piped.model").write_bytes(pipe.read())
    assert process.wait() == 0
    assert decoded("-m piped.model commands/go/go-1.wav")[0]["text"] == "GO"
