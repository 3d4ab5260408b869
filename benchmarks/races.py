"""Ours against a peer: the same files, one core each, in turn."""

import sys
import time
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import soundfile

from asr import Recognizer
from asr.acoustic import scorer_name
from asr.batches import split
from asr.corpus import Utterance, read_corpus
from asr.corpus.download import fetch
from asr.frontend.audio import read_audio
from asr.models.file import load_model
from asr.pipeline.scoring import read_input, score
from asr.report.error_table import timed
from asr.search.engine import Engine, relative
from benchmarks.bench import (
    ASR,
    Absent,
    Bench,
    Row,
    Run,
    errors,
    errors_on,
    heard_in,
    out_of,
    repeated,
)
from benchmarks.kaldi import Kaldi
from recipes.english_results.coffee import has_slots, read_orders
from recipes.english_results.sounds import corpus

HERE = Path(__file__).parent


def decode_coffee(bench: Bench) -> Iterator[Row]:
    yield _coffee(bench, slice(None, None, round(1 / bench.share)))


def decode_one_order(bench: Bench) -> Iterator[Row]:
    yield _coffee(bench, slice(1))


def decode_fsdd(bench: Bench) -> Iterator[Row]:
    yield _against_kaldi(bench, "fsdd-small", "fsdd-mono", "one-word", *bench.fsdd)


def decode_fsdd_ten_times(bench: Bench) -> Iterator[Row]:
    yield _against_kaldi(bench, "fsdd-small", "fsdd-mono", "one-word", *bench.fsdd, copies=10)


def decode_an4(bench: Bench) -> Iterator[Row]:
    yield _against_kaldi(bench, "an4", "an4-tri", "word-loop", *bench.an4)


def decode_an4_small(bench: Bench) -> Iterator[Row]:
    yield _against_kaldi(bench, "an4-small", "an4-tri", "word-loop", *bench.an4)


def decode_one_file(bench: Bench) -> Iterator[Row]:
    """Four digits from Speech Commands, one after the other."""
    clips, path = read_corpus(fetch("speech-commands") / "digits")[::13][:4], bench.work / "4s.wav"
    sound = np.concatenate([read_audio(clip.path, 16_000)[0] for clip in clips])
    soundfile.write(path, sound, 16_000, "PCM_16")
    runs, texts = _against_pocketsphinx(bench, HERE.parent / "lexicon/digits.jsgf", [path], False)
    test = [Utterance("clip", "", tuple(word for clip in clips for word in clip.words or ()))]
    wrong = [errors(errors_on(test, {"clip": text.split()})) for [text] in texts]
    yield _race("Decode one 4 s file, built-in model", "PocketSphinx", runs, wrong)


def train_fsdd(bench: Bench) -> Iterator[Row]:
    _need("librosa")
    ours, theirs = bench.work / "timed.model", bench.work / "hmmlearn.pickle"
    training, test = (bench.manifest(*p) for p in zip(("seen", "test"), bench.fsdd, strict=True))
    peer = [sys.executable, HERE / "peers/hmmlearn_words.py"]
    runs = bench.in_turn(bench.training("fsdd-mog", ours), [*peer, "train", training, theirs])
    checks = [*ASR, "decode", "-m", ours, "--no-reject", test], [*peer, "decode", test, theirs]
    wrong = [errors(errors_on(bench.fsdd[1], heard_in(bench.run(c).output))) for c in checks]
    yield _race(f"Train mog on {len(bench.fsdd[0]):,} FSDD files", "hmmlearn", runs, wrong)


def search_alone(bench: Bench) -> Iterator[Row]:
    """The same graph and costs. Building pynini's input is not counted; preparing ours is."""
    _need("pynini")
    import pynini

    from asr.search.openfst import OpenFstSearch, frame_acceptor

    model, utterances = load_model(bench.model("fsdd-mog")), [*bench.fsdd[1], *bench.fsdd[0]]
    scored = score(model, [read_input(model, utterance) for utterance in utterances])
    costs, lengths = relative(scored.costs)[0], scored.lengths
    paths, ours = min(
        (timed(Engine(model.graph).search, costs, lengths) for _ in range(bench.repeats)),
        key=lambda pair: pair[1],
    )
    recognizer, theirs, their_words = OpenFstSearch(model.graph).recognizer, 0.0, []
    for own in split(costs, lengths):
        acceptor, start = frame_acceptor(own), time.perf_counter()
        best = pynini.shortestpath(pynini.compose(acceptor, recognizer, connect=False))
        theirs += time.perf_counter() - start
        their_words.append([model.words[word - 1] for word in best.paths().olabels() if word])
    our_words = [[model.words[word] for word in own] for own in paths.sentences]
    wrong = [
        errors(errors_on(bench.fsdd[1], {u.id: w for u, w in zip(utterances, words, strict=True)}))
        for words in (our_words, their_words)
    ]
    runs = [Run(seconds, seconds, 0, "") for seconds in (ours, theirs)]
    yield _race(f"Search alone, {len(lengths):,} FSDD files", "pynini", runs, wrong)


def _coffee(bench: Bench, part: slice) -> Row:
    """As WAV files, which PocketSphinx reads without the time to import a library."""
    grammar, orders = corpus("coffee") / "coffee.jsgf", read_orders()[part]
    paths = [bench.work / f"order-{number}.wav" for number in range(len(orders))]
    for path, (order, _) in zip(paths, orders, strict=True):
        soundfile.write(path, read_audio(order.path, 16_000)[0], 16_000, "PCM_16")
    runs, texts = _against_pocketsphinx(bench, grammar, paths)
    reader, wrong = Recognizer.load().with_grammar(grammar), []
    for own in texts:
        right = sum(has_slots(reader, t, s) for t, (_, s) in zip(own, orders, strict=True))
        wrong.append(out_of(len(orders) - right, len(orders)))
    seconds = sum(soundfile.info(path).duration for path in paths)
    job = f"Decode {len(orders)} coffee order{'s' * (len(orders) > 1)}, {seconds:,.0f} s"
    return _race(f"{job}, graph included", "PocketSphinx", runs, wrong)


def _against_pocketsphinx(
    bench: Bench, grammar: Path, paths: Sequence[Path], give_ours: bool = True
) -> tuple[list[Run], list[list[str]]]:
    """Each side's run, and its text for each file. Ours needs no grammar for digits."""
    _need("pocketsphinx")
    options = ["-m", bench.model("built-in"), *(["-g", grammar] if give_ours else [])]
    runs = bench.in_turn(
        [*ASR, "decode", *options, "--no-reject", *paths],
        [sys.executable, HERE / "peers/pocketsphinx_grammar.py", grammar, *paths],
    )
    heard = [dict(line.partition("\t")[::2] for line in run.output.splitlines()) for run in runs]
    return runs, [[own[str(path)] for path in paths] for own in heard]


def _against_kaldi(
    bench: Bench,
    name: str,
    their_model: str,
    grammar: str,
    training: Sequence[Utterance],
    test: Sequence[Utterance],
    copies: int = 1,
) -> Row:
    kaldi, files = Kaldi(bench, their_model), repeated([*training, *test], copies)
    model, data = bench.model(name), bench.manifest("race", files)
    ours, theirs = bench.in_turn(
        [*ASR, "decode", "-m", model, "-g", grammar, "--no-reject", data], kaldi.decoding(files)
    )
    heard = heard_in(ours.output), kaldi.heard(theirs.output)
    data_set, _, size = name.partition("-")
    job = f"Decode {len(files):,} {data_set.upper()} files, {scorer_name(load_model(model).scorer)}"
    job += f", --{size}" if size else ""
    wrong = [errors(errors_on(test, words)) for words in heard]
    return _race(job, f"Kaldi {their_model}", [ours, theirs], wrong)


def _race(job: str, peer: str, runs: Sequence[Run], wrong: Sequence[str]) -> Row:
    ours, theirs = runs
    return {
        "job": job,
        "peer": peer,
        "seconds, ours / peer": f"{ours.seconds:.3f} / {theirs.seconds:.3f}",
        "times as fast": f"{theirs.seconds / ours.seconds:.2f}",
        "by CPU time": f"{theirs.cpu_seconds / ours.cpu_seconds:.2f}",
        "peak MB": f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}" if ours.megabytes else "",
        "our test errors": wrong[0],
        "peer's": wrong[1],
    }


def _need(package: str) -> None:
    if not find_spec(package):
        raise Absent(f"{package} is not installed")
