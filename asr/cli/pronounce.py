"""`asr pronounce`"""

import click

from asr.cli import options


@click.command()
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@options.model
@options.lexicon
def pronounce(words: tuple[str, ...], model: str | None, lexicon: str | None) -> None:
    """Print a lexicon for these words, and mark the guesses."""
    from asr.errors import AsrError
    from asr.formats.lexicon import format_lexicon, read_lexicon
    from asr.formats.text import canonical
    from asr.pronunciation.pronouncer import Pronouncer

    if model:
        from asr.models.file import load_model
        from asr.models.vocabulary import Vocabulary

        pronouncer = Vocabulary.of(load_model(model), lexicon).pronouncer
    else:  # as the built-in model has it, without the time to load one
        from asr.models.digits import digit_lexicon

        pronouncer = Pronouncer([read_lexicon(lexicon) if lexicon else {}, digit_lexicon()], True)
    wanted = canonical(" ".join(words)).split()
    found, guessed = pronouncer.lexicon_and_guesses(wanted)
    marks = dict.fromkeys(guessed, " # guessed")
    for line in format_lexicon(found).splitlines():
        click.echo(line + marks.get(line.split("\t")[0], ""))
    if missing := [word for word in wanted if word not in found]:
        raise AsrError(pronouncer.refusal(missing))
