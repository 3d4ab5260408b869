from pathlib import Path

import numpy as np
import pytest

from asr.acoustic import BACKENDS
from asr.formats.frame_table import read_table, write_table
from asr.models.file import load_model

TRAIN = "train train.ascii -o new.model --backend gaussian"


def rewrite(change, *paths):
    for path in paths or ["train.ascii"]:
        write_table(path, [new for old in read_table(path) if (new := change(old))])


def relabel(spell):
    rewrite(lambda sentence: sentence._replace(labels=[*map(spell, sentence.labels)]))


def assert_recognizes(cli):
    assert cli("decode -m new.model test.ascii").stdout == Path("test.ref").read_text()


@pytest.mark.parametrize("backend", BACKENDS)
def test_every_backend_through_tables_and_arc_files(cli, backend):
    cli(f"{TRAIN} --backend {backend}")
    assert_recognizes(cli)
    cli("arcs -m new.model test.ascii -o arcs")
    assert cli("decode -m new.model arcs --engine openfst").stdout == Path("test.ref").read_text()


@pytest.mark.parametrize(
    "spell",
    [
        str.lower,
        lambda label: label + "1" * (label[0] in "AEIOU"),
        lambda label: label.lower().replace("sil", "h#"),
    ],
    ids=["lower case", "stress", "h#"],
)
def test_other_spellings_give_the_same_model(cli, spell):
    relabel(spell)
    cli(TRAIN)
    assert Path("new.model").read_bytes() == Path("table.model").read_bytes()


@pytest.mark.parametrize("backend", ["gaussian", "vq"])
def test_confidences_are_calibrated_and_nothing_is_rejected(cli, decoded, backend):
    cli(f"{TRAIN} --backend {backend}")
    usual = np.mean([r["confidence"] for r in decoded("-m new.model test.ascii")])
    assert usual > 0.85
    rng = np.random.default_rng(0)
    rewrite(lambda s: s._replace(features=rng.permutation(s.features)), "test.ascii")
    scrambled = decoded("-m new.model test.ascii")
    assert np.mean([r["confidence"] for r in scrambled]) < usual - 0.25
    assert {r["status"] for r in scrambled} == {"ok"}


def test_one_sentence_a_word_leaves_nothing_to_hold_out(cli):
    rewrite(lambda s: s if int(s.id) < 11 else None)
    cli(TRAIN)
    assert_recognizes(cli)


def test_a_label_that_no_word_uses(cli):
    rewrite(lambda s: s._replace(labels=("HH", "HH", *s.labels[2:])) if s.id == "3" else s)
    cli(TRAIN)
    assert "HH" in load_model("new.model").scorer.labels
    assert_recognizes(cli)


def test_sentence_numbers_are_the_ids(cli):
    rewrite(lambda s: s if int(s.id) >= 7 else None, "train.ascii", "test.ascii")
    cli(TRAIN)
    assert cli("decode -m new.model test.ascii").stdout == "7\tEIGHT\n8\tNINE\n9\tOH\n10\tZERO\n"


@pytest.mark.parametrize("backend", ["gaussian", "gmmhmm"])
def test_a_table_without_silence(cli, backend):
    def trim(s):
        spoken = np.array(s.labels) != "SIL"
        return s._replace(features=s.features[spoken], labels=np.array(s.labels)[spoken].tolist())

    rewrite(trim)
    cli(f"{TRAIN} --backend {backend}")
    heard = cli("decode -m new.model train.ascii").stdout
    assert heard.startswith(Path("test.ref").read_text())


def test_any_number_of_coefficients(cli):
    rewrite(lambda s: s._replace(features=s.features[:, :7] + 1e4), "train.ascii", "test.ascii")
    cli(f"{TRAIN} --deltas 0")
    assert_recognizes(cli)
    message = cli("decode -m table.model test.ascii", status=1).stderr
    assert "1: test.ascii: has 7 coefficients a frame, and the model needs 13" in message


def test_typeset_minus_signs_in_the_first_rows(workspace):
    Path("t").write_text("0 0 _ −1 −2 −3 −4\n1 0 _ 1 2 3 4\n")
    assert [s.features.sum() for s in read_table("t")] == [-10, 10]


def test_coefficients_too_large_to_square(cli):
    rewrite(lambda s: s._replace(features=s.features * 1e25), "train.ascii", "test.ascii")
    for line in (TRAIN, "decode -m table.model test.ascii"):
        assert "beyond" in cli(line, status=1).stderr


def test_a_missing_phone_is_named_with_its_word(cli):
    relabel(lambda label: "F" if label == "TH" else label)
    assert "TH in THREE" in cli(TRAIN, status=1).stderr


def test_a_lexicon_of_ones_own(cli):
    Path("own.dict").write_text("won w ah1 n\ntoo t uw1\n")
    cli(f"{TRAIN} --lexicon own.dict")
    assert cli("decode -m new.model test.ascii").stdout.startswith("0\tWON\n1\tTOO\n")


def test_an_unlabelled_table_is_refused(cli):
    assert "label" in cli("train test.ascii -o new.model", status=1).stderr


@pytest.mark.parametrize("engine", ["viterbi", "openfst"])
def test_too_short_for_any_word(decoded, engine):
    rewrite(
        lambda s: s._replace(features=s.features[:2], labels="__") if s.id == "1" else s,
        "test.ascii",
    )
    results = decoded(f"-m table.model test.ascii --engine {engine}", status=1)
    assert [(r["status"], r["text"]) for r in results[:3]] == [
        ("ok", "ONE"),
        ("no-path", ""),
        ("ok", "THREE"),
    ]


def test_durations_are_learned_or_fixed(cli):
    cli(f"{TRAIN} --durations fixed")
    assert [state.stay for state in load_model("new.model").topology.units["N"]] == [0.5] * 3
    frames = sum(1 / (1 - state.stay) for state in load_model("table.model").topology.units["N"])
    assert frames == pytest.approx(7, abs=0.7)  # the table's phones last 5 to 9 frames


def test_two_tables_keep_their_ids_apart(decoded):
    ids = [result["id"] for result in decoded("-m table.model test.ascii train.ascii")]
    assert (ids[0], ids[11], len(set(ids))) == ("test.ascii:0", "train.ascii:0", 77)


def test_one_bad_table_in_a_folder(decoded):
    Path("many").mkdir()
    for sentence in read_table("test.ascii")[:3]:
        write_table(f"many/{sentence.id}.ascii", [sentence])
    with open("many/1.ascii", "a") as file:
        file.write("1 99 _ 0.5\n")
    results = decoded("-m table.model many", status=1)
    assert [result["text"] for result in results] == ["ONE", "", "THREE"]
    assert "1.ascii:" in results[1]["reason"]


def test_tables_and_audio_each_need_their_kind_of_model(cli):
    assert "decode with that model" in cli("decode test.ascii", status=1).stderr
    assert "frame table" in cli("decode -m table.model samples", status=1).stderr
    assert "frame table" in cli("listen -m table.model -", status=1).stderr


def test_the_courses_kind_of_table(cli, corpora):
    first = read_table(corpora / "isoword/train.ascii")[:200]
    write_table("train.ascii", first)
    cli(TRAIN)
    heard = cli("decode -m new.model", corpora / "isoword/testdata").stdout.splitlines()
    truths = (corpora / "isoword/test.ref").read_text().splitlines()
    assert sum(a.split() == b.split() for a, b in zip(heard, truths, strict=True)) >= 19
