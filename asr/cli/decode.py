"""`asr decode`"""

import os
import sys

import click

from asr.cli import options


@click.command()
@options.inputs
@options.model
@options.grammar
@options.lists
@options.lexicon
@click.option("--graph", metavar="DIR", help="Search this folder, as `asr graph` writes it.")
@options.engine
@options.form("text", "json", "ctm", "trn")
@click.option("--nbest", type=click.IntRange(1, 1000), help="List the N best word sequences.")
@click.option("--lattices", metavar="DIR", help="Write each word lattice there, as AT&T text.")
@options.reject
@options.threshold
@options.adapt
@options.jobs
@options.scheduler
def decode(
    inputs: tuple[str, ...],
    model: str | None,
    grammar: str | None,
    lists: dict[str, list[str]],
    lexicon: str | None,
    graph: str | None,
    engine: str,
    form: str,
    nbest: int | None,
    lattices: str | None,
    reject: bool,
    threshold: float | None,
    adapt: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Recognize audio, a corpus, frame tables or arc files."""
    if graph and (grammar or lexicon):
        raise click.UsageError("--graph has its own grammar and lexicon; give one or the other")
    if nbest and form not in ("text", "json"):
        raise click.UsageError("--nbest needs --format text or json")
    from asr.cli.printing import complain, formatted, rejection
    from asr.corpus.inputs import gather
    from asr.models.digits import model_for
    from asr.parallel import Workers
    from asr.pipeline.options import DecodeOptions
    from asr.recognizer import Recognizer

    items = gather(inputs)
    recognizer = Recognizer(
        model_for(items, model), grammar, lexicon=lexicon, lists=lists, engine=engine, graph=graph
    )
    if lattices:
        from asr.corpus.inputs import files_behind
        from asr.formats.output import prepare_folder, write_text
        from asr.formats.symbols import format_symbols

        read = files_behind([*inputs, model, grammar, lexicon], items)
        prepare_folder(lattices, [item.id for item in items], ".lattice", read)
        write_text(f"{lattices}/words.syms", format_symbols(recognizer.decoder.words))
        lattices = os.path.abspath(lattices) if scheduler else lattices
    settings = DecodeOptions(
        reject, threshold, nbest or 0, lattices, confidences=form in ("json", "ctm")
    )
    failed = False
    for result in recognizer.results(items, settings, Workers(jobs, scheduler), adapt):
        sys.stdout.write(formatted(result, form))
        if result.failed or (result.status == "rejected" and form != "json"):
            complain(result.id, result.reason or rejection(result))
        failed |= result.failed
    sys.exit(int(failed))
