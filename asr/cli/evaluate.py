"""`asr evaluate`"""

import json
import sys
from typing import TYPE_CHECKING

import click

from asr.cli import options

if TYPE_CHECKING:
    from asr.evaluation import Evaluation
    from asr.report.accuracy import Score


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "-m",
    "--model",
    "models",
    metavar="MODEL",
    multiple=True,
    help="Repeat it to compare models. Default: the built-in English model.",
)
@options.ref
@options.grammar
@options.lists
@options.lexicon
@options.engine
@options.form("text", "json")
@options.html
@options.reject
@options.threshold
@click.option(
    "--false-accept-rate",
    type=click.FloatRange(0, 1),
    help="Find the threshold that accepts this share of what is outside the grammar.",
)
@options.adapt
@options.jobs
@options.scheduler
def evaluate(
    data: tuple[str, ...],
    models: tuple[str, ...],
    ref: str | None,
    grammar: str | None,
    lists: dict[str, list[str]],
    lexicon: str | None,
    engine: str,
    form: str,
    html: str | None,
    reject: bool,
    threshold: float | None,
    false_accept_rate: float | None,
    adapt: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Decode and score; several models side by side."""
    from asr import evaluation
    from asr.cli.printing import complain
    from asr.corpus.inputs import files_behind, gather
    from asr.corpus.references import references
    from asr.formats.output import check_output
    from asr.models.digits import model_for
    from asr.parallel import Workers
    from asr.pipeline.options import DecodeOptions
    from asr.recognizer import Recognizer

    items = gather(data)
    truths = references(items, ref) if ref else None
    if html:
        check_output(html, files_behind([*data, *models, ref, grammar, lexicon], items))
    recognizers = {
        path or "built-in": Recognizer(
            model_for(items, path), grammar, lexicon=lexicon, lists=lists, engine=engine
        )
        for path in models or [None]
    }
    settings = (items, truths, DecodeOptions(reject, threshold), Workers(jobs, scheduler))
    found = {
        name: evaluation.evaluate(each, *settings, adapt=adapt, false_accept_rate=false_accept_rate)
        for name, each in recognizers.items()
    }
    scores = {
        name: each.score
        for name, each in found.items()
        if each.score.words or not each.understanding
    }
    if html:
        if not scores:
            raise click.ClickException("the web page shows words, and the data has no transcripts")
        from asr.report.html import write_html

        first = next(iter(found))
        pairs = {item.id: (item, r) for item, r in zip(items, found[first].results, strict=True)}
        write_html(
            html,
            scores,
            lambda name: (
                evaluation.clip_of(recognizers[first], *pairs[name]) if name in pairs else None
            ),
        )
    (_print_json if form == "json" else _print_text)(found, scores)
    failures = [result for each in found.values() for result in each.results if result.failed]
    for result in failures:
        complain(result.id, result.reason)
    sys.exit(int(bool(failures)))


def _print_json(found: dict[str, "Evaluation"], scores: dict[str, "Score"]) -> None:
    from asr.report.text import unmatched_notes

    for name, each in found.items():
        for note in unmatched_notes(each.score):
            click.echo(note, err=True)
        report = {"model": name, **(each.score.as_dict() if name in scores else {})}
        report["rejection"] = each.rejection.as_dict()
        if each.understanding:
            report["understanding"] = each.understanding.as_dict()
        click.echo(json.dumps(report))


def _print_text(found: dict[str, "Evaluation"], scores: dict[str, "Score"]) -> None:
    from asr.report.text import format_report

    parts = [format_report(scores)] if scores else []
    for name, each in found.items():
        if each.understanding:
            parts.append(f"Intents and slots: {name}\n{each.understanding.as_text()}")
        parts.append(f"Rejection and confidence: {name}\n{each.rejection.as_text()}")
    click.echo("\n\n".join(parts))
