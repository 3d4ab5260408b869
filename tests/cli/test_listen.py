"""Formats on standard input, and real PortAudio on an ALSA device that reads from a pipe."""

import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from asr.cli.listen import ENCODINGS
from asr.frontend import pcm

SAMPLES = Path(__file__).parents[2] / "data/samples"
DEVICE = 'pcm.{} {{ type file slave.pcm null file /dev/null infile "{}" format raw }}\n'
# An ALSA file takes any rate, so this makes PortAudio refuse the others as hardware would.
ONLY_ITS_OWN_RATE = """
import sounddevice
real = sounddevice.RawInputStream
sounddevice.RawInputStream = lambda rate, *a, **k: real(rate if rate == 44100 else 1, *a, **k)
"""


def speech(rate, channels=1, name="four-one-five", **options):
    samples, own_rate = soundfile.read(SAMPLES / f"{name}.wav")
    samples = np.pad(soxr.resample(samples, own_rate, rate), (rate // 4, rate))
    options = {"format": "RAW", "subtype": "PCM_16"} | options
    soundfile.write(file := io.BytesIO(), np.outer(samples, np.ones(channels)), rate, **options)
    return file.getvalue()


def test_every_encoding_is_offered():
    assert ENCODINGS.split() == list(pcm.ENCODINGS)


@pytest.mark.parametrize(
    ("options", "data"),
    [
        ("--rate 8000 --encoding mulaw", speech(8000, subtype="ULAW")),
        ("--rate 48000 --encoding f32le --channels 2", speech(48000, 2, subtype="FLOAT")),
        ("", speech(44100, 2, format="WAV", subtype="PCM_24")),
    ],
    ids=["telephone", "floats", "header"],
)
def test_formats_on_standard_input(cli, options, data):
    result = cli(f"listen - {options}", stdin=data)
    assert (result.stdout, result.stderr) == ("0\tFOUR ONE FIVE\n", "")


@pytest.mark.parametrize("data", [speech(96000), speech(16000, subtype="FLOAT")], ids=range(2))
def test_a_wrong_format_is_not_passed_over_in_silence(cli, data):
    Path("code.gram").write_text("#JSGF V1.0; grammar code; public <code> = four one five;")
    result = cli("listen - -g code.gram", stdin=data)
    assert result.stdout == ""
    assert "heard but rejected" in result.stderr and "16000 Hz, s16le" in result.stderr


def test_a_header_leaves_no_doubt_about_the_format(cli):
    Path("other.gram").write_text("#JSGF V1.0; grammar code; public <code> = seven three two;")
    result = cli("listen - -g other.gram", stdin=speech(16000, format="WAV"))
    assert (result.stdout, result.stderr) == ("", "Speech was heard but rejected.\n")


def test_silence_is_reported_only_after_a_timeout(cli):
    assert cli("listen -", stdin=bytes(96000)).output == ""
    result = cli("listen - --timeout 2 --format json", stdin=bytes(960000), status=1)
    assert json.loads(result.stdout)["status"] == "no-input"
    assert "no speech was heard" in result.stderr


def test_faulty_options_are_refused_before_any_audio(cli):
    assert "the pause is from" in cli("listen - --pause 0", stdin=b"", status=1).stderr


def test_compressed_audio_is_refused(cli):
    assert "ffmpeg" in cli("listen -", stdin=speech(16000, format="FLAC"), status=1).stderr


def test_without_the_library(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    assert "fsm-asr[microphone]" in cli("listen", status=1).stderr


@pytest.fixture
def microphone(workspace, monkeypatch):
    """Writing to it speaks into the device `desk`. The default, `flood`, is never short of data."""
    if sys.platform != "linux" or subprocess.call([sys.executable, "-c", "import sounddevice"]):
        pytest.skip("needs ALSA and PortAudio")
    os.mkfifo("air")
    devices = DEVICE.format("desk", workspace / "air") + DEVICE.format("flood", "/dev/zero")
    Path("alsa.conf").write_text(f"pcm.null {{ type null }}\n{devices}pcm.default flood\n")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(workspace / "alsa.conf"))
    with open("air", "r+b", buffering=0) as air:
        yield air


def test_devices_are_listed_and_chosen(microphone, spawn):
    rows = [line.split("\t") for line in spawn("listen --list-devices").stdout]
    assert {"desk", "flood"} <= {row[1] for row in rows}
    assert [row[1] for row in rows if row[-1] == "default\n"] == ["default"]
    assert "no microphone matches 'attic'" in spawn("listen --device attic").stderr.read()


@pytest.mark.parametrize(
    ("rate", "prelude"), [(16000, ""), (44100, ONLY_ITS_OWN_RATE)], ids=range(2)
)
def test_a_microphone_is_heard_until_it_is_unplugged(microphone, spawn, rate, prelude):
    process = spawn("listen --device DESK", prelude)
    assert "Listening to desk" in next(line for line in process.stderr if "Listening" in line)
    microphone.write(speech(rate))
    output, errors = process.communicate(timeout=60)
    assert (process.returncode, output) == (1, "0\tFOUR ONE FIVE\n")
    assert "desk has stopped sending audio" in errors and "Traceback" not in errors


def test_an_overflow_is_reported_and_ctrl_c_ends_quietly(microphone, spawn):
    process = spawn("listen")
    assert any("overflow" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 0 and "Traceback" not in errors
