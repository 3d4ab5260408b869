"""What every benchmark uses: timed processes, corpora and models."""

import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import click

from asr.corpus import Utterance, read_corpus
from asr.corpus.download import fetch
from asr.corpus.manifest import write_manifest
from asr.errors import AsrError
from asr.formats.lexicon import format_lexicon
from asr.formats.output import write_text
from asr.models.digits import digit_lexicon
from asr.models.file import BUILT_IN_MODEL
from asr.report.accuracy import Score, score
from recipes.fsdd.run import folds

ASR = (sys.executable, "-m", "asr")
MODELS = ("an4", "an4-small", "fsdd-small", "fsdd-mog", "fsdd-0-7", "built-in")
# These would slow one side or both, by choosing BLAS's kernels or by compiling at every start.
UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")

Command = Sequence[object]
Row = dict[str, str]  # cells by heading; neighbouring rows with the same headings form a table


class Absent(Exception):
    """A peer that is not installed."""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest single process
    output: str


@dataclass(frozen=True)
class Bench:
    work: Path
    ready: dict[str, Path]  # models that need no training
    backend: str
    repeats: int = 3
    share: float = 1.0  # of each corpus and long recording
    kaldi: Path | None = None
    kaldi_models: Path | None = None
    only: Sequence[str] = ()  # words that a job of the wide table must have in its name

    def run(
        self, command: Command, cores: int = 1, stdin: Path | None = None, check: bool = True
    ) -> Run:
        """With `cores=0`, on all of them. Without `check`, it may report bad utterances."""
        environment = {name: value for name, value in os.environ.items() if name not in UNSET}
        report, stopwatch = self.work / "stopwatch.txt", Path(__file__).with_name("stopwatch.py")
        words = [str(word) for word in (sys.executable, "-IS", stopwatch, report, cores, *command)]
        with open(stdin or os.devnull, "rb") as source:
            done = subprocess.run(
                words, stdin=source, capture_output=True, encoding="utf-8", env=environment
            )
        if done.returncode and (check or done.returncode != 1 or "Error" in done.stderr):
            raise AsrError(f"{' '.join(words[5:])} failed:\n{done.stderr[-1000:]}")
        seconds, cpu_seconds, kilobytes = map(float, report.read_text().split())
        return Run(seconds, cpu_seconds, kilobytes / 1024, done.stdout)

    def in_turn(self, *commands: Command, cores: int = 1) -> list[Run]:
        """Each command's quickest run. Taking turns shares out the machine's moods."""
        rounds = [[self.run(command, cores) for command in commands] for _ in range(self.repeats)]
        return [min(runs) for runs in zip(*rounds, strict=True)]

    def part(self, utterances: Sequence[Utterance]) -> list[Utterance]:
        """An evenly spread `share` of them, under ids that other toolkits can take."""
        chosen = utterances[:: round(1 / self.share)]
        return [replace(u, id=f"{Path(u.path).parent.name}-{Path(u.path).stem}") for u in chosen]

    def corpus(self, name: str, part: str) -> list[Utterance]:
        return self.part(read_corpus(fetch(name) / part))

    @cached_property
    def fsdd(self) -> tuple[list[Utterance], list[Utterance]]:
        """To train, and to test."""
        training, test = folds(read_corpus(fetch("fsdd") / "recordings"), "official")["official"]
        return self.part(training), self.part(test)

    @cached_property
    def an4(self) -> tuple[list[Utterance], list[Utterance]]:
        training, test = (self.corpus("an4", f"etc/an4_{p}.fileids") for p in ("train", "test"))
        return training, test

    @cached_property
    def ten_digits(self) -> Path:
        """The digit lexicon without OH, which nobody says in FSDD."""
        words = {word: own for word, own in digit_lexicon().items() if word != "OH"}
        write_text(path := self.work / "digits.dict", format_lexicon(words))
        return path

    def manifest(self, name: str, utterances: Sequence[Utterance]) -> Path:
        write_manifest(path := self.work / f"{name}.tsv", utterances)
        return path

    def training(self, name: str, output: Path, copies: int = 1) -> Command:
        """The command that makes one of the MODELS."""
        corpus, _, kind = name.partition("-")
        utterances = self.an4[0] if corpus == "an4" else self.fsdd[0]
        options: list[object] = ["--backend", "mog" if kind == "mog" else self.backend]
        options += ["--small"] if kind == "small" else []
        if corpus == "an4":
            options += ["--lexicon", fetch("an4") / "etc" / "an4.dic"]
        elif kind == "0-7":
            utterances = [u for u in utterances if u.words not in (("EIGHT",), ("NINE",))]
        else:
            options += ["--lexicon", self.ten_digits]
        data = self.manifest("training", repeated(utterances, copies))
        return [*ASR, "train", data, "-o", output, *options]

    def model(self, name: str) -> Path:
        """A ready-made one, or else one that is trained now, once a run."""
        if name == "built-in":
            return self.ready.get(name, Path(BUILT_IN_MODEL))
        if name not in self.ready:
            click.echo(f"Training the {name} model", err=True)
            self.run(self.training(name, path := self.work / f"{name}.model"), cores=0)
            self.ready[name] = path
        return self.ready[name]


def repeated(utterances: Sequence[Utterance], copies: int) -> list[Utterance]:
    """The first copy keeps its ids."""
    again = (replace(u, id=f"{u.id}-{copy}") for copy in range(1, copies) for u in utterances)
    return [*utterances, *again]


def heard_in(output: str) -> dict[str, list[str]]:
    """From lines of an id and words."""
    return {name: words for name, *words in map(str.split, output.splitlines())}


def errors_on(test: Iterable[Utterance], heard: dict[str, list[str]]) -> Score:
    """OH and ZERO are the same digit."""

    def digits(words: Iterable[str]) -> list[str]:
        return ["ZERO" if word.upper() == "OH" else word for word in words]

    truths = {utterance.id: digits(utterance.words or ()) for utterance in test}
    return score(truths, {name: digits(heard[name]) for name in truths.keys() & heard.keys()})


def out_of(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / max(total, 1):.1%})"


def errors(found: Score) -> str:
    return out_of(found.errors, found.words)


def figure(job: str, measure: str, value: str) -> Row:
    return {"job": job, "measure": measure, "value": value}
