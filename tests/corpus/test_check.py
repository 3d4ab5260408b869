import re

import numpy as np
import soundfile

from asr.corpus.check import check_corpus


def assert_matches(problems, patterns):
    assert len(problems) == len(patterns), [str(problem) for problem in problems]
    for problem, pattern in zip(problems, patterns, strict=True):
        assert re.search(pattern, str(problem))


def test_all_problems_are_found_in_one_pass(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 8000)
    sounds = {"good": noise, "twin": noise, "mute": 0 * noise, "loud": np.sign(noise)}
    for name, samples in (sounds | {"short": noise[:80], "bare": -noise}).items():
        soundfile.write(tmp_path / f"{name}.wav", samples, 8000)
    soundfile.write(tmp_path / "wide.wav", noise[::-1], 16000)
    (tmp_path / "cut.wav").write_bytes((tmp_path / "good.wav").read_bytes()[:999])
    rows = [f"{name}.wav,one" for name in [*sounds, "short", "cut", "gone", "good"]]
    (tmp_path / "m.csv").write_text("\n".join(["path,text", *rows, "bare.wav,", "wide.wav,won"]))

    found = check_corpus(tmp_path / "m.csv", vocabulary={"ONE"})

    assert_matches(
        found.errors,
        [
            "m.csv:9: good.wav is also on line 2",
            "bare.wav: has no transcript",
            "WON is not in the lexicon; it is said in wide.wav",
            "cut.wav: .*truncated",
            "gone.wav: No such file",
        ],
    )
    assert_matches(
        found.warnings,
        [
            "twin.wav: has the same audio as good.wav",
            "mute.wav: is silent",
            "loud.wav: 100% .*clipped",
            "short.wav: .*too short",
            "mixed: 6 at 8000 Hz .*1 at 16000 Hz",
        ],
    )


def test_a_sound_corpus_has_no_problems(corpora):
    found = check_corpus(corpora / "an4/etc/an4_test.fileids")
    assert (len(found.utterances), found.errors, found.warnings) == (130, [], [])
