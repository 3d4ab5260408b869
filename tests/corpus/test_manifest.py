import csv
import os
import random
from dataclasses import replace

import pytest

from asr.corpus import Utterance, is_corpus, read_corpus
from asr.corpus.manifest import write_manifest
from asr.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "path\ttext\tspeaker\na b.wav\tone two\tann\n",
        '\ufeffPath,Text,Speaker\r\n"a b.wav","One, two.",ann\r\n,,\r\n',
        "sep=;\nAudio;;\n\nSPEAKER;File name;Transcript;notes\nann; a b.wav ;one, two;x\n",
        'path, text, speaker\na b.wav, "one\ntwo", ann,\n',
        'path\ttext\tspeaker\na b.wav\t"one" two\tann',
        "path\ttext\tspeaker\na b.wav\tone two\tann\npath\ttext\tspeaker\n",
    ],
)
def test_manifests_as_people_save_them(tmp_path, text):
    (tmp_path / "m.csv").write_bytes(text.encode())
    assert is_corpus(tmp_path / "m.csv")
    expected = Utterance("a b.wav", str(tmp_path / "a b.wav"), ("ONE", "TWO"), "ann")
    assert read_corpus(tmp_path / "m.csv") == [expected]


def test_paths_from_other_systems_are_found(tmp_path):
    (tmp_path / "d").mkdir()
    (tmp_path / "d/cafe\u0301.wav").touch()
    (tmp_path / "m.csv").write_text("path;start;end\nd\\café.wav;0,5;1,25\n", encoding="utf-8")
    [utterance] = read_corpus(tmp_path / "m.csv")
    assert os.path.isfile(utterance.path)
    assert (utterance.words, utterance.start, utterance.end) == (None, 0.5, 1.25)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.wav,one", ":1: .*header row"),
        ("path,text\na.wav,one, two", ":2: 3 cells under 2"),
        ("path,text\n\n,one", ":3: .*no path"),
        ("path,text\na.wav,one\na.wav,two", ":3: .*also on line 2"),
        ('path,text\na.wav,"one\nb.wav,two\n', ":2: a quotation mark"),
        ("path,start,end\na.wav,0:01,0:02", ":2: .*seconds"),
        ("path,text,Text\na.wav,one,two", ":1: .*two columns"),
        ("path\ttext\na.wav one", ":2: .*separated"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, text, message):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_corpus(tmp_path / "m.csv")


def test_utf16_is_read(tmp_path):
    (tmp_path / "m.txt").write_text("path\ttext\na.wav\tone", encoding="utf-16")
    assert is_corpus(tmp_path / "m.txt")
    assert read_corpus(tmp_path / "m.txt")[0].words == ("ONE",)


@pytest.mark.parametrize("name", ["m.tsv", "m.csv"])
def test_written_manifests_stay_text_and_read_back_the_same(tmp_path, name):
    rng = random.Random(0)
    pieces = ["=1+1", "+", "-", "@", "'", '"', "007", "1e5", "é", "a b", "a,b", "a;b", "a\tb"]

    def cell():
        return "".join(rng.choices(pieces, k=rng.randint(1, 3)))

    utterances = [
        Utterance(
            id_,
            str(tmp_path / f"{cell()}.wav"),
            rng.choice([None, (), ("=A",), ("'EM", "É"), ("007",), ("@HOME", "+")]),
            rng.choice([None, cell()]),
            *rng.choice([(0.0, None), (0.1, None), (1 / 3, 2.5)]),
        )
        for id_ in dict.fromkeys(cell() for _ in range(300))
    ]
    write_manifest(tmp_path / name, utterances)
    assert read_corpus(tmp_path / name) == utterances
    with open(tmp_path / name, encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, delimiter="," if name == "m.csv" else "\t"))
    assert not [c for row in rows for c in row if c.startswith(tuple("=+-@")) or c == "007"]


def test_paths_are_written_relative_to_the_manifest(tmp_path):
    (tmp_path / "lists").mkdir()
    utterance = Utterance("a", str(tmp_path / "a.wav"))
    write_manifest(tmp_path / "lists/m.tsv", [utterance])
    moved = replace(utterance, path=str(tmp_path / "lists/../a.wav"))
    assert read_corpus(tmp_path / "lists/m.tsv") == [moved]
