"""`asr graph`"""

import click

from asr.cli import options


@click.command()
@options.model
@options.grammar
@options.lexicon
@options.output("DIR", "The folder for the transducers and their symbols.")
@click.option(
    "--draw",
    type=click.Choice(["svg", "png", "pdf", "dot"]),
    is_flag=False,
    flag_value="svg",
    help="Also draw them; all but dot need Graphviz.",
)
def graph(
    model: str | None, grammar: str | None, lexicon: str | None, output: str, draw: str | None
) -> None:
    """Write the duration, pronunciation and grammar transducers as text."""
    from pathlib import Path

    from asr.formats.output import prepare_folder
    from asr.graph.folder import PARTS, WHOLE, write_folder
    from asr.models.file import load_model
    from asr.models.vocabulary import Vocabulary

    vocabulary = Vocabulary.of(load_model(model), lexicon)
    built = vocabulary.grammar(grammar or vocabulary.model.grammar)
    names = [Path(name).stem for name in (*PARTS, WHOLE)]
    prepare_folder(output, names, ".txt", filter(None, [model, grammar, lexicon]))
    composer, acceptor = vocabulary.composer(built.words), vocabulary.weighted(built)
    step = vocabulary.model.front_end.frame_seconds
    for name in write_folder(output, composer, acceptor, built.words, step, draw):
        click.echo(f"{name} has too many states to draw.", err=True)
