"""What an application meets: other words, live audio and long recordings."""

import json
import time
from bisect import bisect
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from asr import Recognizer
from asr.corpus import Utterance, read_corpus
from asr.corpus.download import fetch
from asr.frontend.audio import read_audio
from asr.report.error_table import timed
from benchmarks.bench import ASR, Bench, Row, errors, errors_on, figure, out_of
from recipes.english_results.coffee import read_orders
from recipes.english_results.sounds import corpus, in_noise, kitchen, sounds_of

RATE, CHUNK_SECONDS = 16_000, 0.05
HISS = 3e-4  # between the clips of a long recording


class Event(NamedTuple):
    start: float
    end: float
    words: tuple[str, ...]


def rejection_fsdd(bench: Bench) -> Iterator[Row]:
    own, test = Recognizer.load(bench.model("fsdd-0-7")), bench.fsdd[1]
    others = [u for u in [*bench.fsdd[0], *test] if u.words in (("EIGHT",), ("NINE",))]
    yield _accepted(own, "Trained on FSDD's 0 to 7, its 8 and 9", others)
    yield _accepted(
        own, "Trained on FSDD's 0 to 7, their test", [u for u in test if u not in others]
    )


def long_decoding(bench: Bench) -> Iterator[Row]:
    """Digits among other words and noise, none of which the built-in model was trained on."""
    parts, path = ("digits", "test", "other-words"), bench.work / "hour.wav"
    clips = [clip for part in parts for clip in read_corpus(fetch("speech-commands") / part)]
    clips += read_corpus(fetch("speech-commands") / "noise")[1::2]
    events = long_recording(path, clips, 3600 * bench.share, (1.0, 4.0))
    model, hours = bench.model("built-in"), soundfile.info(path).duration / 3600
    run = bench.run([*ASR, "decode", "-m", model, "--format", "json", path])
    vocabulary, starts = {*Recognizer.load(model).model.words}, [event.start for event in events]
    digits = {event for event in events if event.words and {*event.words} <= vocabulary}
    found, hits = json.loads(run.output)["words"], set()
    for word in found:
        event = events[max(bisect(starts, middle := (word["start"] + word["end"]) / 2) - 1, 0)]
        if event.start <= middle <= event.end and event.words == (word["word"],):
            hits.add(event)
    job = f"Decode {60 * hours:.0f} minutes: digits among {len(events) - len(digits)} other sounds"
    yield figure(job, "seconds, and peak MB", f"{run.seconds:.1f}, {run.megabytes:.0f}")
    yield figure(job, "hits", out_of(len(hits), len(digits)))
    yield figure(job, "false alarms an hour", f"{(len(found) - len(hits)) / hours:.0f}")


def streaming(bench: Bench) -> Iterator[Row]:
    """Without rejection, a click that the stream cuts out by itself has to become a word."""
    digits = bench.corpus("speech-commands", "digits")
    for name, model, test in (("AN4", "an4", bench.an4[1]), ("Digits", "built-in", digits)):
        for reject in (True, False):
            job = f"{name} as a stream, rejection {'on' if reject else 'off'}"
            yield from _live(job, Recognizer.load(bench.model(model)), test, reject)


def coffee_streams(bench: Bench) -> Iterator[Row]:
    """A delay runs from the recognized end of the last word, on the clock of the audio."""
    recognizer = Recognizer.load(bench.model("built-in"), corpus("coffee") / "coffee.jsgf")
    orders = [utterance for utterance, _ in read_orders()]
    clean, size = sounds_of(orders[: max(round(bench.share * len(orders)), 1)]), RATE // 50
    for name, decibels in ("clean", None), ("in a kitchen at 15 dB", 15):
        sounds = in_noise(clean, kitchen(), decibels, np.random.default_rng(0))
        files, same, delays = recognizer.decode_all(sounds), 0, list[float]()
        began = time.process_time()
        for sound, whole in zip(sounds, files, strict=True):
            stream, results = recognizer.stream(RATE), []
            for end in range(size, len(sound.samples) + size, size):
                results += (ended := stream.feed(sound.samples[end - size : end]))
                delays += [end / RATE - result.words[-1].end for result in ended if result.words]
            texts = [result.text for result in results + stream.finish() if result.words]
            same += texts == [whole.text] * bool(whole.words)
        share = (time.process_time() - began) * RATE / sum(len(s.samples) for s in sounds)
        job = f"Coffee orders as streams, {name}"
        seconds = ", ".join(f"{delay:.2f}" for delay in np.quantile(delays, [0.5, 0.95, 1]))
        yield figure(job, "share of a core", f"{share:.1%}")
        yield figure(job, "seconds to a final result: median, 95th centile, longest", seconds)
        yield figure(job, "with the words of the file", out_of(same, len(sounds)))


def one_clip(bench: Bench) -> Iterator[Row]:
    recognizer = Recognizer.load(bench.model("built-in"))
    sounds = [read_audio(u.path, RATE)[0] for u in bench.corpus("speech-commands", "digits")]
    median = np.median([timed(recognizer.decode, sound, RATE)[1] for sound in 3 * sounds])
    yield figure("A loaded Recognizer, a one-second clip", "median ms", f"{1000 * median:.1f}")


def long_recording(
    path: Path, clips: Sequence[Utterance], seconds: float, pauses: tuple[float, float]
) -> list[Event]:
    """Shuffled clips with pauses between them. None returns until all have been used."""
    rng, events = np.random.default_rng(0), list[Event]()
    order = rng.permutation(len(clips))
    with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16") as file:
        while file.frames < seconds * RATE:
            clip, start = clips[order[len(events) % len(clips)]], file.frames / RATE
            file.write(read_audio(clip.path, RATE)[0])
            events.append(Event(start, file.frames / RATE, clip.words or ()))
            file.write(rng.normal(0, HISS, round(RATE * rng.uniform(*pauses))))
    return events


def _accepted(recognizer: Recognizer, job: str, utterances: Sequence[Utterance]) -> Row:
    statuses = [result.status for result in recognizer.decode_all(utterances)]
    return figure(job, "accepted", out_of(statuses.count("ok"), len(statuses)))


def _live(
    job: str, recognizer: Recognizer, test: Sequence[Utterance], reject: bool
) -> Iterator[Row]:
    """A delay runs from the recognized end of the last word, and includes the computing."""
    size, heard, whole, delays = round(CHUNK_SECONDS * RATE), {}, {}, []
    for utterance in test:
        sound, stream = _with_pause(utterance), recognizer.stream(RATE, reject=reject)
        results = []
        for end in range(size, len(sound) + size, size):
            start = time.perf_counter()
            ended = stream.feed(sound[end - size : end])
            now = end / RATE + time.perf_counter() - start
            delays += [now - result.words[-1].end for result in ended if result.words]
            results += ended
        heard[utterance.id] = [w.word for result in results + stream.finish() for w in result.words]
        whole[utterance.id] = recognizer.decode(sound, RATE, reject=reject).text.split()
    median, late = np.quantile(delays, [0.5, 0.95])
    both = "; ".join(errors(errors_on(test, words)) for words in (heard, whole))
    yield figure(job, "errors; those on the same sound as files", both)
    yield figure(
        job, "seconds to a final result: median, 95th centile", f"{median:.2f}, {late:.2f}"
    )


def _with_pause(utterance: Utterance) -> np.ndarray:
    """The recording, then two seconds of its own quietest tenth of a second."""
    sound, size = read_audio(utterance.path, RATE)[0], RATE // 10
    stretches = sound[: len(sound) // size * size].reshape(-1, size)
    return np.concatenate([sound, np.tile(stretches[stretches.var(axis=1).argmin()], 20)])
