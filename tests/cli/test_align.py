import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from praatio import textgrid

import asr


@pytest.fixture
def lexical(cli):
    cli("train commands --backend gaussian --lexicon commands.dict -o commands.model")


def record(name, spoken, written):
    """Returns when each clip starts and ends."""
    clips = [soundfile.read(f"commands-test/{word}/{word}-1.wav")[0] for word in spoken.split()]
    Path("said").mkdir(exist_ok=True)
    soundfile.write(f"said/{name}.wav", np.concatenate(clips), 8000)
    Path(f"said/{name}.txt").write_text(written)
    ends = np.cumsum([len(clip) for clip in clips]) / 8000
    return list(zip([0, *ends], ends, strict=False))


def test_words_lie_in_their_clips_and_phones_in_their_words(cli, lexical):
    clips = record("a", "stop go go yes", "Stop! Go, go; yes.")
    cli("align -m commands.model said -o out")
    grid = textgrid.openTextgrid("out/a.TextGrid", False, "error")
    words, phones = (grid.getTier(name).entries for name in ("words", "phones"))
    assert grid.maxTimestamp == pytest.approx(clips[-1][1])
    for word, (start, end) in zip(words, clips, strict=True):
        assert start <= word.start < word.end - 0.2 < end - 0.2
    spelled = [
        " ".join(p.label for p in phones if w.start <= p.start < p.end <= w.end) for w in words
    ]
    assert spelled == ["S T AA P", "G OW", "G OW", "Y EH S"]


def test_speech_up_to_the_edge_stays_inside_the_recording(workspace):
    samples, rate = soundfile.read("samples/seven.wav")
    recognizer = asr.Recognizer.load()
    for end in range(len(samples) // 2, len(samples) // 2 + 500, 97):
        found = recognizer.align(samples[:end], "seven", rate)
        assert all(0 <= s.start < s.end <= end / rate for s in found.words + found.phones)
        assert found.phones[0].phone == "S"


def test_ctm_from_a_table_and_its_references(cli):
    cli("align -m table.model test.ascii --ref test.ref -o out --format ctm")
    rows = [line.split() for line in Path("out/words.ctm").read_text().splitlines()]
    assert "".join(f"{row[0]}\t{row[4]}\n" for row in rows) == Path("test.ref").read_text()
    phones = [line.split()[4] for line in Path("out/phones.ctm").read_text().splitlines()]
    assert phones[:5] == ["W", "AH", "N", "T", "UW"]


@pytest.mark.parametrize("written", ["yes stop", "go", "go no " * 30])
def test_a_transcript_that_does_not_fit_is_reported(cli, written):
    record("good", "go stop", "go stop")
    record("bad", "go stop" if written == "go" else "go no", written)
    result = cli("align -m commands.model said -o out", status=1)
    assert result.stderr.startswith("said/bad.wav: the transcript does not fit")
    assert [path.name for path in Path("out").iterdir()] == ["good.TextGrid"]


def test_force_writes_it_all_the_same(cli):
    record("bad", "go no", "yes stop")
    cli("align -m commands.model said -o out --force", status=1)
    assert "STOP" in Path("out/bad.TextGrid").read_text()


def test_faults_are_named_and_the_rest_is_aligned(cli):
    Path("samples/three.txt").unlink()
    Path("samples/seven.wav").write_bytes(b"")
    lines = cli("align samples -o out", status=1).stderr.splitlines()
    assert [line.split(":")[0] for line in lines] == ["samples/three.wav", "samples/seven.wav"]
    assert len(list(Path("out").iterdir())) == 2


def test_a_word_that_cannot_be_said_stops_only_its_own_file(cli):
    Path("samples/three.txt").write_text("три")
    [line] = cli("align samples -o out", status=1).stderr.splitlines()
    assert line.startswith("samples/three.wav: cannot pronounce ТРИ")
    assert len(list(Path("out").iterdir())) == 3


def test_a_wrong_word_is_named_with_its_time(cli):
    [_, word, _] = asr.Recognizer.load().decode("samples/four-one-five.wav").words
    Path("samples/four-one-five.txt").write_text("four six five")
    message = cli("align samples/four-one-five.wav -o out", status=1).stderr
    [(start, end)] = re.findall(r"([\d.]+) to ([\d.]+) s does not sound like SIX", message)
    assert word.start - 0.15 < float(start) < float(end) < word.end + 0.15


def test_textgrids_mirror_the_folder_and_never_collide(cli):
    for name in ("ann/take.1.wav", "bo/x/take.1.wav", "same.wav", "same.flac"):
        (path := Path("in", name)).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, *soundfile.read("samples/four-one-five.wav"))
        path.with_suffix(".txt").write_text("4-1-5")
    cli("align in -o out")
    assert sorted(path.as_posix() for path in Path("out").rglob("*.TextGrid")) == [
        "out/ann/take.1.TextGrid",
        "out/bo/x/take.1.TextGrid",
        "out/in%2Fsame.flac.TextGrid",
        "out/in%2Fsame.wav.TextGrid",
    ]


def test_a_long_recording(workspace):
    samples, rate = soundfile.read("samples/four-one-five.wav")
    found = asr.Recognizer.load().align(np.tile(samples, 30), "four one five " * 30, rate)
    assert found.problem is None
    assert [int(word.start * rate / len(samples)) for word in found.words] == [*np.arange(90) // 3]


def test_features_labelled_by_a_model_train_another(cli, lexical):
    cli("features commands -m commands.model -o train.ascii")
    Path("test.ref").write_text(cli("features commands-test -o test.ascii").stdout)
    rows = [line.split() for line in Path("test.ascii").read_text().splitlines()]
    assert {(len(row), row[2]) for row in rows} == {(16, "_")}
    cli("train train.ascii --lexicon commands.dict --backend gaussian -o new.model")
    assert cli("decode -m new.model test.ascii").stdout == Path("test.ref").read_text()


def test_features_labelled_by_the_built_in_model(cli):
    shutil.copy("test.ref", "bad.wav")
    assert cli(
        "features -m", asr.models.file.BUILT_IN_MODEL, "bad.wav", "samples", "-o", "t", status=1
    )
    labels = [line.split()[2] for line in Path("t").read_text().splitlines() if line[0] == "4"]
    assert [label for label in dict.fromkeys(labels) if label != "SIL"] == ["TH", "R", "IY"]


def test_segments_of_a_textgrid_come_back_on_the_clock_of_their_recording(cli, lexical):
    clips = record("a", "stop go yes", "")
    Path("said/a.txt").unlink()
    grid = textgrid.Textgrid()
    for speaker, at, word in ("ann", 0, "stop"), ("bo", 2, "yes"):
        grid.addTier(textgrid.IntervalTier(speaker, [(*clips[at], word)], 0, clips[-1][1]))
    grid.save("said/a.TextGrid", "short_textgrid", includeBlankSpaces=True)
    record("b", "go", "0.1\t0.5\tgo\n0.9\t0.6\tgo")
    assert "b.txt:2: expected" in cli("align -m commands.model said -o out", status=1).stderr
    grid = textgrid.openTextgrid("out/a.TextGrid", False, "error")
    [word] = grid.getTier("bo - words").entries
    assert word.label == "YES" and clips[2][0] <= word.start < word.end <= clips[2][1] + 1e-6
