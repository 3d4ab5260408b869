"""From a grammar's words to a model's units."""

from pathlib import Path

import pytest

import asr
from asr.graph.topology import Topology, chain

pytestmark = pytest.mark.usefixtures("workspace")


def test_a_phone_takes_its_triphone_or_itself_or_the_nearest():
    phones = {"#-G+OW": "G", "G-OW+#": "OW", "N-OW+T": "OW", "N": "N", "#-N+OW": "N"}
    topology = Topology({unit: chain([unit]) for unit in phones}, phones)
    assert topology.spell(["G", "OW"]) == ("#-G+OW", "G-OW+#")
    assert topology.spell(["N", "OW", "N"]) == ("#-N+OW", "N-OW+T", "N")
    assert topology.lacking(["N", "AA", "OW"]) == ["AA"]


def test_any_english_words_keep_their_spelling(decoded):
    Path("g").write_text("7\n4-1-5\nwi-fi\nZoë's TV\n21st\n")
    results = decoded("-g g samples/seven.wav samples/four-one-five.wav")
    assert [result["text"] for result in results] == ["7", "4-1-5"]


def test_words_that_are_not_digits(decoded):
    Path("g").write_text("go\nno\nstop\nyes\nshop\nguess\n")
    texts = [result["text"] for result in decoded("-g g --no-reject commands-test")]
    assert texts == ["GO", "GO", "NO", "NO", "STOP", "STOP", "YES", "YES"]


def test_another_script_is_refused_by_name(cli):
    Path("g").write_text("stop\nстоп\n")
    message = cli("decode -g g samples", status=1).stderr
    assert "g:2" in message and "СТОП" in message and "train" in message


def test_a_lexicon_works_on_every_command(cli):
    Path("own.dict").write_text("VII S EH V AH N\n")
    Path("g").write_text("VII\nthree")
    Path("samples/seven.txt").write_text("VII")
    own = "--lexicon own.dict"
    assert cli(f"decode {own} -g g samples/seven.wav").stdout.endswith("\tVII\n")
    assert "100" in cli(f"evaluate {own} -g g samples/seven.wav").stdout
    assert (
        cli(f"listen - {own} -g g", stdin=Path("samples/seven.wav").read_bytes()).stdout
        == "0\tVII\n"
    )
    cli(f"align {own} samples/seven.wav -o out --format ctm")
    assert Path("out/phones.ctm").read_text().split()[4::5] == ["S", "EH", "V", "AH", "N"]
    cli(f"graph {own} -o graph")
    assert "VII" in Path("graph/grammar.txt").read_text()


def test_a_word_is_added_to_a_trained_model(cli):
    cli("train commands --backend gaussian --lexicon commands.dict -o phones.model")
    Path("new.dict").write_text("HALT S T AA P\nSNOW S N OW\n")
    Path("g").write_text("halt\nsnow\nyes")
    own = asr.Recognizer.load("phones.model", "g", lexicon="new.dict")
    assert own.decode("commands-test/stop/stop-1.wav", reject=False).text == "HALT"
    assert asr.Recognizer.load("phones.model", lexicon="new.dict").decoder.words[-1] == "SNOW"
    with pytest.raises(asr.AsrError, match=r"g:1: .*HALT, SNOW"):
        asr.Recognizer.load("phones.model", "g")
    Path("new.dict").write_text("HALT HH AA L T\n")
    with pytest.raises(asr.AsrError, match="HALT needs HH L"):
        asr.Recognizer.load("phones.model", lexicon="new.dict")


def test_lists_change_without_loading_the_model_again():
    Path("g").write_text("public <call> = <name> {who=}; <name> = nobody;")
    first = asr.Recognizer.load(None, "g", lists={"name": {"seven": 7, "three": 3}})
    second = first.with_lists({"name": ["three"]})
    assert second.model is first.model
    assert first.decode("samples/seven.wav").slots["who"].value == 7
    assert second.decode("samples/seven.wav").status == "rejected"
