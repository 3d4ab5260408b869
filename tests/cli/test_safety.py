"""Commands keep the user's files, and work where little can be taken for granted."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import asr
from asr.cli import COMMANDS


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", COMMANDS.split())
def test_help(cli, command):
    assert command in cli("--help").stdout
    assert cli(f"{command} --help").stdout.startswith(f"Usage: asr {command}")


@pytest.mark.parametrize(
    "line",
    [
        "train train.ascii -o ./train.ascii",
        "train commands -o commands/go/go-1.wav",
        "train commands --lexicon commands.dict -o commands.dict",
        "train samples -o samples/three.txt",
        "train samples/three.wav -o samples/three.txt",
        "train list.csv -o list.csv",
        "train train.ascii -o link",
        "features samples -o samples/three.wav",
        "features commands -m commands.model -o commands.model",
        "adapt -m commands.model commands -o commands.model",
        "evaluate -m table.model test.ascii --ref test.ref --html test.ref",
        "evaluate -m commands.model commands --html commands.model",
        "evaluate samples --html samples/three.TXT",
        "score samples test.ref --html samples/seven.txt",
        "score list.csv test.ref --html list.csv",
        "draw -m table.model test.ascii -o test.ascii",
        "graph -g grammar.txt -o .",
        "align -m table.model test.ascii --ref words.ctm --format ctm -o .",
        "corpus convert list.csv -o list.csv",
    ],
)
def test_no_command_overwrites_its_input(cli, line):
    Path("list.csv").write_text("path,text\ncommands/go/go-1.wav,go\n")
    Path("grammar.txt").write_text("0 1 one\n1\n")
    shutil.copy("test.ref", "words.ctm")
    os.symlink("train.ascii", "link")
    if "TXT" in line:
        os.rename("samples/three.txt", "samples/three.TXT")
    before = contents()
    assert "is also an input" in cli(line, status=1).stderr
    assert contents() == before


@pytest.mark.parametrize("command", ["arcs -o", "align -o", "decode --lattices"])
def test_ids_cannot_leave_the_output_folder(cli, workspace, command):
    ids = ["../up", f"{workspace}/absolute", "..", ".", "a/b", "a%2Fb", "a\\b", "é" * 300, "-rf"]
    rows = [f"{name}\tsamples/three.wav\tthree" for name in ids]
    Path("list.tsv").write_text("\n".join(["id\tpath\ttext", *rows]))
    before = contents()
    cli(f"{command} deep/out list.tsv")
    new = [path for path in contents().keys() - before.keys() if path.suffix != ".syms"]
    assert [path.parent for path in new] == [Path("deep/out")] * len(ids)


def test_strange_file_names_keep_one_line_each(spawn, cli):
    names = ["line\nbreak", "tab\tstop", os.fsdecode(b"latin\xe9")]
    Path("odd/three").mkdir(parents=True)
    for name in names:
        shutil.copy("samples/three.wav", f"odd/three/{name}.wav")
    output = spawn("decode odd", text=False).communicate()[0]
    assert [line.split(b"\t")[1] for line in output.splitlines()] == [b"THREE"] * 3
    cli("arcs odd -o arcs")
    cli("align odd -o out --format ctm")
    assert len(Path("out/words.ctm").read_text().splitlines()) == 3


@pytest.mark.parametrize("line", ["decode samples", "info"])
def test_a_closed_pipe_ends_quietly(spawn, line):
    reader, writer = os.pipe()
    os.close(reader)
    process = spawn(line, stdout=writer)
    os.close(writer)
    assert process.communicate()[1] == ""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_to_a_full_disk(spawn):
    with open("/dev/full", "w") as full:
        process = spawn("decode samples", stdout=full)
    assert process.communicate()[1] == "Error: output: No space left on device\n"
    assert process.returncode == 1


def test_audio_from_a_pipe_is_sent_to_listen(spawn):
    process = spawn("decode /dev/stdin", stdin=subprocess.PIPE, text=False)
    output, errors = process.communicate(Path("samples/three.wav").read_bytes())
    assert (output, b"asr listen -" in errors) == (b"/dev/stdin\t\n", True)


WITHOUT = "import sys; sys.modules.update(dict.fromkeys({!r}.split()))"


@pytest.mark.parametrize("line", ["samples/three.wav", "-m table.model test.ascii --format json"])
def test_decoding_needs_no_heavy_library(spawn, line):
    absent = WITHOUT.format("pynini pywrapfst librosa scipy hmmlearn sklearn matplotlib")
    output, errors = spawn(f"decode {line}", absent).communicate()
    assert ("THREE" in output, errors) == (True, "")


def test_onnxruntime_keeps_no_record_of_its_use(spawn, monkeypatch, tmp_path):
    """Its telemetry would begin with an id and a queue of events in the user's cache."""
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    (home := tmp_path / "home").mkdir()
    for name in ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home))
    assert "THREE" in spawn("decode samples/three.wav").communicate()[0]
    assert not contents(home)


def test_help_needs_no_numpy(spawn):
    assert "decode" in spawn("--help", WITHOUT.format("numpy")).communicate()[0]


def test_nothing_is_written_into_the_installation(spawn, workspace):
    """Modes do not bind root, so the files are compared as well."""
    package, site = Path(asr.__file__).parent, workspace / "site"
    shutil.copytree(package, site / "asr")
    shutil.copytree(package.parent / "lexicon", site / "asr/lexicon")
    subprocess.run(["chmod", "-R", "a-w", site], check=True)
    before, quiet = contents(site), "import sys; sys.dont_write_bytecode = True"
    try:
        for line in ("train train.ascii --backend gaussian -o new.model", "decode samples"):
            assert spawn(line, quiet, site).wait() == 0
        assert contents(site) == before
    finally:
        subprocess.run(["chmod", "-R", "u+w", site], check=True)
