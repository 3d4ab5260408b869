"""A real server on loopback, and the wyoming package's own client."""

import asyncio
import io
import json
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.event import Event, read_event
from wyoming.info import Describe, Info
from wyoming.ping import Ping
from wyoming.wake import Detect, Detection

from asr import Recognizer
from asr.server.service import Service

ROOT = Path(__file__).parents[2]
SENTENCES = """
intents:
  Timer: {data: [{sentences: ["computer set a {name} for {1..60:minutes} minutes"]}]}
"""
COMMAND = "computer set a timer for twenty five minutes"
SUBTYPES = {1: "PCM_U8", 2: "PCM_16", 3: "PCM_24", 4: "PCM_32"}


@contextmanager
def serving(*arguments, **limits):
    changes = "".join(f"network.{name} = {value}\n" for name, value in limits.items())
    code = f"from asr.server import network\n{changes}from asr.cli import main\nmain()"
    command = [sys.executable, "-c", code, "serve", "--uri", "tcp://127.0.0.1:0", *arguments]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        try:
            ready = next(line for line in process.stderr if line.startswith("Serving on"))
            yield process, int(ready.rpartition(":")[2])
        finally:
            process.kill()


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "home.yaml").write_text(SENTENCES)
    (folder / "names.txt").write_text("Timer\nKitchen alarm\n")
    grammar = ["-g", folder / "home.yaml", "--list", f"name={folder / 'names.txt'}"]
    with serving(*grammar, "--wake", "computer", "--wake", "smart mirror") as (process, port):
        yield port
        process.terminate()
        assert "Traceback" not in process.stderr.read()


def audio(name="voice/timer.wav", rate=16000, width=2, channels=1, size=2048):
    samples, own_rate = soundfile.read(ROOT / "data" / name)
    samples = np.outer(soxr.resample(samples, own_rate, rate), np.ones(channels))
    soundfile.write(file := io.BytesIO(), samples, rate, SUBTYPES[width], format="RAW")
    data, form = file.getvalue(), (rate, width, channels)
    chunks = [AudioChunk(*form, data[at : at + size], at) for at in range(0, len(data), size)]
    return [AudioStart(*form), *chunks, AudioStop()]


async def converse(port, events):
    """The answers to these events, which are those before the answer to a last ping."""
    async with asyncio.timeout(120), AsyncTcpClient("127.0.0.1", port) as client:
        for event in [*events, Ping("end")]:
            await client.write_event(event if isinstance(event, Event) else event.event())
        answers = []
        while (answer := await client.read_event()) != Event("pong", {"text": "end"}):
            answers.append(answer)
            if answer.type == "error":
                break
        return answers


def ask(port, *events):
    return asyncio.run(converse(port, events))


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=60)


def next_event(connection):
    with connection.makefile("rb") as file:
        return read_event(file)


def test_the_description_has_what_the_protocol_requires(port):
    [answer] = ask(port, Event("select-program", {"name": "fsm-asr"}), Describe())
    info = Info.from_event(answer)
    assert [model.phrase for model in info.wake[0].models] == ["computer", "smart mirror"]
    assert info.asr[0].requires_external_vad and not info.asr[0].supports_transcript_streaming
    for model in (*answer.data["asr"][0]["models"], *answer.data["wake"][0]["models"]):
        assert isinstance(model["name"], str) and model["installed"] is True
        assert model["languages"] == ["en"] and set(model["attribution"]) == {"name", "url"}


@pytest.mark.parametrize("form", [(16000, 2, 1), (8000, 1, 1), (44100, 3, 2), (48000, 4, 6)])
def test_any_rate_width_and_channels(port, form):
    [answer] = ask(port, Transcribe(language="en"), *audio("voice/timer.wav", *form, size=20001))
    assert Transcript.from_event(answer) == Transcript(COMMAND, language="en")


def test_a_rejection_is_an_empty_transcript_and_the_connection_goes_on(port):
    nothing = [AudioStart(16000, 2, 1), AudioStop()]
    answers = ask(port, *audio("samples/four-one-five.wav"), *nothing, *audio())
    assert [Transcript.from_event(answer).text for answer in answers] == ["", "", COMMAND]


def test_a_sentence_that_lacks_a_wildcards_words_is_not_given(tmp_path):
    wildcard = "lists: {length: {wildcard: true}}"
    grammar = tmp_path / "wild.yaml"
    grammar.write_text(SENTENCES.replace("{1..60:minutes} minutes", "{length}") + wildcard)
    recognizer = Recognizer.load(grammar=grammar, lists={"name": ["timer"]})
    samples, rate = soundfile.read(ROOT / "data/voice/timer.wav")
    assert recognizer.decode(samples, rate).text == "COMPUTER SET A TIMER FOR"
    assert Service(recognizer).transcribe(samples, rate) == ""


def test_wake_words(port):
    [answer] = ask(port, Detect(), *audio())
    found = Detection.from_event(answer)
    assert answer.type == "detection" and found.name == "computer"
    assert found.timestamp in [chunk.timestamp for chunk in audio()[1:-1]]
    answers = ask(port, Detect(["smart mirror"]), *audio(), Transcribe(), *audio())
    assert [answer.type for answer in answers] == ["not-detected", "transcript"]


def test_clients_at_once_keep_their_own_answers(port):
    async def all_of_them():
        names = ["voice/timer.wav", "samples/seven.wav"] * 4
        return await asyncio.gather(*(converse(port, audio(name)) for name in names))

    assert [answer.data["text"] for [answer] in asyncio.run(all_of_them())] == [COMMAND, ""] * 4


def line(kind, **fields):
    return json.dumps({"type": kind, **fields}).encode() + b"\n"


def chunk(rate=16000, width=2, channels=1):
    return line("audio-chunk", data={"rate": rate, "width": width, "channels": channels})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"hello\n{", "line of JSON"),
        (b"hello\n", "line of JSON"),
        (b"[1]\n", "line of JSON"),
        (b"{}\n", "line of JSON"),
        (b"[" * 50_000 + b"\n", "line of JSON"),
        (b"x" * 66_000, "line of JSON"),
        (line("ping", data=[1]), "line of JSON"),
        (line("ping", payload_length="many"), "line of JSON"),
        (line("audio-chunk", payload_length=10**12), "at most 2,097,152 bytes"),
        (line("ping", data_length=10**12), "at most 2,097,152 bytes"),
        (line("audio-chunk"), "whole numbers"),
        (chunk(width=9), "width of 1 to 4"),
        (chunk(channels=0), "256 channels"),
        (chunk(rate=0), "sample rate"),
        (chunk(rate=4000), "too low"),
        (chunk() + chunk(rate=8000), "changes midway"),
        (line("detect", data={"names": ["jarvis"]}), "smart mirror"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_faulty_client_is_told_why_and_dropped(port, data, message):
    with connect(port) as connection:
        connection.sendall(data)
        answer = next_event(connection)
    assert answer.type == "error" and message in answer.data["text"]


def test_endless_audio_is_cut_off(port):
    with connect(port) as connection:
        form = {"rate": 16000, "width": 2, "channels": 1}
        connection.sendall(
            61 * (line("audio-chunk", data=form, payload_length=32000) + bytes(32000))
        )
        assert "at most 60 s" in next_event(connection).data["text"]


def test_clients_that_stall_or_vanish_harm_no_other(port):
    half = line("audio-chunk", payload_length=1000) + bytes(10)
    with connect(port) as stalled, connect(port) as gone:
        stalled.sendall(half)
        gone.sendall(line("describe") + half)
        gone.close()
        assert ask(port, *audio())[0].data["text"] == COMMAND


def test_the_limits_on_connections_and_on_waiting():
    with serving(MOST_CONNECTIONS=1, IDLE_SECONDS=2) as (_, port):
        with connect(port) as first, connect(port) as second:
            assert "1 connections" in next_event(second).data["text"]
            assert "within 2 s" in next_event(first).data["text"]
            assert first.recv(1) == b""
        assert "--wake" in ask(port, Detect())[0].data["text"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_it_cleanly(number):
    with serving() as (process, port), connect(port) as client:
        client.sendall(chunk() + line("ping"))
        assert next_event(client).type == "pong"
        process.send_signal(number)
        assert (process.wait(60), process.stderr.read(), client.recv(1)) == (0, "", b"")


def test_a_faulty_or_busy_address(cli, port):
    assert "looks like tcp://" in cli("serve --uri 127.0.0.1", status=1).stderr
    assert "cannot listen" in cli(f"serve --uri tcp://127.0.0.1:{port}", status=1).stderr
