import pytest

from asr.corpus import Utterance
from asr.corpus.references import references
from asr.errors import AsrError, InputError

ITEMS = [Utterance(path, path) for path in ("d/ann/a.wav", "d/bo/a.wav", "d/bo/b.1.wav")]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def matched(tmp_path, text, items=ITEMS):
    (tmp_path / "ref").write_text(text)
    return references(items, tmp_path / "ref")


@pytest.mark.parametrize(
    "name", ["b.1", "b.1.flac", "bo/b.1", "./d/bo/b.1.wav", "/far/d/bo/b.1.wav", "d\\bo\\b.1.WAV"]
)
def test_ids_match_by_path_or_stem(tmp_path, name):
    expected = {"d/bo/b.1.wav": ("ONE",), "d/ann/a.wav": ("TWO",), "cy/a": ("THREE",)}
    assert matched(tmp_path, f"{name}\tone\nann/a\ttwo\ncy/a\tthree\n") == expected


def test_a_stem_that_two_recordings_share_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a could be d/ann/a\.wav or d/bo/a\.wav"):
        matched(tmp_path, "a\tone\n")


def test_a_manifest_with_ids_of_its_own_matches_by_its_files(tmp_path):
    assert matched(tmp_path, "id,path,text\nu1,d/bo/a.wav,one\n") == {"d/bo/a.wav": ("ONE",)}


def test_the_words_of_a_whole_recording_are_not_those_of_a_segment(tmp_path):
    with pytest.raises(InputError, match="none of the data's ids"):
        matched(tmp_path, "a\tone\n", [Utterance("u1", "a.wav", start=1, end=2)])


def test_python_is_not_told_of_command_line_flags():
    with pytest.raises(AsrError, match=r"no transcripts[^-]*$"):
        references([Utterance("a", "a.wav")])
