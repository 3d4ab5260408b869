import json
from pathlib import Path

import pytest

TIMER = "set a timer for <amount> {n=} minutes"


def test_each_format_has_the_same_hits(cli):
    line = "spot -k computer -k 'five minutes' samples voice/timer.wav"
    hits = [json.loads(row) for row in cli(f"{line} --format json").stdout.splitlines()]
    assert [[*hit][:2] + [*hit.values()][:2] for hit in hits] == [
        ["id", "keyword", "voice/timer.wav", keyword] for keyword in ("computer", "five minutes")
    ]
    assert cli(line).stdout.splitlines() == ["\t".join(map(str, hit.values())) for hit in hits]
    name, _, start, length, word, _ = cli(f"{line} --format ctm").stdout.splitlines()[1].split()
    assert (name, word) == ("voice/timer.wav", "five%20minutes")
    assert float(start) + float(length) == pytest.approx(hits[1]["end"])


def test_a_bad_input_does_not_stop_the_rest(cli):
    result = cli("spot -k computer absent.wav test.ascii voice/timer.wav", status=1)
    assert result.stdout.startswith("voice/timer.wav\tcomputer\t")
    assert "absent.wav" in result.stderr and "needs audio" in result.stderr


def test_listening_after_a_wake_word(cli):
    Path("timer.txt").write_text("set a timer for twenty five minutes\nstop\n")
    audio = Path("voice/timer.wav").read_bytes()
    heard = cli("listen - -g timer.txt --wake computer", stdin=audio).stdout
    assert heard == "0\tSET A TIMER FOR TWENTY FIVE MINUTES\n"
    assert cli("listen - -g timer.txt --wake 'smart mirror'", stdin=audio).output == ""


@pytest.mark.parametrize(
    "saved",
    [
        b"Ten\nTwenty five\n",
        'Amounts:\r\n\r\n"Ten",\r\n"Twenty five",\r\n,\r\n'.encode("utf-16"),
        b"# mine\n- Ten\n- Twenty five",
    ],
)
def test_a_list_from_a_file(cli, decoded, saved):
    Path("timer.jsgf").write_text(f"public <timer> = computer {TIMER};")
    Path("amounts.csv").write_bytes(saved)
    [result] = decoded("-g timer.jsgf --list amount=amounts.csv voice/timer.wav")
    assert result["slots"]["n"]["value"] == "Twenty five"


def test_a_faulty_list(cli):
    assert "NAME=FILE" in cli("decode --list amounts.csv samples", status=2).stderr
    assert "absent.txt" in cli("decode --list a=absent.txt samples", status=1).stderr
