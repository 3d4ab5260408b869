import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from asr.cli.score import score
from asr.errors import InputError


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ref").write_text("a.wav one two\nb.wav three\nc.wav four\n")
    Path("hyp").write_text("a.wav\tONE\nb.wav\tTREE\n")


def run(line):
    return CliRunner().invoke(score, line.split(), catch_exceptions=False)


def test_text_and_json():
    assert "75.00%" in run("ref hyp").stdout
    result = run("ref hyp --format json")
    found = json.loads(result.stdout)
    names = "words", "substitutions", "deletions", "insertions", "wer"
    assert [found[name] for name in names] == [4, 1, 2, 0, 0.75]
    assert "counted as deletions (1): c.wav" in result.stderr


def test_a_corpus_brings_speakers_and_whatever_audio_can_be_read():
    Path("list.csv").write_text("path,text,speaker\na.wav,one two,s1\nb.wav,three,s2\n")
    soundfile.write("a.wav", np.zeros(800), 8000)
    result = run("list.csv hyp --format json --html out/report.html")
    assert json.loads(result.stdout)["speakers"]["s1"]["wer"] == 0.5
    assert Path("out/report.html").read_text("utf-8").count("<audio") == 1
    assert "No player for b.wav" in result.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ref hyp --html hyp", "also an input"),
        ("ref other", "shares no id"),
        ("empty hyp", "no transcripts"),
        ("absent hyp", "absent"),
    ],
)
def test_bad_input_is_named(line, cause):
    Path("other").write_text("0 ONE\n")
    Path("empty").touch()
    with pytest.raises(InputError, match=cause):
        run(line)
