import pytest
from click.testing import CliRunner

from asr.cli import asr
from asr.formats.lexicon import read_lexicon
from asr.pronunciation.pronouncer import Pronouncer


def pronounce(*arguments):
    return CliRunner().invoke(asr, ["pronounce", *map(str, arguments)], catch_exceptions=False)


def test_guesses_are_marked():
    outcome = pronounce("cat", "blimping")
    assert outcome.stdout == "CAT\tK AE T\nBLIMPING\tB L IH M P IH NG # guessed\n"
    assert (outcome.exit_code, outcome.stderr) == (0, "")


@pytest.mark.parametrize("words", ["70 7:30 Zoë's blimping & $5", "1,000", "hello, cat", "#1 cat"])
def test_the_output_reads_back_as_a_lexicon(tmp_path, words):
    (path := tmp_path / "out.dict").write_text(pronounce(words).stdout, encoding="utf-8")
    assert read_lexicon(path) == Pronouncer([], english=True).lexicon(words.upper().split())


def test_a_lexicon_overrides_the_dictionary(tmp_path):
    (path := tmp_path / "own.dict").write_text("tomato T AH M AA T OW\n")
    assert pronounce("tomato", "--lexicon", path).stdout == "TOMATO\tT AH M AA T OW\n"


def test_a_word_in_another_script_fails_and_the_rest_are_printed():
    outcome = pronounce("свет", "cat")
    assert (outcome.exit_code, outcome.stdout) == (1, "CAT\tK AE T\n")
    assert "СВЕТ" in outcome.stderr


def test_a_model_trained_on_your_own_words_knows_only_those(trained):
    outcome = pronounce("yes", "cat", "-m", trained("gaussian"))
    assert outcome.exit_code == 1
    assert [line.split("\t")[0] for line in outcome.stdout.splitlines()] == ["YES"]
    assert "no pronunciation for CAT" in outcome.stderr
