import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from asr.cli.printing import formatted
from asr.cli.score import score
from asr.errors import InputError
from asr.pipeline.results import Alternative, Result, Word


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


def scored(ref, hyp, options=""):
    Path("ref").write_text(ref, "utf-8")
    Path("hyp").write_text(hyp, "utf-8")
    return json.loads(run(f"ref hyp --format json {options}").stdout)


@pytest.mark.parametrize(
    ("ref", "hyp", "errors", "words"),
    [
        ("call my mother\nplay some jazz\n", "call my brother\nplay some jazz\n", 1, 6),
        ("go left\ngo right\nstop\n", "go left\n\nshop\n", 3, 5),
        ("go left\nstop\n", "go left\n\n", 1, 3),
        ("go left\n\nstop\n\n\n", "go left\nstop", 0, 3),
        ("Yes, please.\nNo, thanks.\n", "yes please\nno tanks\n", 1, 4),
        ("I want tea\nA cup please\n", "I want tea\nA cap please\n", 1, 6),
        ("4 1 5\n2 2\n", "4 1 5\n3 2\n", 1, 5),
        ("yes\nno\n", "yes\ngo\n", 1, 2),
        ("1\n2\n3\n", "1\n7\n3\n", 1, 3),
        ("open the file as text\nsave it\n", "open the file as text\nshave it\n", 1, 7),
        ("u1 open the file as text\nu2 go\n", "u1 open the file as text\nu2 no\n", 1, 6),
        (*["".join(f"utt{letter} go\n" for letter in "abcdefghijklmnopqrstuvwxyz")] * 2, 0, 26),
        ("1 go left\n2 stop\n", "1 go left\n2 shop\n", 1, 3),
        ("ann go left\nbob stop\n", "bob shop\nann go left\n", 1, 3),
        ("ann go left\nbob stop\n", "bob stop\n", 2, 3),
        ("ann GO LEFT\nbob STOP\n", "ann GO LEFT\nbob SHOP\n", 1, 3),
        ("ann go left\nbob stop\n", "go left (ann)\nshop (bob)\n", 1, 3),
        ("u1 go\nu2 stop\n", "go (U1 120)\nstop (U2 98)\n", 0, 2),
        ("{ oh / zero } (uh) one (u1)\n", "u1 zero one\n", 0, 3),
        ('#!MLF!#\n"*/go.*.lab"\ngo\n.\n', "go.1.wav\tGO\ngo.2.wav\tNO\n", 1, 2),
        ("call A ann 0 1.5 go\ncall A ann 2 3.5 left\n", "in/call.wav\tGO LEFT\n", 0, 2),
        ("call A ann 0 1.5 go\n", "in/call.wav 1 0.2 0.3 GO 0.99\n", 0, 1),
    ],
)
def test_sentences_are_paired_by_id_or_by_line(ref, hyp, errors, words):
    found = scored(ref, hyp)
    assert (found["errors"], found["words"], found["extra"]) == (errors, words, [])


def test_ids_can_be_stated():
    assert scored("ann go\nbob stop", "ann go\nbob stop", "--ids")["words"] == 2
    assert scored("b12 go\nc3 stop", "b12 go\nc3 stop", "--no-ids")["words"] == 4
    assert scored("go\nstop", "a.wav\tGO\nb.wav\tSTOP", "--no-ids")["errors"] == 0


@pytest.mark.parametrize(
    ("ref", "hyp", "cause"),
    [
        ("go left\ngo right\nstop now\n", "go left\nplease stop\n", "line for line"),
        ("u1 go\tleft\nu2\tstop\n", "u1 go left\nu2 stop\n", "ref:1: .*tab"),
        ("u1 go left\nu2 stop\n", "go left\nstop\n", "no id.*each line"),
    ],
)
def test_what_cannot_be_paired_is_refused(ref, hyp, cause):
    with pytest.raises(InputError, match=cause):
        scored(ref, hyp)


def test_characters_count_whatever_the_spaces():
    found = scored("今天天气很好\n打开 灯\n", "今天 天汽 很好\n打开灯\n")
    assert (found["character_errors"], found["characters"], found["cer"]) == (1, 9, 1 / 9)
    assert "Character error rate" in run("ref hyp").stdout


@pytest.mark.parametrize("form", ["text", "json", "ctm", "trn", "nbest"])
def test_our_own_output_is_read_whatever_the_files_are_called(form):
    names = ["my take.wav", "take (1).wav", "1) a.wav", "# 1.wav", "a,b; 50%AB.wav", "take 2", "é"]
    said = {name: ["GO", "LEFT"][: number % 3] for number, name in enumerate(names)}
    lines = []
    for name, words in said.items():
        timed = tuple(Word(word, at, at + 1, 0.9) for at, word in enumerate(words))
        nbest = (Alternative(" ".join(words), 1.5), Alternative("NO", 2.5)) * (form == "nbest")
        lines.append(formatted(Result(name, "ok", timed, nbest=nbest), form))
    ref = "".join(json.dumps({"id": n, "text": " ".join(w)}) + "\n" for n, w in said.items())
    found = scored(ref, "".join(lines))
    assert (found["errors"], found["words"], found["extra"]) == (0, 6, [])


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
