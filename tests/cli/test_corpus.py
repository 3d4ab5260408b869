from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from asr.cli.corpus import corpus
from asr.corpus import read_corpus


@pytest.fixture(autouse=True)
def words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, word in enumerate(["yes", "no"]):
        Path("words", word).mkdir(parents=True)
        soundfile.write(f"words/{word}/1.wav", np.random.default_rng(seed).random(8000) / 2, 8000)


def run(*arguments):
    return CliRunner().invoke(corpus, arguments)


def test_check_passes_a_sound_corpus():
    result = run("check", "words")
    assert result.exit_code == 0
    assert result.stdout.startswith("utterances: 2, seconds: 2.0")
    assert "layout: one subfolder a word" in result.stdout


def test_check_says_once_why_folders_are_not_taken_for_words():
    Path("words/yes").rename("words/train")
    Path("words/no").rename("words/test")
    result = run("check", "words")
    assert result.exit_code == 1
    assert result.stdout.count("(test, train) are parts of a corpus") == 1


def test_check_lists_every_error_and_fails():
    Path("words/yes/2.wav").touch()
    Path("words/no/2.m4a").write_bytes(b"\0\0\0\x20ftypM4A ")
    result = run("check", "words")
    assert result.exit_code == 1
    assert "error: words/no/2.m4a: is truncated" in result.stdout
    assert "error: words/yes/2.wav: the file is empty" in result.stdout


def test_check_names_words_outside_a_lexicon():
    Path("lexicon.dict").write_text("yes Y EH S\n")
    result = run("check", "words", "--lexicon", "lexicon.dict")
    assert result.exit_code == 1
    assert "NO is not in the lexicon" in result.stdout


def test_convert_writes_the_same_corpus():
    assert run("convert", "words", "-o", "all.csv").exit_code == 0
    assert read_corpus("all.csv") == read_corpus("words")


def test_convert_never_replaces_its_input():
    Path("words/manifest.tsv").write_text("path\ttext\tnotes\nyes/1.wav\tyes\tkeep me\n")
    for data in ("words", "words/manifest.tsv"):
        assert "also an input" in str(run("convert", data, "-o", "words/manifest.tsv").exception)
    assert run("convert", "words", "-o", "words/yes/1.wav").exit_code == 2
    assert "keep me" in Path("words/manifest.tsv").read_text()


def test_fetch_prints_the_folder(tmp_path, monkeypatch):
    Path("fsdd").mkdir()
    monkeypatch.setenv("ASR_CORPORA", str(tmp_path))
    assert run("fetch", "fsdd").stdout == f"{tmp_path / 'fsdd'}\n"
