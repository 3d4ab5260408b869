"""`asr pronounce`"""

import click

from asr.cli import options


@click.command()
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@options.model
@click.option("--lexicon", metavar="FILE", help="Pronunciations that add to or replace the rest.")
def pronounce(words: tuple[str, ...], model: str | None, lexicon: str | None) -> None:
    """Print a lexicon for these words, and mark the guesses."""
    from asr.errors import AsrError
    from asr.formats.lexicon import format_lexicon, read_lexicon
    from asr.formats.text import canonical
    from asr.pronunciation.pronouncer import Pronouncer

    lexicons = [read_lexicon(lexicon)] if lexicon else []
    if model:
        from asr.models.file import load_model

        loaded = load_model(model)
        lexicons.append(
            {
                word: tuple(
                    entry._replace(phones=tuple(loaded.phones[unit] for unit in entry.phones))
                    for entry in entries
                )
                for word, entries in loaded.lexicon.items()
            }
        )
    pronouncer = Pronouncer(lexicons, english=not model)
    wanted = canonical(" ".join(words)).split()
    found, guessed = pronouncer.lexicon_and_guesses(wanted)
    marks = dict.fromkeys(guessed, " # guessed")
    for line in format_lexicon(found).splitlines():
        click.echo(line + marks.get(line.split("\t")[0], ""))
    if missing := [word for word in wanted if word not in found]:
        raise AsrError(pronouncer.refusal(missing))
