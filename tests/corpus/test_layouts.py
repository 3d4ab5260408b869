import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from asr.corpus import Utterance, find_layout, is_corpus, read_corpus
from asr.errors import InputError


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*empty, files=None):
    for name, text in (dict.fromkeys(empty, "") | (files or {})).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def summary(path):
    return [(u.id, u.words and " ".join(u.words), u.speaker) for u in read_corpus(path)]


def test_a_folder_a_word():
    make("d/yes/1.WAV", "d/lights on/1.wav", "d/no/0a1b2c3d_nohash_0.flac", "d/no/b.m4a")
    make("d/yes/._1.WAV", "d/.old/1.wav", "d/__MACOSX/1.wav", "d/_background_noise_/1.wav")
    make("d/README.txt", "d/stray.wav", "d/yes/s01_nohash_0.wav")
    assert summary("d") == [
        ("d/stray.wav", None, None),
        ("d/lights on/1.wav", "LIGHTS ON", None),
        ("d/no/0a1b2c3d_nohash_0.flac", "NO", "0a1b2c3d"),
        ("d/no/b.m4a", "NO", None),
        ("d/yes/1.WAV", "YES", None),
        ("d/yes/s01_nohash_0.wav", "YES", "s01"),
    ]


def test_transcripts_beside_the_audio():
    texts = {"d/ann/a.TXT": "One,\ntwo.", "d/bo/cafe\u0301.lab": "0 10000 sil\n10000 90000 oh"}
    make("d/ann/a.wav", "d/bo/café.wav", "d/bo/z.wav", files=texts)
    assert summary("d") == [
        ("d/ann/a.wav", "ONE TWO", "ann"),
        ("d/bo/café.wav", "OH", "bo"),
        ("d/bo/z.wav", None, "bo"),
    ]


def test_speakers_folders_are_not_taken_for_words_while_transcripts_are_missing():
    make("d/ann/1.wav", "d/bo/1.wav", "d/bo/2.wav", files={"d/ann/1.txt": "yes"})
    assert [words for _, words, _ in summary("d")] == ["YES", None, None]


@pytest.mark.parametrize("folder", ["", "recordings/", "ann/", "7/", "seven/", "a/b/", "clips/"])
def test_fsdd_names(folder):
    make(f"d/{folder}7_ann_12.wav")
    assert summary("d") == [(f"d/{folder}7_ann_12.wav", "SEVEN", "ann")]


def test_word_folders_win_over_names_that_only_look_like_fsdd():
    make("d/yes/1_ann_2.wav", "d/no/1_ann_2.wav")
    assert [words for _, words, _ in summary("d")] == ["NO", "YES"]


def test_audio_alone_has_no_words_and_a_circular_link_ends():
    make("d/b.wav", "d/a.mp3")
    os.symlink(".", "d/again")
    assert summary("d") == [("d/a.mp3", None, None), ("d/b.wav", None, None)]


def test_a_link_to_a_folder_does_not_rename_its_word():
    make("d/yes/1.wav")
    os.symlink("yes", "d/latest")
    assert summary("d") == [("d/yes/1.wav", "YES", None)]


def test_a_link_to_itself_is_named_and_left_out(caplog):
    make("d/yes/1.wav")
    os.symlink("loop", "d/yes/loop")
    assert summary("d") == [("d/yes/1.wav", "YES", None)]
    assert "d/yes/loop: this link leads nowhere" in caplog.text


@pytest.mark.parametrize(
    ("recordings", "files", "cause"),
    [
        ("train/a test/b", {}, "parts of a corpus"),
        ("train-clean-100/a dev_other/b noisy/c spare/d odd/e", {}, "parts of a corpus"),
        ("wavs/a", {}, "parts of a corpus"),
        ("Audio_files/a", {}, "parts of a corpus"),
        ("speaker1/a speaker2/a", {}, "look like ids"),
        ("p225/a p226/a", {}, "look like ids"),
        ("121123/a", {}, "look like ids"),
        ("ann/yes_1 ann/no_1 bo/yes_1 bo/no_1", {}, "in the files' names"),
        ("ann/1 ann/2 bo/1 bo/2", {}, "(ann, bo) could be speakers"),
        ("José/1 MariaLopez/1 PETER_2/1 yweweler/1", {}, "could be speakers"),
        ("ann/a bo/b", {"d/list.txt": "ann/a.wav left\nbo/b.wav right"}, "list.txt: looks like"),
        ("ann/a bo/b", {"d/x.csv": "name,said\na,left\nb,right"}, "x.csv: looks like"),
        ("ann/a bo/b", {"d/txt/ann/a.txt": "left"}, "a.txt: looks like"),
        ("ann/a bo/b", {"d/ann/a.eaf": "<xml/>"}, "a.eaf: looks like"),
        ("ann/a", {"d/etc/txt.done.data": '( a "Left." )'}, "data: looks like"),
        ("ann/a bo/b", {"d/Transcripts.xlsx": ""}, "xlsx: looks like"),
        ("1_ann_1", {"d/said.tsv": "1_ann_1\tleft"}, "said.tsv: looks like"),
    ],
)
def test_names_in_doubt_are_not_taken_for_words(recordings, files, cause):
    make(*(f"d/{name}.wav" for name in recordings.split()), files=files)
    assert all(u.words is None and cause in str(u.problem) for u in read_corpus("d"))


@pytest.mark.parametrize("words", ["train car bus", "0 1 10", "ma1 ma2", "record audio stop"])
def test_ordinary_company_leaves_no_doubt(words):
    make(*(f"d/{word}/{name}.wav" for word in words.split() for name in ("1", "ann")))
    first = words.split()[0]
    notes = {
        "d/README.txt": "Some words.\nVersion 1 was made at home.\nUse it freely.",
        "d/testing_list.txt": f"{first}/1.wav\n",
        "d/MD5SUMS": f"{'a1' * 16}  {first}/1.wav\n",
        "d/metadata.py": "",
    }
    make(files=notes)
    assert {said for _, said, _ in summary("d")} == set(words.upper().split())


def test_librispeech():
    chapter = {"d/19/198/19-198.trans.txt": "19-198-0000 NO ONE'S\n19-198-0001 HERE\n"}
    make("d/19/198/19-198-0000.flac", "d/19/198/19-198-0001.flac", files=chapter)
    for folder in "d", "d/19", "d/19/198":
        assert [each[1:] for each in summary(folder)] == [("NO ONE'S", "19"), ("HERE", "19")]
        assert find_layout(folder).name == "LibriSpeech"


@pytest.mark.parametrize(
    ("text", "speaker"),
    [
        ('a|"Dr. 1|"Doctor one\nb|2"|two"\n', None),
        ("a|Doctor one\nb|two|\n", None),
        ("a|ann|Doctor one\nb|ann|two\n", "ann"),
        ("a|Doctor one|3\nb|two|3\n", "3"),
    ],
)
def test_ljspeech(text, speaker):
    make("d/wavs/a.wav", "d/wavs/b.wav", files={"d/metadata.csv": text, "d/val.txt": text})
    assert summary("d") == [("a", "DOCTOR ONE", speaker), ("b", "TWO", speaker)]
    assert [u.path for u in read_corpus("d/val.txt")] == ["d/wavs/a.wav", "d/wavs/b.wav"]


def test_ljspeech_columns_of_single_words():
    make(files={"d/metadata.csv": "a|4.|Four.\nb|9|nine\n"})
    assert summary("d") == [("a", "FOUR", None), ("b", "NINE", None)]
    make(files={"d/metadata.csv": "a|ann|yes\nb|bo|yes\n"})
    with pytest.raises(InputError, match="may be the speaker"):
        read_corpus("d")


def test_common_voice():
    text = 'client_id\tpath\tsentence\tage\nx\ta.mp3\t"Go on.\t\ny\tb.mp3\tStop."\tteens\n'
    others = {"d/clip_durations.tsv": "clip\tduration[ms]\na.mp3\t5\n"}
    make("d/clips/a.mp3", "d/clips/b.mp3", files={"d/test.tsv": text} | others)
    assert summary("d") == [("a.mp3", "GO ON", "x"), ("b.mp3", "STOP", "y")]
    assert (find_layout("d").name, read_corpus("d")[0].path) == ("Common Voice", "d/clips/a.mp3")
    make(files={"d/train.tsv": text})
    with pytest.raises(InputError, match="several lists"):
        read_corpus("d")


KALDI = {
    "r/data/train/wav.scp": "rec audio/my rec.wav\n",
    "r/data/train/segments": "a rec 0 1.5 1\nb\trec 1.5 -1\n",
    "r/data/train/text": "a one two\nb\n",
    "r/data/train/utt2spk": "a ann\nb bo\n",
}


def test_kaldi_directory():
    make("r/audio/my rec.wav", files=KALDI)
    first, second = read_corpus("r/data/train")
    assert os.path.samefile(first.path, "r/audio/my rec.wav")
    assert first == Utterance("a", first.path, ("ONE", "TWO"), "ann", 0, 1.5, channel=1)
    assert second == Utterance("b", first.path, (), "bo", 1.5, None)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("wav.scp", "rec touch ran |", r"wav.scp:1: .*never run.*FILE.wav"),
        ("wav.scp", "rec all.ark:17", "wav.scp:1: .*wav-copy"),
        ("segments", "a rec 2 1", "segments:1: .*later end"),
        ("segments", "a rec 0 nan", "segments:1: .*later end"),
        ("segments", "a rec 0 1 -2", "segments:1: .*channel"),
        ("segments", "a other 0 1", "segments:1: .*not in wav.scp"),
        ("text", "a one\na two", "text:2: .*also on line 1"),
        ("text", "c one", "text:1: c is not in segments"),
    ],
)
def test_kaldi_faults(name, text, message):
    make(files=KALDI | {f"r/data/train/{name}": text})
    with pytest.raises(InputError, match=message):
        read_corpus("r/data/train")
    assert not list(Path().rglob("ran"))


SPHINX = {"c/etc/x.fileids": "ann/a\nbo/b\n", "c/etc/x.transcription": "no (b)\n<s> yes </s> (a)"}


def test_sphinx_transcripts_are_matched_by_id():
    make("c/wav/ann/a.sph", "c/wav/bo/b.WAV", files=SPHINX)
    assert summary("c/etc/x.fileids") == summary("c") == [("a", "YES", "ann"), ("b", "NO", "bo")]
    assert all(os.path.isfile(u.path) for u in read_corpus("c"))


def test_sphinx_names_that_repeat_across_speakers():
    make(files={"x.fileids": "ann/1\nbo/1\n", "x.transcription": "yes (1)\nno (1)\n"})
    assert summary("x.fileids") == [("ann/1", "YES", "ann"), ("bo/1", "NO", "bo")]


def test_training_and_test_lists_are_never_merged():
    make("c/etc/y.fileids", files=SPHINX)
    with pytest.raises(InputError, match=r"name one of .*x\.fileids.*y\.fileids"):
        read_corpus("c")


@pytest.mark.parametrize(
    ("path", "message"), [("d", "no recordings"), ("gone", "No such"), ("a.wav", "one recording")]
)
def test_what_is_no_corpus_is_named(path, message):
    make("d/notes.txt", "a.wav")
    with pytest.raises(InputError, match=message):
        read_corpus(path)


def test_is_corpus():
    corpora = {"d/m.txt": "Title\nPath;Text\n", "x.fileids": "a", "k/wav.scp": ""}
    others = {
        "table.csv": "file,frame,label,C0\n1,0,sil,0.5",
        "hyp.tsv": "a.wav\tONE",
        "commands.ref": "a\tFILE\nb\tPATH",
        "a.arcs": "0 1 AH 2.5\n1",
        "a.wav": "path",
    }
    make(files=corpora | others)
    assert [name for name in ["d", *corpora, *others, "gone"] if is_corpus(name)] == ["d", *corpora]


@pytest.mark.parametrize(
    ("corpus", "files"),
    [
        ("r/data/train", KALDI),
        ("c", SPHINX),
        ("j", {"j/metadata.csv": "a|1.|One.\nb|2|Two\n"}),
        ("n.json", {"n.json": '{"path": "a.wav", "offset": 1.5, "duration": 2, "text": "a"}\n'}),
        ("s", {"s/a.wav": "?", "s/a.txt": "0.1\t0.5\tone\n0.7\t0.9\ttwo\n"}),
        ("m.csv", {"m.csv": 'path,text,start,end\na.wav,"one, two",0,1\nb.wav,é,,\n'}),
    ],
)
def test_damaged_lists_give_utterances_or_an_input_error(corpus, files):
    rng = random.Random(0)
    for _ in range(int(os.environ.get("ASR_FUZZ_ROUNDS", 150))):
        name = rng.choice(list(files))
        text = list(files[name])
        for _ in range(rng.randint(1, 4)):
            text[rng.randrange(len(text))] = rng.choice(["", *'\0\t\n\x1c "(),;|\\/-9é'])
        make(files=files | {name: "".join(text)})
        try:
            utterances = read_corpus(corpus)
        except InputError:
            continue
        assert len({u.id for u in utterances}) == len(utterances) > 0
        assert all(u.start >= 0 and (u.end is None or u.end > u.start) for u in utterances)


def test_listing_a_corpus_imports_no_numpy():
    code = "import sys, asr.corpus; print('numpy' in sys.modules)"
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"False"


@pytest.mark.parametrize(
    ("name", "count", "speakers"),
    [
        ("fsdd", 3000, 6),
        ("an4/etc/an4_train.fileids", 948, 74),
        ("an4/etc/an4_test.fileids", 130, 10),
        ("speech-commands/train", 2262, 417),
        ("phone-numbers", 31, 31),
        ("cards", 5, 1),
        ("librispeech-sample", 40, 10),
    ],
)
def test_real_corpora(corpora, name, count, speakers):
    utterances = read_corpus(corpora / name)
    assert (len(utterances), len({u.speaker for u in utterances})) == (count, speakers)
    assert all(u.words and os.path.isfile(u.path) for u in utterances)


def test_a_real_kaldi_directory_of_commands_is_refused(toolkit_files):
    with pytest.raises(InputError, match="never run"):
        read_corpus(toolkit_files / "lhotse/kaldi_data_dir")
