import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

SAMPLES = {
    "samples/four-one-five.wav": "FOUR ONE FIVE",
    "samples/nine-two-six-zero-eight.wav": "NINE TWO SIX ZERO EIGHT",
    "samples/seven.wav": "SEVEN",
    "samples/three.wav": "THREE",
}
STRING = "samples/four-one-five.wav"


def test_text_is_in_input_order(cli):
    paths = list(SAMPLES)[::-1]
    result = cli("decode", *paths)
    assert result.stdout == "".join(f"{path}\t{SAMPLES[path]}\n" for path in paths)
    assert result.stderr == ""


def test_json(decoded):
    for result in decoded("samples"):
        assert (result["status"], result["text"]) == ("ok", SAMPLES[result["id"]])
        assert " ".join(word["word"] for word in result["words"]) == result["text"]
        times = [word[edge] for word in result["words"] for edge in ("start", "end")]
        assert times == sorted(times)
        assert 0 <= times[0] < times[-1] <= soundfile.info(result["id"]).duration
        assert all(0.5 < each["confidence"] <= 1 for each in [result, *result["words"]])


def test_ctm_has_the_times_of_json(cli, decoded):
    rows = [line.split() for line in cli(f"decode {STRING} --format ctm").stdout.splitlines()]
    for row, word in zip(rows, decoded(STRING)[0]["words"], strict=True):
        assert [*row[:2], row[4]] == [STRING, "1", word["word"]]
        expected = [word["start"], word["end"] - word["start"], word["confidence"]]
        assert [float(row[at]) for at in (2, 3, 5)] == pytest.approx(expected)


@pytest.mark.parametrize("form", ["text", "json", "trn"])
def test_the_output_can_be_scored(cli, form):
    for suffix in ("wav", "txt"):
        os.rename(f"samples/three.{suffix}", f"samples/take 2 (é).{suffix}")
    Path("hyp").write_text(cli(f"decode samples --format {form}").stdout)
    report = json.loads(cli("score samples hyp --format json").stdout)
    assert (report["words"], report["wer"]) == (10, 0)


def test_both_engines_agree(decoded):
    for fast, plain in zip(decoded("samples"), decoded("samples --engine openfst"), strict=True):
        assert fast["words"] == plain["words"]
        assert fast["cost"] == pytest.approx(plain["cost"], abs=0.01)


def test_a_result_does_not_depend_on_the_batch(decoded):
    for together in decoded("samples"):
        [alone] = decoded(together["id"])
        assert alone["text"] == together["text"]
        assert alone["cost"] == pytest.approx(together["cost"], abs=0.01)


def test_jobs_give_the_same_output(cli):
    line = "decode -m commands.model --format json" + " commands" * 4
    assert cli(line, "--jobs", 2).stdout == cli(line, "--jobs", 1).stdout


def test_copies_as_people_save_them_give_the_same_words(decoded):
    x, rate = soundfile.read(STRING)
    kinds = ("PCM_U8", "PCM_24", "PCM_32", "FLOAT", "ULAW")
    copies = {f"{kind}.wav": (x, rate, kind) for kind in kinds}
    copies |= {f"{r}.wav": (soxr.resample(x, rate, r), r) for r in (8000, 11025, 44100, 96000)}
    copies |= {f"a.{suffix}": (x, rate) for suffix in ("flac", "ogg", "mp3", "WAV", "aiff")}
    copies |= {
        "extensible.wav": (x, rate, "PCM_24", None, "WAVEX"),
        "a.sph": (x, rate, "PCM_16", None, "NIST"),
        "no suffix": (x, rate, "PCM_16", None, "WAV"),
        "stéréo copy.wav": (np.column_stack([x, x]), rate),
        "dead.wav": (np.column_stack([0 * x, x]), rate),
        "quiet.wav": (x / 100, rate),
        "clipped.wav": (np.clip(2 * x / abs(x).max(), -1, 1), rate),
        "offset.wav": (x / 2 + 0.3, rate),
        "padded.wav": (np.pad(x, 2 * rate), rate),
    }
    for name, content in copies.items():
        soundfile.write(name, *content)
    assert {r["id"]: r["text"] for r in decoded("", *copies)} == dict.fromkeys(
        copies, SAMPLES[STRING]
    )


def test_narrow_audio_into_a_wide_model_is_refused(cli, decoded):
    for path in Path("commands").glob("*/*.wav"):
        soundfile.write(path, soxr.resample(soundfile.read(path)[0], 8000, 16000), 16000)
    cli("train commands --backend gaussian -o wide.model")
    clips = "commands/go/go-1.wav commands-test/go/go-1.wav"
    wide, narrow = decoded(f"-m wide.model {clips}", status=1)
    assert (wide["text"], narrow["status"]) == ("GO", "error")
    assert "record at 16000 Hz" in narrow["reason"]
    assert "16000 Hz" in cli("adapt -m wide.model commands-test -o new.model", status=1).stderr


def test_every_input_gets_a_result_or_a_reason(cli, decoded):
    Path("empty.wav").touch()
    Path("cut.wav").write_bytes(Path(STRING).read_bytes()[:9000])
    Path("phone.m4a").write_bytes(b"\0\0\0\x20ftypM4A " + bytes(100))
    Path("nothing").mkdir()
    soundfile.write("nan.wav", np.full(8000, np.nan), 8000, "FLOAT")
    bad = ["empty.wav", "cut.wav", "phone.m4a", "nan.wav", "gone.wav", "nothing", "test.ref", "e"]
    *failed, good = decoded("", *bad, STRING, status=1)
    assert [(r["id"], r["status"]) for r in failed] == [(name, "error") for name in bad]
    assert good["text"] == SAMPLES[STRING]
    result = cli("decode", *bad, status=1)
    assert result.stdout == "".join(f"{name}\t\n" for name in bad)
    assert [line.split(":")[0] for line in result.stderr.splitlines()] == bad


@pytest.mark.parametrize("model", ["", "-m commands.model"])
def test_silence_hum_and_hiss_are_rejected(decoded, model):
    sounds = {
        "zeros.wav": np.zeros(8000),
        "hum.wav": 0.3 * np.sin(np.arange(8000) * 0.3),
        "hiss.wav": 0.1 * np.random.default_rng(0).normal(size=8000),
    }
    for name, samples in sounds.items():
        soundfile.write(name, samples, 8000)
    assert [(r["status"], r["words"]) for r in decoded(model, *sounds)] == [("rejected", [])] * 3
    assert all(r["text"] for r in decoded(f"{model} --no-reject", *sounds))


def test_other_words_have_less_confidence_and_a_threshold_parts_them(decoded):
    line = "-m commands.model samples commands-test --threshold"
    sure = [result["confidence"] for result in decoded(line, 0)]
    assert max(sure[:4]) < min(sure[4:])
    results = decoded(line, min(sure[4:]))
    assert [result["status"] for result in results] == ["rejected"] * 4 + ["ok"] * 8
    assert [result["text"] for result in results[:4]] == [""] * 4


def test_a_click_is_no_word(decoded):
    soundfile.write("click.wav", np.random.default_rng(0).uniform(-1, 1, 100), 8000)
    assert decoded("click.wav --no-reject", status=1)[0]["status"] == "no-path"


GRAMMARS = {
    "#JSGF V1.0; grammar g; public <a> = four [two] (five | six)+;": "FOUR( TWO)?( FIVE| SIX)+",
    "#JSGF V1.0; grammar g; public <a> = nine <b>; <b> = oh | three <b>;": "NINE( THREE)* OH",
    "0 1 seven\n1 2 two 0.5\n1 2 eight\n2 0 <eps>\n2\n": "(SEVEN (TWO|EIGHT) ?)+",
    "\\data\\\nngram 1=4\n\\1-grams:\n-1 <s>\n-1 </s>\n-1 one\n-1 six\n\\end\\\n": "((ONE|SIX) ?)+",
}


@pytest.mark.parametrize(("grammar", "pattern"), GRAMMARS.items(), ids=range(len(GRAMMARS)))
def test_hypotheses_are_sentences_of_their_grammar(decoded, grammar, pattern):
    Path("grammar").write_text(grammar)
    for result in decoded("samples commands-test -g grammar --no-reject --nbest 3"):
        assert all(re.fullmatch(pattern, each["text"]) for each in [result, *result["nbest"]])


def test_named_grammars(decoded):
    assert len(decoded(f"{STRING} -g one-word --no-reject")[0]["words"]) == 1
    assert decoded(f"{STRING} -g bigram")[0]["text"] == SAMPLES[STRING]


def test_tags(decoded):
    grammar = Path(__file__).parents[2] / "lexicon/digits.jsgf"
    assert decoded(f"{STRING} -g", grammar)[0]["tags"] == ["4", "1", "5"]


def test_nbest_costs_are_those_of_each_sentence_alone(cli, decoded):
    [result] = decoded(f"{STRING} --nbest 5")
    assert len({each["text"] for each in result["nbest"]}) == 5
    assert result["nbest"][0]["text"] == result["text"]
    lines = [f"{STRING}\t{each['text']}\t{each['cost']}" for each in result["nbest"]]
    assert cli(f"decode {STRING} --nbest 5").stdout.splitlines() == lines
    for each in result["nbest"]:
        words = each["text"].split()
        arcs = [f"{at} {at + 1} {word} {np.log(11)}\n" for at, word in enumerate(words)]
        Path("sentence").write_text(f"{''.join(arcs)}{len(words)}\n")
        [forced] = decoded(f"{STRING} -g sentence --no-reject")
        assert forced["cost"] == pytest.approx(each["cost"], abs=0.02)


def test_nbest_ends_with_the_grammar(decoded):
    [result] = decoded("-m commands.model commands/go/go-1.wav --nbest 100")
    assert sorted(each["text"] for each in result["nbest"]) == ["GO", "NO", "STOP", "YES"]


@pytest.mark.skipif(not shutil.which("fstcompile"), reason="needs fstcompile")
def test_a_lattice_holds_the_best_sentence(decoded):
    shutil.copy(STRING, "a.wav")
    [result] = decoded("a.wav --lattices out")
    script = """fstcompile --acceptor --isymbols=words.syms a.wav.lattice | fstshortestpath |
        fsttopsort | fstprint --acceptor --isymbols=words.syms"""
    text = subprocess.check_output(script, shell=True, cwd="out", text=True)
    rows = [line.split() for line in text.splitlines()]
    assert " ".join(row[2] for row in rows[:-1]) == result["text"]
    cost = sum(float(row[-1]) for row in rows if len(row) in (2, 4))
    assert cost == pytest.approx(result["cost"], abs=0.02)


@pytest.mark.parametrize(
    "line",
    [
        "decode",
        "decode samples --nbest 0",
        "decode samples --nbest 2 --format ctm",
        "decode samples -g one-word --graph graph",
        "train commands",
        "train commands -o m --backend hmm",
        "listen file.wav",
        "recognise",
    ],
)
def test_wrong_usage(cli, line):
    assert "Usage:" in cli(line, status=2).stderr


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        (
            "#JSGF V1.0; grammar g;\npublic <a> = один | one | 十;",
            "g:2: cannot pronounce ОДИН, 十",
        ),
        ("0 1 one\n1 2 <eps> -1\n2 1 <eps> 0.5\n1\n", "cycle"),
    ],
)
def test_a_bad_grammar_stops_the_work(cli, grammar, message):
    Path("g").write_text(grammar)
    result = cli("decode samples -g g", status=1)
    assert message in result.stderr
    assert result.stdout == ""
