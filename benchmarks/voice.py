"""Listening all day: what spotting costs, and a server under load on loopback."""

import asyncio
import os
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from asr import Recognizer
from asr.corpus import read_corpus
from asr.errors import AsrError
from benchmarks.bench import ASR, Bench, Row, figure, out_of
from recipes.english_results.sounds import RATE, corpus, sounds_of

PHRASES = ("alexa", "computer", "smart mirror")
CLIENTS, ORDERS_EACH, CORES = 16, 4, 2
CHUNK = 512  # samples that a client sends at a time
DEADLINE_SECONDS = 180


def spot_stream(bench: Bench) -> Iterator[Row]:
    sentences = sounds_of(bench.part(read_corpus(corpus("librispeech-sample"))))
    samples = np.concatenate([sentence.samples for sentence in sentences])
    stream = Recognizer.load(bench.model("built-in")).spotter(PHRASES).stream(RATE)
    for size in (RATE // 10, RATE // 50):
        shares = []
        for _ in range(bench.repeats):
            began = time.process_time()
            for at in range(0, len(samples), size):
                stream.feed(samples[at : at + size])
            stream.finish()
            shares.append((time.process_time() - began) * RATE / len(samples))
        job = f"Three phrases in read speech, in chunks of {1000 * size // RATE} ms"
        yield figure(job, "share of a core", f"{min(shares):.2%}")


def serve_streams(bench: Bench) -> Iterator[Row]:
    """The clients send coffee orders in real time, one after another."""
    coffee, each = corpus("coffee"), max(round(ORDERS_EACH * bench.share), 1)
    orders = sounds_of(read_corpus(coffee / "slots.tsv")[: CLIENTS * each])
    audio = [(order.samples * 32767).astype("<i2").tobytes() for order in orders]
    options = ["-m", bench.model("built-in"), "-g", coffee / "coffee.jsgf", "--wake", PHRASES[1]]
    command = [*ASR, "serve", "--uri", "tcp://127.0.0.1:0", *map(str, options)]
    cores = sorted(os.sched_getaffinity(0))[:CORES]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    ) as server:
        try:
            assert server.stderr
            if not (ready := next((x for x in server.stderr if x.startswith("Serving")), "")):
                raise AsrError("the server did not start")
            port, turns = int(ready.rpartition(":")[2]), [audio[n::CLIENTS] for n in range(CLIENTS)]
            for job, own, wakes in (
                (f"{CLIENTS} streams", turns, False),
                (f"{CLIENTS} streams that end at the same moment", _equally_long(turns), False),
                (f"{CLIENTS} streams, and {CLIENTS} more for a wake word", turns, True),
            ):
                delays, texts = zip(*asyncio.run(_load(port, own, wakes)), strict=True)
                waits = f"{np.median(delays):.2f}, {max(delays):.2f}"
                yield figure(job, "seconds to a transcript: median, longest", waits)
                yield figure(job, "accepted", out_of(sum(map(bool, texts)), len(texts)))
            peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            yield figure("The server", "peak MB", f"{int(peak[0]) / 1024:.0f}")
        finally:
            server.terminate()


def _equally_long(turns: Sequence[Sequence[bytes]]) -> list[list[bytes]]:
    longest = max(len(own[0]) for own in turns)
    return [[own[0].rjust(longest, b"\0")] for own in turns]


async def _load(
    port: int, turns: Sequence[Sequence[bytes]], wakes: bool
) -> list[tuple[float, str]]:
    kinds = ["transcribe", "detect"][: 1 + wakes]
    async with asyncio.timeout(DEADLINE_SECONDS):
        answers = await asyncio.gather(*(_client(port, k, own) for k in kinds for own in turns))
    return [answer for own in answers[: len(turns)] for answer in own]


async def _client(port: int, kind: str, orders: Sequence[bytes]) -> list[tuple[float, str]]:
    """For each order, the seconds from its end to the answer, and the text."""
    from wyoming.audio import AudioChunk, AudioStart, AudioStop
    from wyoming.client import AsyncTcpClient
    from wyoming.event import Event

    answers = []
    async with AsyncTcpClient("127.0.0.1", port) as client:
        for data in orders:
            await client.write_event(Event(kind))
            await client.write_event(AudioStart(RATE, 2, 1).event())
            due = time.monotonic()
            for part in (data[at : at + 2 * CHUNK] for at in range(0, len(data), 2 * CHUNK)):
                await asyncio.sleep((due := due + len(part) / 2 / RATE) - time.monotonic())
                await client.write_event(AudioChunk(RATE, 2, 1, part).event())
            await client.write_event(AudioStop().event())
            if (answer := await client.read_event()) is None or answer.type == "error":
                raise AsrError(f"the server answered {answer}")
            answers.append((time.monotonic() - due, answer.data.get("text", "")))
    return answers
