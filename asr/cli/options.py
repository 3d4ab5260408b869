"""Options that several commands share."""

from collections.abc import Callable

import click

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

inputs = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
model = click.option("-m", "--model", metavar="MODEL", help="Default: the built-in English model.")
grammar = click.option(
    "-g",
    "--grammar",
    metavar="GRAMMAR",
    help="A list of phrases; a JSGF, YAML, ARPA or AT&T file; or one-word, word-loop or bigram. "
    "Default: the model's own.",
)


def _read_lists(context: click.Context, _: object, given: tuple[str, ...]) -> dict[str, list[str]]:
    lists: dict[str, list[str]] = {}
    for name, _, path in (each.partition("=") for each in given):
        if not (name and path):
            raise click.BadParameter("write NAME=FILE, such as name=devices.txt")
        from asr.formats.phrases import read_list

        lists.setdefault(name, []).extend(read_list(path))
    return lists


lists = click.option(
    "--list",
    "lists",
    metavar="NAME=FILE",
    multiple=True,
    callback=_read_lists,
    help="Fill a list or rule of the grammar from a file with a phrase a line.",
)
lexicon = click.option(
    "--lexicon", metavar="FILE", help="Pronunciations that add to the model's, or replace them."
)
engine = click.option(
    "--engine",
    type=click.Choice(["viterbi", "openfst"]),
    default="viterbi",
    show_default=True,
    help="The fast search, or compile, compose and shortest path.",
)
reject = click.option(
    "--reject/--no-reject",
    default=True,
    help="Turn away other speech and noise, or force a choice.",
)
threshold = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="Reject below this confidence. Default: the model's own.",
)
wake = click.option("--wake", metavar="PHRASE", multiple=True, help="A wake word; may be repeated.")
sensitivity = click.option(
    "--sensitivity",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    help="Higher misses fewer phrases, and gives more false alarms.",
)
ref = click.option("--ref", metavar="FILE", help="Transcripts, if DATA has none.")
html = click.option("--html", metavar="FILE", help="Also write the report as a web page.")
adapt = click.option("--adapt", is_flag=True, help="Adapt to each speaker, without transcripts.")
jobs = click.option("-j", "--jobs", type=click.IntRange(1), help="Processes. Default: one a core.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")
seed = click.option("--seed", type=click.IntRange(0, 2**32), default=0, help="The random seed.")


def output(kind: str, description: str) -> Decorator:
    return click.option("-o", "--output", metavar=kind, required=True, help=description)


def form(*choices: str) -> Decorator:
    """The first choice is the default."""
    kinds = click.Choice(choices)
    return click.option("--format", "form", type=kinds, default=choices[0], show_default=True)
