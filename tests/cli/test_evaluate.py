import json
from pathlib import Path

import pytest
import soundfile
import soxr


def reports(cli, line, status=0):
    output = cli(f"evaluate --format json {line}", status=status).stdout
    return [json.loads(row) for row in output.splitlines()]


def test_models_side_by_side(cli, trained):
    Path("mog.model").write_bytes(trained("mog").read_bytes())
    line = "-m commands.model -m mog.model commands-test"
    assert [(r["model"], r["words"], r["wer"]) for r in reports(cli, f"{line} --no-reject")] == [
        ("commands.model", 8, 0),
        ("mog.model", 8, 0),
    ]
    text = cli(f"evaluate {line}").stdout
    assert "mog.model" in text
    assert "False accepts" in text


@pytest.mark.parametrize("data", ["-m table.model test.ascii", "arcs"])
def test_references_from_a_file(cli, data):
    cli("arcs -m table.model test.ascii -o arcs")
    assert "--ref" in cli(f"evaluate {data}", status=1).stderr
    Path("ref").write_text(Path("test.ref").read_text().replace("TWO", "six") + "99 one\n")
    result = cli(f"evaluate {data} --ref ref --html report.html --format json")
    assert "counted as deletions (1): 99" in result.stderr
    report = json.loads(result.stdout)
    assert (report["words"], report["substitutions"], report["deletions"]) == (12, 1, 1)


def test_recordings_named_one_by_one_keep_their_words(cli):
    Path("samples/seven.wav").rename("7_ann_0.wav")
    [report] = reports(cli, "samples/four-one-five.wav 7_ann_0.wav")
    assert (report["words"], report["wer"]) == (4, 0)
    Path("samples/three.txt").write_bytes(b"\xff")
    assert cli("decode samples/three.wav").stdout.endswith("THREE\n")


def test_rejection_and_its_threshold(cli):
    line = "-m commands.model commands-test samples"
    [report] = reports(cli, f"{line} --no-reject --false-accept-rate 0")
    found = report["rejection"]
    assert (found["in_grammar"], found["out_of_grammar"], found["false_accepts"]) == (8, 4, 4)
    [report] = reports(cli, f"{line} --threshold {found['threshold']}")
    assert (report["rejection"]["false_accepts"], report["rejection"]["false_rejects"]) == (0, 0)


def test_a_bad_file_counts_against_the_model_and_errors_get_a_player(cli):
    Path("samples/seven.wav").write_bytes(b"")
    Path("samples/three.txt").write_text("two")
    [report] = reports(cli, "samples --html report.html", status=1)
    assert (report["deletions"], report["substitutions"]) == (1, 1)
    assert Path("report.html").read_text().count("<audio") == 1


@pytest.fixture
def other_voice(workspace):
    """Deeper than any that the network imitates in training."""
    for path in Path().glob("commands*/*/*.wav"):
        soundfile.write(path, soxr.resample(soundfile.read(path)[0], 8000, 9600), 8000)


@pytest.mark.parametrize("backend", ["gaussian", "vq", "gmmhmm", "mlp"])
def test_adapting_to_another_voice(cli, decoded, trained, other_voice, backend):
    for path in Path("commands").glob("*/*-[3-6].wav"):
        path.unlink()
    cli("adapt commands -o new.model -m", trained(backend))
    before, after = (
        decoded("commands-test --no-reject -m", model) for model in (trained(backend), "new.model")
    )
    assert sum(r["cost"] for r in after) < sum(r["cost"] for r in before)
    assert sum(r["text"].lower() == Path(r["id"]).parent.name for r in after) >= 7
    assert "adapted on utterances" in cli("info new.model").stdout


def test_adapting_without_transcripts_keeps_speakers_apart(decoded):
    def write(name, paths):
        rows = [f"{path},{path.stem[-1]}" for path in paths]
        Path(name).write_text("\n".join(["path,speaker", *rows, "gone.wav,1"]))

    write("all.csv", sorted(Path("commands-test").glob("*/*.wav")))
    write("one.csv", sorted(Path("commands-test").glob("*/*-1.wav")))
    plain, together, alone = (
        decoded(f"-m commands.model {line}", status=1)
        for line in ("all.csv", "all.csv --adapt -j 2", "one.csv --adapt")
    )
    assert together[::2] == alone
    assert [r["text"] for r in together] == [r["text"] for r in plain]
    assert all(a["cost"] < b["cost"] for a, b in zip(together[:-1], plain[:-1], strict=True))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("adapt -m commands.model samples -o new.model", "no pronunciation for EIGHT"),
        ("adapt commands/go/go-1.wav -o new.model", "no transcript"),
        ("adapt -m table.model test.ascii -o new.model", "needs audio"),
        ("decode -m table.model test.ascii --adapt", "needs audio"),
    ],
)
def test_what_cannot_be_adapted(cli, line, message):
    assert message in cli(line, status=1).stderr


def test_a_lexicon_in_plain_capitals_serves_words_with_other_letters(cli):
    for folder in "commands", "commands-test":
        Path(folder, "yes").rename(Path(folder, "Maße"))
    Path("plain.dict").write_text(Path("commands.dict").read_text().upper().replace("YES", "MASSE"))
    trained = cli("train commands --backend gaussian --lexicon plain.dict -o plain.model")
    assert "Reading commands as one subfolder a word." in trained.stderr
    [report] = reports(cli, "-m plain.model commands-test --no-reject")
    assert (report["words"], report["wer"]) == (8, 0)


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_intents_and_slots_without_transcripts(cli, separator):
    Path("pin.jsgf").write_text(
        "import <numbers.*>; public <code> = <digits:3> {pinCode=};"
        "public <floor> = (three | seven) {floor=};"
    )
    rows = [
        "Path,Intent,Pin code,Floor,Notes",
        "samples/four-one-five.wav,Code,415.0,,quiet",
        "samples/seven.wav,floor,,Seven",
        "samples/three.wav,floor,,seven",
        "commands-test/stop/stop-1.wav,,,",
    ]
    Path("slots.csv").write_text("\n".join(rows).replace(",", separator))
    [report] = reports(cli, "-g pin.jsgf slots.csv")
    found = report["understanding"]
    assert (found["accuracy"], found["intent_accuracy"]) == (0.75, 1)
    assert found["slot_accuracy"] == {"floor": 0.75, "pinCode": 1}
    assert "wer" not in report and report["rejection"]["out_of_grammar"] == 1
    assert "75.00% (3 of 4)" in cli("evaluate -g pin.jsgf slots.csv").stdout
    assert "no transcripts" in cli("evaluate slots.csv", status=1).stderr


def test_the_calibration_error_of_whole_utterances(cli, decoded):
    Path("samples/three.txt").write_text("two")
    results = decoded("samples/three.wav")
    [report] = reports(cli, "samples/three.wav")
    assert report["rejection"]["sentence_calibration_error"] == results[0]["confidence"]
    assert "on 1 whole utterances" in cli("evaluate samples/three.wav").stdout


def test_a_slot_with_the_name_of_a_manifests_own_column(cli, caplog):
    Path("call.jsgf").write_text("public <call> = (three | seven) {speaker=};")
    for heading, right in ("speaker", {}), ("slot speaker", {"speaker": 1}):
        Path("slots.csv").write_text(f"path,intent,{heading}\nsamples/seven.wav,call,seven")
        [report] = reports(cli, "-g call.jsgf slots.csv")
        assert report["understanding"]["slot_accuracy"] == right
    assert caplog.text.count("`slot speaker`") == 1
