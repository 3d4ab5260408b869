"""The pipeline by hand: `asr arcs`, `asr graph`, OpenFst's programs and edited folders."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from asr.formats.frame_table import read_table
from asr.models.file import load_model


@pytest.fixture
def exported(cli):
    cli("arcs -m table.model test.ascii -o arcs")
    cli("graph -m table.model -o graph")


def edit(path, change):
    lines = map(change, Path(path).read_text().splitlines())
    Path(path).write_text("".join(f"{line}\n" for line in lines if line))


def texts(results):
    return [result["text"] for result in results]


def test_an_arc_file_is_the_cost_matrix(exported):
    model, features = load_model("table.model"), read_table("test.ascii")[0].features
    costs = model.scorer.costs(model.front_end.extract([features])[0])
    *rows, last = (line.split(" ") for line in Path("arcs/0.arcs").read_text().splitlines())
    assert last == [str(len(features))]
    assert [row[:3] for row in rows] == [
        [str(t), str(t + 1), label] for t in range(len(features)) for label in model.scorer.labels
    ]
    np.testing.assert_allclose([float(row[3]) for row in rows], costs.ravel(), rtol=1e-6)


@pytest.mark.skipif(not shutil.which("fstcompile"), reason="needs fstcompile")
@pytest.mark.parametrize(
    ("model", "source"),
    [("-m table.model", "test.ascii"), ("", "a.wav"), ("-m commands.model", "b.wav")],
)
def test_openfsts_programs_find_our_words_and_cost(cli, decoded, model, source):
    shutil.copy("samples/four-one-five.wav", "a.wav")
    shutil.copy("commands-test/stop/stop-1.wav", "b.wav")
    cli(f"arcs {model} {source} -o arcs")
    cli(f"graph {model} -o .")
    ours = decoded(f"{model} {source}")[-1]
    script = f"""
        compile() {{
            fstcompile --isymbols=$2.syms --osymbols=$3.syms $1.txt | fstarcsort >$1.fst
        }}
        compile duration phones phones; compile pronunciation phones words
        compile grammar words words; compile recognizer phones words
        fstcompose pronunciation.fst grammar.fst | fstarcsort | fstcompose duration.fst - |
            fstarcsort >parts.fst
        for graph in parts recognizer; do
            fstcompile --acceptor --isymbols=arcs/phones.syms arcs/{ours["id"]}.arcs |
                fstcompose - $graph.fst | fstshortestpath | fsttopsort |
                fstprint --osymbols=words.syms >$graph.best
        done"""
    subprocess.run(["sh", "-ec", script], check=True)
    for name in ("parts.best", "recognizer.best"):
        rows = [line.split() for line in Path(name).read_text().splitlines()]
        assert " ".join(row[3] for row in rows[:-1] if row[3] != "<eps>") == ours["text"]
        cost = sum(float(row[-1]) for row in rows if len(row) in (2, 5))
        assert cost == pytest.approx(ours["cost"], abs=0.05)


@pytest.mark.parametrize("line", ["arcs", "-m table.model test.ascii", "arcs --engine openfst"])
def test_an_unedited_folder_is_the_model(exported, cli, line):
    assert cli(f"decode --graph graph {line}").stdout == Path("test.ref").read_text()


def test_audio_through_arc_files_keeps_its_ids_and_times(cli, decoded):
    cli("arcs samples -o arcs")
    cli("graph -o graph")
    for line in ("arcs", "arcs --graph graph", "samples --graph graph"):
        for ours, theirs in zip(decoded("samples"), decoded(line), strict=True):
            assert (theirs["id"], theirs["words"]) == (ours["id"], ours["words"])


@pytest.mark.parametrize("name", ["grammar", "pronunciation", "recognizer"])
def test_a_word_taken_out_is_not_heard(exported, decoded, name):
    edit(f"graph/{name}.txt", lambda line: "TWO" not in line and line)
    heard = texts(decoded("--graph graph arcs"))
    assert "TWO" not in heard
    assert heard[2:5] == ["THREE", "FOUR", "FIVE"]


def test_a_new_word(exported, decoded):
    for name, lines in {
        "words.syms": "TOO 12\n",
        "pronunciation.txt": "1 100 T TOO\n100 2 UW <eps>\n",
        "grammar.txt": "0 1 TOO TOO\n",
    }.items():
        with open(f"graph/{name}", "a") as file:
            file.write(lines)
    assert texts(decoded("--graph graph arcs"))[:3] == ["ONE", "TOO", "THREE"]


def test_an_edit_is_never_passed_over(exported, cli):
    for name in ("grammar", "recognizer"):
        edit(f"graph/{name}.txt", lambda line: "TWO" not in line and line)
    assert "both" in cli("decode --graph graph arcs", status=1).stderr


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("grammar", "0 1 TEN TEN", "grammar.txt:13: unknown symbols: TEN"),
        ("grammar", "1 1 <eps> <eps> -1", "cycle"),
        ("duration", "0 0 <eps> <eps> -0.5", "cycle"),
        ("recognizer", "0 0 <eps> <eps> -0.5", "cycle"),
        ("pronunciation", "0 1 SIL <eps> nan", "not a usable cost"),
    ],
)
def test_a_faulty_edit(exported, cli, name, line, message):
    with open(f"graph/{name}.txt", "a") as file:
        print(line, file=file)
    assert message in cli("decode --graph graph arcs", status=1).stderr


@pytest.mark.parametrize("options", ["", "--graph graph", "-m table.model", "-g word-loop"])
def test_another_programs_arc_files(exported, cli, options):
    """Lower case, h#, tabs, CRLF, an unused label, negative costs and another order."""
    for path in Path("arcs").glob("*.arcs"):
        *rows, last = (line.split() for line in path.read_text().lower().splitlines())
        rows += [[str(t), str(t + 1), "zh", "5"] for t in range(int(last[0]))]
        lines = [f"{a}\t{b}\t{label}\t{float(cost) - 500:e}" for a, b, label, cost in rows[::-1]]
        path.write_text("\r\n".join([*lines, *last]).replace("sil", "h#"))
    assert cli(f"decode arcs {options}").stdout == Path("test.ref").read_text()


def test_arc_files_with_strange_labels_or_faults(exported, decoded):
    Path("arcs/0.arcs").write_text("0 1 W\n1 3 W 2\n")
    Path("arcs/1.arcs").write_text("0 1 cat 1\n1 2 dog 2\n2\n")
    faulty, strange, good, *_ = decoded("arcs", status=1)
    assert faulty["reason"].startswith("arcs/0.arcs:2: ")
    assert "not the graph's" in strange["reason"]
    assert good["text"] == "THREE"


def test_a_folder_of_another_model(exported, cli):
    assert "not the graph's" in cli("decode --graph graph samples", status=1).stderr
    assert "phones.syms" in cli("decode --graph samples arcs", status=1).stderr


@pytest.mark.parametrize(("kind", "mark"), [("dot", b"digraph"), ("svg", b"<svg")])
def test_drawings(cli, kind, mark):
    if kind != "dot" and not shutil.which("dot"):
        pytest.skip("needs dot")
    cli(f"graph -m commands.model -o graph --draw {kind}")
    assert mark in Path(f"graph/duration.{kind}").read_bytes()
    assert b"STOP" in Path(f"graph/grammar.{kind}").read_bytes()


def test_the_cost_matrix_is_drawn(cli):
    cli("draw -m table.model test.ascii --id 2 -o costs.svg")
    assert "THREE" in Path("costs.svg").read_text()
    cli("arcs -m table.model test.ascii -o arcs")
    edit("arcs/3.arcs", lambda line: " TH " not in line and line)
    cli("draw arcs/3.arcs -o costs.svg")
    assert "FOUR" in Path("costs.svg").read_text()
    assert "'99'" in cli("draw -m table.model test.ascii --id 99 -o x.svg", status=1).stderr
    cli("draw samples/three.wav -o costs.txt", status=1)
    assert not os.path.exists("costs.txt")


def test_writing_again_never_loses_an_edit(cli, workspace):
    cli("graph -m table.model -o folder")
    cli("graph -m table.model -g word-loop -o folder")
    (workspace / "folder/grammar.txt").write_text("0 1 SIX\n1\n")
    assert "grammar.txt would be lost" in cli("graph -m table.model -o folder", status=1).stderr
    assert (workspace / "folder/grammar.txt").read_text() == "0 1 SIX\n1\n"
