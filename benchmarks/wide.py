"""Every command and its Python call, on every backend and engine, at three sizes."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

import asr
from asr.acoustic import BACKENDS
from asr.corpus import Utterance, read_corpus
from asr.corpus.check import check_corpus
from asr.evaluation import evaluate
from asr.formats.arcs import read_arcs, write_arcs
from asr.formats.frame_table import Sentence, write_table
from asr.formats.output import make_folder
from asr.formats.transcripts import read_transcripts
from asr.frontend.audio import read_audio
from asr.models.vocabulary import Vocabulary
from asr.parallel import Workers
from asr.pipeline.alignment import align_inputs
from asr.pipeline.export import table_sentences, write_arc_files
from asr.report.accuracy import score
from asr.report.error_table import timed
from asr.report.text import format_report
from asr.search.engine import ENGINES
from benchmarks.bench import ASR, Bench, Command, Row, figure, repeated

PATIENCE = 1.0  # after a call of more seconds than this, ten times as much is not tried
SENTENCES = (1, 10_000, 100_000)
RATE = 8_000


class Job(NamedTuple):
    """Each function takes the input of one size."""

    command: Callable[[Path], Command]
    call: Callable[[Path], object]
    inputs: Callable[[int], Path]
    sizes: int = 3
    piped: bool = False


class Inputs:
    """FSDD's first test file, its test set, and that ten times over, in each form."""

    def __init__(self, bench: Bench) -> None:
        self.bench, test = bench, bench.fsdd[1]
        self.sets = [test[:1], test, repeated(test, 10)]
        self.out = bench.work / "wide"

    def audio(self, size: int) -> Path:
        return self.bench.manifest(f"size-{size}", self.sets[size])

    def pcm(self, size: int) -> Path:
        pause, path = np.zeros(RATE * 6 // 10), self.bench.work / "stream.raw"
        parts = [part for u in self.sets[size] for part in (read_audio(u.path, RATE)[0], pause)]
        (np.concatenate(parts) * 32767).astype("<i2").tofile(path)
        return path

    def table(self, size: int) -> Path:
        """Labelled by the aligner."""
        path, copies = self.bench.work / "table.txt", (1, 1, 10)[size]
        chosen = self._sentences[: len(self.sets[size])] * copies
        write_table(path, (Sentence(str(n), s.features, s.labels) for n, s in enumerate(chosen)))
        return path

    def arcs(self, model: Path, size: int) -> Path:
        shutil.rmtree(folder := self.bench.work / "arcs", ignore_errors=True)
        write_arc_files(asr.Recognizer.load(model).model, make_folder(folder), self.sets[size])
        return folder

    def transcripts(self, size: int) -> Path:
        """References, with hypotheses in a `.hyp` file beside them."""
        rng, path = np.random.default_rng(0), self.bench.work / "words.ref"
        said = rng.integers(100, size=(max(round(SENTENCES[size] * self.bench.share), 1), 8))
        heard = np.where(rng.random(said.shape) < 0.05, 0, said)
        for suffix, words in ((".ref", said), (".hyp", heard)):
            lines = (f"s{n} W{' W'.join(map(str, own))}\n" for n, own in enumerate(words.tolist()))
            path.with_suffix(suffix).write_text("".join(lines))
        return path

    @cached_property
    def _sentences(self) -> list[Sentence]:
        aligner = asr.Recognizer.load(self.bench.model("fsdd-mog")).model
        found = table_sentences(Vocabulary(aligner), RATE, list(enumerate(self.sets[1])))
        return [sentence for sentence in found if isinstance(sentence, Sentence)]


def wide(bench: Bench) -> Iterator[Row]:
    inputs, trained = Inputs(bench), set()
    headings = [f"{len(files):,} file{'s' * (len(files) > 1)}" for files in inputs.sets]
    for backend in ("", *BACKENDS):
        model = bench.work / f"wide-{backend}.model"
        jobs = _backend_jobs(inputs, backend, model) if backend else _other_jobs(inputs)
        for name, job in jobs.items():
            if {*bench.only} <= {*name.split(), backend}:
                if backend and backend not in trained:
                    asr.train(bench.fsdd[0][::20], backend, output=model)
                    trained.add(backend)
                cells = dict(zip(headings, _times(bench, job, inputs.out), strict=True))
                yield {"command / Python call, seconds": name, "backend": backend, **cells}


def arc_files(bench: Bench) -> Iterator[Row]:
    costs = np.random.default_rng(0).uniform(40, 120, (round(10_000 * bench.share), 100))
    labels, path = [f"P{number}" for number in range(100)], bench.work / "one.arcs"
    writing = min(timed(write_arcs, path, labels, costs)[1] for _ in range(bench.repeats))
    reading = min(timed(read_arcs, path)[1] for _ in range(bench.repeats))
    rates = ", ".join(f"{costs.size / seconds / 1e6:.1f}" for seconds in (writing, reading))
    yield figure(f"A file of {costs.size:,} arcs", "millions a second: written, read", rates)


def _times(bench: Bench, job: Job, out: Path) -> list[str]:
    cells = ["", "", ""]
    first = 1 if job.command(out)[0] == "train" else 0  # one file is too little to train on
    for size in range(first, job.sizes):
        data = job.inputs(size)
        shutil.rmtree(out, ignore_errors=True)
        make_folder(out)
        run = bench.run([*ASR, *job.command(data)], stdin=data if job.piped else None, check=False)
        if size == 0:
            job.call(data)  # so that imports are not counted
        seconds = timed(job.call, data)[1]
        cells[size] = f"{run.seconds:.2f} / {seconds:.3f}"
        if size and seconds > PATIENCE:
            break
    return cells


def _other_jobs(inputs: Inputs) -> dict[str, Job]:
    out, audio = inputs.out, inputs.audio

    def features(data: Path) -> None:
        found = table_sentences(None, RATE, list(enumerate(read_corpus(data))))
        write_table(out / "table", (each for each in found if isinstance(each, Sentence)))

    def report(ref: Path) -> str:
        found = score(read_transcripts(ref), read_transcripts(ref.with_suffix(".hyp")))
        return format_report({"hypotheses": found})

    def graph(_: Path) -> object:
        model = asr.Recognizer.load().model
        return Vocabulary(model).graph(Vocabulary(model).grammar("word-loop"))

    def draw(data: Path) -> None:
        from asr.cli.draw import draw

        draw.main([str(data), "-o", str(out / "costs.png")], standalone_mode=False)

    return {
        "info": Job(lambda _: ["info"], lambda _: asr.Recognizer.load(), audio, 1),
        "graph": Job(lambda _: ["graph", "-g", "word-loop", "-o", out], graph, audio, 1),
        "draw": Job(lambda data: ["draw", data, "-o", out / "costs.png"], draw, audio, 1),
        "corpus check": Job(lambda data: ["corpus", "check", data], check_corpus, audio),
        "features": Job(lambda data: ["features", data, "-o", out / "table"], features, audio),
        f"score (up to {round(SENTENCES[-1] * inputs.bench.share):,} sentences)": Job(
            lambda ref: ["score", ref, ref.with_suffix(".hyp")], report, inputs.transcripts
        ),
    }


def _backend_jobs(inputs: Inputs, backend: str, model: Path) -> dict[str, Job]:
    out, audio, lexicon = inputs.out, inputs.audio, inputs.bench.ten_digits

    def load(engine: str = "viterbi") -> asr.Recognizer:
        return asr.Recognizer.load(model, engine=engine)

    def decode(form: Callable[[int], Path], engine: str) -> Job:
        return Job(
            lambda data: ["decode", "-m", model, "--engine", engine, data],
            lambda data: load(engine).decode_all(data),
            form,
        )

    def train(form: Callable[[int], Path]) -> Job:
        return Job(
            lambda data: [
                "train",
                data,
                "-o",
                out / "m",
                "--backend",
                backend,
                "--lexicon",
                lexicon,
            ],
            lambda data: asr.train(data, backend, lexicon=lexicon, jobs=1),
            form,
        )

    def with_words(data: Path) -> list[tuple[Utterance, Sequence[str]]]:
        return [(utterance, utterance.words or ()) for utterance in read_corpus(data)]

    def listen(data: Path) -> None:
        stream = load().stream(RATE)
        with data.open("rb") as file:
            while chunk := file.read(RATE // 10):
                stream.feed(chunk)
        stream.finish()

    return {
        "train audio": train(audio),
        "train table": train(inputs.table),
        **{f"decode audio {engine}": decode(audio, engine) for engine in ENGINES},
        "decode arcs viterbi": decode(lambda size: inputs.arcs(model, size), "viterbi"),
        "evaluate": Job(
            lambda data: ["evaluate", "-m", model, data],
            lambda data: evaluate(load(), read_corpus(data), workers=Workers(1)).score.as_dict(),
            audio,
        ),
        "arcs": Job(
            lambda data: ["arcs", "-m", model, data, "-o", out],
            lambda data: write_arc_files(load().model, out, read_corpus(data)),
            audio,
        ),
        "align": Job(
            lambda data: ["align", "-m", model, data, "-o", out, "--format", "ctm"],
            lambda data: align_inputs(load().vocabulary, with_words(data)),
            audio,
        ),
        "adapt": Job(
            lambda data: ["adapt", "-m", model, data, "-o", out / "m"],
            lambda data: load().adapt(data),
            audio,
        ),
        "listen": Job(
            lambda _: ["listen", "-m", model, "--rate", RATE, "-"], listen, inputs.pcm, piped=True
        ),
    }
