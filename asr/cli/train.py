"""`asr train`"""

import click

from asr.acoustic import BACKENDS, DEFAULT_BACKEND
from asr.cli import options

MOST_WORDS_SHOWN = 50


@click.command()
@click.argument("data", nargs=-1, required=True)
@options.output("MODEL", "The model file to write.")
@click.option("--backend", type=click.Choice(BACKENDS), default=DEFAULT_BACKEND, show_default=True)
@click.option(
    "--lexicon",
    metavar="FILE",
    help="Pronunciations. Default: whole words for audio, the eleven digits for a table.",
)
@click.option(
    "--deltas",
    type=click.IntRange(0, 2),
    help="Default: 2, but 0 for mlp on audio. Selects --small.",
)
@click.option(
    "--covariance", type=click.Choice(["diag", "full"]), default="diag", show_default=True
)
@click.option(
    "--durations",
    type=click.Choice(["learned", "fixed"]),
    default="learned",
    show_default=True,
    help="Self-loops from the training labels, or 0.5 everywhere.",
)
@click.option("--from-scratch", is_flag=True, help="Build on no packaged network. Selects --small.")
@click.option(
    "--large/--small",
    default=None,
    help="Read audio through the built-in model's encoder, which is far better for new voices; or "
    "as spectra, which is quicker to decode. Default: large for mlp, small for the other backends.",
)
@options.seed
@options.jobs
@options.scheduler
def train(
    data: tuple[str, ...],
    output: str,
    backend: str,
    lexicon: str | None,
    deltas: int | None,
    covariance: str,
    durations: str,
    from_scratch: bool,
    large: bool | None,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Train on a labelled frame table, or on audio and transcripts.

    If it is stopped, the same command goes on from the last finished stage.
    """
    from asr import recognizer
    from asr.corpus.inputs import layouts_of

    for line in layouts_of(data):
        click.echo(line, err=True)
    model = recognizer.train(
        data,
        backend,
        lexicon=lexicon,
        deltas=deltas,
        covariance=covariance,
        fixed_durations=durations == "fixed",
        from_scratch=from_scratch,
        large=large,
        seed=seed,
        output=output,
        jobs=jobs,
        scheduler=scheduler,
    ).model
    shown = " ".join(model.words[:MOST_WORDS_SHOWN]) + " …" * (len(model.words) > MOST_WORDS_SHOWN)
    click.echo(f"Learned {len(model.words)} words: {shown}", err=True)
    click.echo(f"Wrote {output}; its grammar is {model.grammar} by default.", err=True)
