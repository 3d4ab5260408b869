"""Random STM, CTM and trn files, scored by `asr score` and by sclite itself."""

import json
import random
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest
from click.testing import CliRunner

from asr.cli.score import score

pytestmark = pytest.mark.skipif(not shutil.which("sctk"), reason="needs sctk")

WORDS = ["one", "two", "Six", "don't", "th-", "%uh", "one;tag"]
CHANNELS = list(product([f"call{number}" for number in range(10)], "AB"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def both(ref_form, ref, hyp_form, hyp):
    """Words, substitutions, deletions and insertions, by us and by sclite."""
    Path("ref").write_text("\n".join([";; made at random", *ref, ""]))
    Path("hyp").write_text("\n".join([*hyp, ""]))
    ids = "-i spu_id" if ref_form == "trn" else ""
    command = f"sctk sclite -r ref {ref_form} -h hyp {hyp_form} {ids} -D -o rsum stdout"
    output = subprocess.check_output(command.split(), text=True)
    _, words, _, *errors = map(int, re.findall(r"\d+", re.search(r"\| Sum .*", output)[0])[:6])
    result = CliRunner().invoke(score, ["ref", "hyp", "--format", "json"], catch_exceptions=False)
    found = json.loads(result.stdout)
    ours = [found[name] for name in ("words", "substitutions", "deletions", "insertions")]
    return ours, [words, *errors]


def word(chance, optional):
    return f"({chance.choice(WORDS[:3])})" if chance.random() < optional else chance.choice(WORDS)


def sentence(chance, choices, empty=0.0, depth=2):
    tokens = []
    for _ in range(chance.randint(depth < 2, 3 * depth + 1)):
        if depth and chance.random() < choices:
            options = [sentence(chance, choices, empty, depth - 1) for _ in range(2)]
            tokens.append(f"{{ {' / '.join(options + ['@'] * (chance.random() < empty))} }}")
        else:
            tokens.append(word(chance, 0.1))
    return " ".join(tokens)


def stm(chance, choices=0.0, empty=0.0):
    for name, channel in CHANNELS:
        end = 0
        for _ in range(chance.randint(1, 5)):
            start = max(end + chance.choice([0, 0, 0.5, 1, -0.5]), 0)
            end = start + chance.choice([1, 1.5, 2.25])
            text = sentence(chance, choices, empty)
            text = "IGNORE_TIME_SEGMENT_IN_SCORING" if chance.random() < 0.1 else text
            speaker, label = chance.choice(["ann", "1001"]), chance.choice(["", "<o,f0> "])
            yield f"{name} {channel} {speaker} {start:g} {end:g} {label}{text}"


def ctm(chance, most=25, choices=0.0):
    for name, channel in CHANNELS:
        start = 0
        for _ in range(chance.randint(2, most)):
            length = chance.choice([0.1, 0.2, 0.5, 1])
            fields = f"{name} {channel} {start:g} {length:g}"
            if chance.random() < choices:
                for mark in ("<ALT_BEGIN>", "<ALT>"):
                    yield f"{name} {channel} * * {mark}"
                    yield f"{fields} {word(chance, 0)}"
                yield f"{name} {channel} * * <ALT_END>"
            else:
                yield f"{fields} {word(chance, 0.05)}"
            start = round(start + length + chance.choice([0, 0.05, 0.3]), 2)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("choices", [0, 0.2])
def test_ctm_against_stm(seed, choices):
    chance = random.Random(seed)
    ours, theirs = both("stm", stm(chance, choices), "ctm", ctm(chance, choices=choices))
    assert ours == theirs


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("most", "choices"), [(30, 0), (10, 0.2)])
def test_ctm_against_ctm(seed, most, choices):
    chance = random.Random(seed)
    ours, theirs = both("ctm", ctm(chance, most, choices), "ctm", ctm(chance, most))
    assert ours == theirs


@pytest.mark.parametrize("seed", range(5))
def test_long_ctm_files_are_cut_at_nearly_the_same_silences(seed):
    chance = random.Random(seed)
    ours, theirs = both("ctm", ctm(chance, 200), "ctm", ctm(chance, 200))
    assert sum(ours[1:]) == pytest.approx(sum(theirs[1:]), rel=0.005)


@pytest.mark.parametrize("seed", range(5))
def test_options_with_no_word(seed):
    chance = random.Random(seed)
    ours, theirs = both("stm", stm(chance, 0.3, 0.5), "ctm", ctm(chance))
    assert ours == theirs


@pytest.mark.parametrize("seed", range(5))
def test_trn_with_alternatives(seed):
    chance, words = random.Random(seed), ["one", "two", "six"]
    ref, hyp = [], []
    for number in range(100):
        a, b, c, d = (" ".join(chance.choices(words, k=chance.randint(1, 2))) for _ in range(4))
        ref.append(f"{a} {{ {b} / {c} }} {d} (s-{number})")
        hyp.append(f"{' '.join(chance.choices(words, k=chance.randint(0, 6)))} (s-{number})")
    ours, theirs = both("trn", ref, "trn", hyp)
    assert ours == theirs
