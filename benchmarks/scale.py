"""More cores, more data and more words."""

import random
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from asr.corpus import Utterance
from asr.formats.arpa import format_arpa
from asr.formats.lexicon import Pronunciation
from asr.frontend.audio import audio_info
from asr.graph.ngram import estimate_bigram
from asr.models.file import load_model, save_model
from asr.models.model import Model
from asr.pipeline.scoring import read_input, score
from asr.report.error_table import timed
from asr.search.beam import BeamSearch
from asr.search.engine import relative
from asr.search.paths import Paths
from asr.search.viterbi import Viterbi
from benchmarks.bench import (
    ASR,
    Absent,
    Bench,
    Row,
    errors,
    errors_on,
    figure,
    heard_in,
    out_of,
    repeated,
)

WORDS, SENTENCES = 5_000, 20_000
VOCABULARIES, VOICES = (100, 400), ("m1", "m2", "m3", "f1", "f2", "f3")


def train_an4(bench: Bench, copies: int = 1) -> Iterator[Row]:
    path, test = bench.work / f"an4-{copies}.model", bench.an4[1]
    job = f"Train {bench.backend} on {copies * len(bench.an4[0]):,} AN4 files, two cores"
    run = bench.run(bench.training("an4", path, copies), cores=2)
    if copies == 1:
        bench.ready.setdefault("an4", path)
    decoded = bench.run([*ASR, "decode", "-m", path, "--no-reject", bench.manifest("test", test)])
    yield figure(job, "seconds, and CPU seconds", f"{run.seconds:.1f}, {run.cpu_seconds:.1f}")
    yield figure(job, "peak MB", f"{run.megabytes:.0f}")
    yield figure(job, "test errors, bigram", errors(errors_on(test, heard_in(decoded.output))))


def train_an4_ten_times(bench: Bench) -> Iterator[Row]:
    return train_an4(bench, copies=10)


def train_many_words(bench: Bench) -> Iterator[Row]:
    """Without a lexicon, so that every word brings labels of its own."""
    sizes = [max(2, round(bench.share * size)) for size in VOCABULARIES]
    spoken = synthetic_words(bench.work / "words", sizes[-1])
    train = [*ASR, "train", "--backend", "gaussian", "-o", bench.work / "words.model"]
    few, many = bench.in_turn(
        *([*train, bench.manifest(f"{n}-words", spoken[: n * len(VOICES)])] for n in sizes)
    )
    job = f"Train gaussian on {sizes[0]} and {sizes[1]} words"
    yield figure(job, "CPU seconds", f"{few.cpu_seconds:.1f}, {many.cpu_seconds:.1f}")
    yield figure(job, "times as long", f"{many.cpu_seconds / few.cpu_seconds:.1f}")
    yield figure(job, "peak MB", f"{few.megabytes:.0f}, {many.megabytes:.0f}")


def made_up_words(count: int) -> list[str]:
    """Of three syllables."""
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = ["".join(parts) for parts in product(syllables, repeat=3)]
    return random.Random(0).sample(words, count)


def synthetic_words(folder: Path, count: int) -> list[Utterance]:
    """Made-up words, each said by every one of the VOICES in turn."""
    if not shutil.which("espeak-ng"):
        raise Absent("espeak-ng is not installed")
    folder.mkdir(exist_ok=True)
    spoken = []
    for word, voice in product(made_up_words(count), VOICES):
        path = folder / f"{word}-{voice}.wav"
        subprocess.run(["espeak-ng", "-v", f"en-us+{voice}", "-w", path, word], check=True)
        spoken.append(Utterance(path.stem, str(path), (word.upper(),), voice))
    return spoken


def two_jobs(bench: Bench) -> Iterator[Row]:
    files = [*bench.an4[0], *bench.an4[1]]
    decode = [*ASR, "decode", "-m", bench.model("an4"), "-g", "word-loop"]
    decode.append(bench.manifest("all", files))
    one, two = bench.in_turn([*decode, "--jobs", 1], [*decode, "--jobs", 2], cores=2)
    job = f"Decode {len(files):,} AN4 files"
    yield figure(job, "seconds with --jobs 1, and 2", f"{one.seconds:.2f}, {two.seconds:.2f}")
    yield figure(job, "times as fast", f"{one.seconds / two.seconds:.2f}")
    yield figure(job, "the same words", "yes" if one.output == two.output else "NO")


def many_files(bench: Bench) -> Iterator[Row]:
    for copies in (1, 10):
        files = repeated([*bench.fsdd[0], *bench.fsdd[1]], copies)
        run = bench.run(
            [*ASR, "decode", "-m", bench.model("built-in"), bench.manifest("all", files)]
        )
        job = f"Decode {len(files):,} FSDD files, built-in model"
        yield figure(job, "seconds, and peak MB", f"{run.seconds:.2f}, {run.megabytes:.0f}")


def large_graph(bench: Bench) -> Iterator[Row]:
    """AN4's test set, with its own words hidden among made-up ones."""
    model, test = with_more_words(load_model(bench.model("an4")), bench.an4[0]), bench.an4[1]
    graph, seconds = timed(lambda: model.graph)
    save_model(model, path := bench.work / "large.model")
    job = f"A bigram of {len(model.words):,} words"
    yield figure(job, "states, and arcs", f"{len(graph.finals):,}, {len(graph.sources):,}")
    yield figure(job, "seconds to build the graph", f"{seconds:.1f}")
    [run] = bench.in_turn([*ASR, "decode", "-m", path, "--no-reject", bench.manifest("test", test)])
    audio = sum(audio_info(utterance.path).seconds for utterance in test)
    speeds = f"{audio / run.seconds:.0f}, {audio / run.cpu_seconds:.0f}"
    yield figure(job, "times as fast as real time, and by CPU time", speeds)
    yield figure(job, "peak MB", f"{run.megabytes:.0f}")
    yield figure(job, "test errors", errors(errors_on(test, heard_in(run.output))))


def beam_errors(bench: Bench) -> Iterator[Row]:
    """The default beam against exact search."""
    model, (training, test) = load_model(bench.model("an4")), bench.an4
    yield from _beam_against_exact("AN4's bigram", model, test)
    large = with_more_words(model, training)
    yield from _beam_against_exact(f"A bigram of {len(large.words):,} words", large, test)


def with_more_words(model: Model, training: Sequence[Utterance]) -> Model:
    """New words are random strings of the model's units, used as Zipf's law has it."""
    rng, units = np.random.default_rng(0), model.topology.speech_units
    new = {
        f"W{number}": (Pronunciation(tuple(rng.choice(units, rng.integers(3, 9)).tolist())),)
        for number in range(WORDS - len(model.words))
    }
    shares = 1 / np.arange(1, len(new) + 1)
    sentences = rng.choice(list(new), (SENTENCES, 8), p=shares / shares.sum()).tolist()
    sentences += [utterance.words for utterance in training]
    lexicon = model.lexicon | new
    bigram = format_arpa(estimate_bigram(sentences, lexicon))
    return replace(model, lexicon=lexicon, bigram=bigram, grammar="bigram", compiled=None)


def _beam_against_exact(job: str, model: Model, test: Sequence[Utterance]) -> Iterator[Row]:
    scored = score(model, [read_input(model, utterance) for utterance in test])
    costs, lengths = relative(scored.costs)[0], scored.lengths
    viterbi = Viterbi.prepare(model.graph, most_arcs=len(model.graph.sources))
    assert viterbi
    batch = costs, np.cumsum(lengths) - lengths, lengths
    found = BeamSearch(model.graph).search(*batch), viterbi.search(*batch)
    pruned, exact = (Paths.of(steps, totals, lengths) for totals, steps in found)

    def wrong(paths: Paths) -> str:
        own = paths.sentences
        heard = {u.id: [model.words[w] for w in words] for u, words in zip(test, own, strict=True)}
        return errors(errors_on(test, heard))

    missed = int((pruned.costs > exact.costs + 0.05).sum())
    yield figure(job, "errors with the beam; without", f"{wrong(pruned)}; {wrong(exact)}")
    yield figure(job, "best paths that the beam lost", out_of(missed, len(test)))
