import pytest

from asr.formats.lexicon import Pronunciation, read_lexicon
from asr.pronunciation import dictionary
from asr.pronunciation.dictionary import Dictionary, write_dictionary


def test_every_word_is_found_whatever_its_page_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(dictionary, "WORDS_A_PAGE", 3)
    words = ["B", "BE", "BEE", "BEEN", "C.", "'EM", "ZOË", "BE-IN"]
    lexicon = {word: (Pronunciation(tuple(word)), Pronunciation(("X",))) for word in words}
    write_dictionary(tmp_path / "words.zip", lexicon)
    packed = Dictionary(tmp_path / "words.zip")
    assert {word: packed.look_up(word) for word in words} == lexicon
    for absent in ("", "!", "A", "BEEF", "EE", "ZZZ", "X", "B\tB"):
        assert packed.look_up(absent) == ()


def test_the_packaged_dictionary_agrees_with_pocketsphinx(tmp_path):
    source = pytest.importorskip("pocketsphinx").get_model_path("en-us/cmudict-en-us.dict")
    with open(source) as lines:
        (tmp_path / "some.dict").write_text("".join(line for line in lines if line[1:3] == "ou"))
    lexicon, packed = read_lexicon(tmp_path / "some.dict"), Dictionary()
    assert len(lexicon) > 1000
    assert {word: packed.look_up(word) for word in lexicon} == lexicon
