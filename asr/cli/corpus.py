"""asr corpus: download a corpus, find what is wrong with one, or write its manifest."""

import click


@click.group()
def corpus() -> None:
    """Download, check or convert a corpus."""


@corpus.command()
@click.argument("name")
def fetch(name: str) -> None:
    """Download a public corpus, and print its folder.

    NAME is fsdd, an4, peterson-barney or speech-commands (1.4 GB). A copy in the folder that
    ASR_CORPORA names, or in your cache, is used without downloading.
    """
    from asr.corpus import download

    click.echo(download.fetch(name.lower()))


@corpus.command()
@click.argument("data", type=click.Path())
@click.option("--lexicon", type=click.Path(), help="Also name the words that it lacks.")
def check(data: str, lexicon: str | None) -> None:
    """List all the problems of the corpus DATA.

    The exit status is 1 if there are errors; warnings alone leave it at 0.
    """
    from asr.corpus.check import check_corpus
    from asr.formats.lexicon import read_lexicon

    found = check_corpus(data, read_lexicon(lexicon) if lexicon else None)
    for kind, problems in (("error", found.errors), ("warning", found.warnings)):
        for problem in problems:
            click.echo(click.format_filename(f"{kind}: {problem}"))
    speakers = {u.speaker for u in found.utterances if u.speaker}
    words = {word for u in found.utterances for word in u.words or ()}
    click.echo(
        f"utterances: {len(found.utterances)}, seconds: {found.seconds:.1f}, "
        f"speakers: {len(speakers)}, distinct words: {len(words)}, "
        f"errors: {len(found.errors)}, warnings: {len(found.warnings)}"
    )
    if found.layout:
        click.echo(f"layout: {found.layout}")
    if found.errors:
        raise SystemExit(1)


@corpus.command()
@click.argument("data", type=click.Path())
@click.option("-o", "--output", required=True, metavar="MANIFEST", help="A .tsv or .csv file.")
def convert(data: str, output: str) -> None:
    """Write a manifest of the corpus DATA, to edit in a spreadsheet."""
    from asr.corpus import read_corpus, source_files
    from asr.corpus.manifest import write_manifest
    from asr.formats.output import check_output

    if not output.lower().endswith((".tsv", ".csv")):
        raise click.BadParameter("the name must end in .tsv or .csv", param_hint="-o")
    utterances = read_corpus(data)
    check_output(output, source_files(data))
    write_manifest(output, utterances)
    click.echo(f"Wrote {len(utterances)} utterances to {output}", err=True)
