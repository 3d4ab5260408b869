"""What the recognizer recipes share: a choice of backends, and a table of error rates."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import click

from asr.acoustic import BACKENDS, DEFAULT_BACKEND
from asr.report.accuracy import Score
from asr.report.experiment import Experiment
from asr.report.text import percent

Value = TypeVar("Value")


def backend_option(default: Sequence[str] = (DEFAULT_BACKEND,)) -> Callable[[Value], Value]:
    return click.option(  # type: ignore[return-value]
        "--backend",
        "backends",
        type=click.Choice(list(BACKENDS)),
        multiple=True,
        default=default,
        help="Repeat it to compare backends.",
    )


size_option = click.option(
    "--large/--small", default=None, help="Whether the backends read the encoder, as in asr train."
)


def timed(function: Callable[..., Value], *arguments: Any, **options: Any) -> tuple[Value, float]:
    """The call's result, and the seconds that it took by the clock."""
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


@dataclass(frozen=True)
class Row:
    task: str
    backend: str
    score: Score
    training_seconds: float
    more: dict[str, float | None] = field(default_factory=dict)  # further columns

    def as_dict(self) -> dict[str, Any]:
        return {
            "task": self.task,
            "backend": self.backend,
            "errors": self.score.errors,
            "words": self.score.words,
            "wer": self.score.wer,
            "interval": self.score.interval,
            "training_seconds": round(self.training_seconds, 1),
            **self.more,
            "speakers": {name: part.wer for name, part in self.score.by_speaker.items()},
        }


def show_errors(experiment: Experiment, rows: Sequence[Row]) -> None:
    """Into the report and the results, and onto standard output."""
    more = list(dict.fromkeys(name for row in rows for name in row.more))
    header = ["task", "backend", "errors", "words", "WER", "95% interval", "training (s)"]
    header += [name.replace("_", " ") for name in more]
    cells = [
        [
            row.task,
            row.backend,
            str(row.score.errors),
            str(row.score.words),
            percent(row.score.wer),
            " to ".join(map(percent, row.score.interval)),
            f"{row.training_seconds:.1f}",
            *("" if row.more.get(name) is None else f"{row.more[name]:.3f}" for name in more),
        ]
        for row in rows
    ]
    experiment.results["rows"] = [row.as_dict() for row in rows]
    experiment.heading("Word errors, with rejection off")
    experiment.table(header, cells)
    experiment.say("The same figures are in [results.json](results.json).")
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    for line in (header, *cells):
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())
