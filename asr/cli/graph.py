"""`asr graph`"""

import click

from asr.cli import options


@click.command()
@options.model
@options.grammar
@options.output("DIR", "The folder for the transducers and their symbols.")
@click.option(
    "--draw",
    type=click.Choice(["svg", "png", "pdf", "dot"]),
    is_flag=False,
    flag_value="svg",
    help="Also draw them; all but dot need Graphviz.",
)
def graph(model: str | None, grammar: str | None, output: str, draw: str | None) -> None:
    """Write the duration, pronunciation and grammar transducers as text."""
    from pathlib import Path

    from asr.formats.output import prepare_folder
    from asr.graph.compose import weighted
    from asr.graph.folder import PARTS, WHOLE, write_folder
    from asr.models.file import load_model

    loaded = load_model(model)
    acceptor = loaded.read_grammar(grammar or loaded.grammar).fst
    names = [Path(name).stem for name in (*PARTS, WHOLE)]
    prepare_folder(output, names, ".txt", filter(None, [model, grammar]))
    acceptor = weighted(acceptor, loaded.language_weight, loaded.word_penalty)
    step = loaded.front_end.frame_seconds
    for name in write_folder(output, loaded.composer(), acceptor, loaded.words, step, draw):
        click.echo(f"{name} has too many states to draw.", err=True)
