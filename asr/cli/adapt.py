"""`asr adapt`"""

import click

from asr.cli import options


@click.command()
@click.argument("data", nargs=-1, required=True)
@options.model
@options.output("MODEL", "The new model file.")
@options.seed
def adapt(data: tuple[str, ...], model: str | None, output: str, seed: int) -> None:
    """Fit a model to one speaker or room, from transcribed recordings."""
    from asr.corpus.inputs import files_behind, gather
    from asr.formats.output import check_output
    from asr.models.file import BUILT_IN_MODEL
    from asr.recognizer import Recognizer

    recognizer, items = Recognizer.load(model), gather(data)
    check_output(output, files_behind([*data, model or BUILT_IN_MODEL], items))
    recognizer.adapt(items, seed=seed).save(output)
