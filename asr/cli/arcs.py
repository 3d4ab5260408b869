"""`asr arcs`"""

import os
import sys

import click

from asr.cli import options


@click.command()
@options.inputs
@options.model
@options.output("DIR", "The folder for <id>.arcs and phones.syms.")
@options.jobs
@options.scheduler
def arcs(
    inputs: tuple[str, ...], model: str | None, output: str, jobs: int | None, scheduler: str | None
) -> None:
    """Write each utterance's costs as an arc file, for OpenFst."""
    from functools import partial

    from asr.cli.printing import complain
    from asr.corpus.inputs import files_behind, gather
    from asr.formats.output import prepare_folder, write_text
    from asr.formats.symbols import format_symbols
    from asr.models.file import load_model
    from asr.parallel import Workers
    from asr.pipeline.export import write_arc_files

    loaded, items = load_model(model), gather(inputs)
    prepare_folder(
        output, [item.id for item in items], ".arcs", files_behind([*inputs, model], items)
    )
    symbols = loaded.topology.symbols(loaded.scorer.labels)
    write_text(f"{output}/phones.syms", format_symbols(symbols))
    job = partial(write_arc_files, loaded, os.path.abspath(output) if scheduler else output)
    failures = list(Workers(jobs, scheduler).results(job, items, "Scoring"))
    for failure in failures:
        complain(*failure)
    sys.exit(int(bool(failures)))
