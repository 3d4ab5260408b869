import csv
import os
import random
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from asr.corpus import Utterance, is_corpus, read_corpus
from asr.corpus.audio import read_utterance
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
        'path\ttext\tspeaker\na b.wav\t"one two\tann',
        "path|text|speaker\na b.wav|one two|ann",
        "path,text,speaker,takes\na b.wav,one two,ann,3\nTotal,,,3",
        "path,text,speaker,takes\na b.wav,one two,ann,3\n,,,3",
        "path,text,speaker,length,to,gender,timestamp\na b.wav,one two,ann,2,de,1,2020-01-02 10:00",
        '{"audio_filepath": "a b.wav", "duration": 2.5, "text": "One two", "speaker": "ann"}\n\n',
        '{"audio": {"path": "a b.wav"}, "sentence": "One two", "speaker_id": "ann"}',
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
        ('path,text\na.wav,"one\nb.wav,two"\n', ":2: a quotation mark"),
        ("path,start,end\na.wav,soon,later", ":2: .*seconds"),
        ("path,start,duration\na.wav,1,0", ":2: .*a duration"),
        ('path,start_ms\na.wav,"1,500"', ":2: .*'1,500'"),
        ("path,text,start_sample\na.wav,one,8000", ":1: .*'start_sample' looks like a time"),
        ("path,text,start,cueOut\na.wav,one,1,2.5", ":1: .*'cueOut' looks like a time"),
        ("path,text,Time\na.wav,one,0:03", ":1: .*'Time' looks like a time"),
        ('{"path": "a.wav"}\n{"path": ', ":2: .*JSON"),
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
            *rng.choice([(0.0, None), (0.1, None, 1), (1 / 3, 2.5), (0.0, None, 0)]),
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


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("start;duration", "61.5;0.25"),
        ("offset;dur", "61,5;0,25"),
        ("Onset;Offset", "61.5;61.75"),
        ("Start (s);End (s)", "61.5;61.75"),
        ("start_ms;end_ms", "61500;61750"),
        ("startTime;Length [ms]", "61.5;250"),
        ("From;To", "1:01.5;00:01:01,750"),
        ("tmin;tmax", "61.5 s;61750ms"),
        ("segment_start_sec;segment_end_sec", "61.5;6.175e1"),
        ("Begin Time - hh:mm:ss.ms;End Time - msec", "00:01:01.500;61750"),
        ("begin;stop;duration", "61.5;61.75;0.25"),
    ],
)
def test_times_under_any_usual_heading(tmp_path, header, cells):
    (tmp_path / "m.csv").write_text(f"path;text;{header}\na.wav;one;{cells}\n")
    [utterance] = read_corpus(tmp_path / "m.csv")
    assert (utterance.start, utterance.end) == (61.5, 61.75)


def test_unknown_columns_that_may_be_times_are_pointed_out(tmp_path, caplog):
    (tmp_path / "m.csv").write_text("path,alku,loppu,votes\na.wav,0.5,0.9,0\n")
    read_corpus(tmp_path / "m.csv")
    assert ["'alku' looks like a time" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(("duration", "end"), [(2.44, None), (2, None), (2450, None), (1.5, 1.5)])
def test_a_duration_alone_cuts_only_if_it_is_not_the_rounded_length(tmp_path, duration, end):
    soundfile.write(tmp_path / "a.wav", np.zeros(19600), 8000)
    (tmp_path / "m.json").write_text(f'{{"audio_filepath": "a.wav", "duration": {duration}}}')
    assert [(u.id, u.end) for u in read_corpus(tmp_path / "m.json")] == [("a.wav", end)]


@pytest.mark.parametrize("names", ["0 1", "1 2", "A B", "left right"])
def test_channels_are_heard_apart(tmp_path, names):
    soundfile.write(tmp_path / "a.wav", np.tile([0.25, 0.5], (800, 1)), 8000)
    rows = "".join(f"a.wav,{name}\n" for name in names.split())
    (tmp_path / "m.csv").write_text("path,channel\n" + rows)
    assert [read_utterance(u)[0].mean() for u in read_corpus(tmp_path / "m.csv")] == [0.25, 0.5]


def test_channel_1_alone_is_in_doubt_only_in_stereo(tmp_path):
    (tmp_path / "m.csv").write_text("path,channel\na.wav,1\n")
    soundfile.write(tmp_path / "a.wav", np.zeros(800), 8000)
    assert read_corpus(tmp_path / "m.csv")[0].channel is None
    soundfile.write(tmp_path / "a.wav", np.zeros((800, 2)), 8000)
    with pytest.raises(InputError, match="from 0 or from 1"):
        read_corpus(tmp_path / "m.csv")
