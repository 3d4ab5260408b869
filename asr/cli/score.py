"""`asr score`: word accuracy of transcripts that are already decoded."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from asr.errors import AsrError, InputError

if TYPE_CHECKING:
    from asr.corpus import Utterance
    from asr.report.clip import Clip


@click.command()
@click.argument("ref", type=click.Path(readable=False))
@click.argument("hyp", type=click.Path(readable=False))
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
    help="How to print the report.",
)
@click.option("--html", metavar="FILE", help="Also write the report as a web page.")
def score(ref: str, hyp: str, form: str, html: str | None) -> None:
    """Report the word accuracy of HYP against REF.

    Both are transcript files, such as `asr decode` prints. REF may also be a corpus; the report
    then has results by speaker, and the web page plays the worst recordings.
    """
    from asr.corpus import is_corpus, read_corpus, source_files
    from asr.formats.output import check_output
    from asr.formats.transcripts import read_transcripts
    from asr.report import accuracy
    from asr.report.text import format_report, unmatched_notes

    corpus = {utterance.id: utterance for utterance in read_corpus(ref)} if is_corpus(ref) else {}
    if html:
        lists = source_files(ref) if corpus else []
        check_output(html, [ref, hyp, *lists, *(utterance.path for utterance in corpus.values())])
    refs = {name: u.words for name, u in corpus.items() if u.words is not None}
    refs, hyps = refs if corpus else read_transcripts(ref), read_transcripts(hyp)
    if not refs:
        raise InputError(ref, "has no transcripts")
    if hyps and refs.keys().isdisjoint(hyps):
        examples = f"its first is {next(iter(hyps))!r}, and the reference's is {next(iter(refs))!r}"
        raise InputError(hyp, f"shares no id with {ref}: {examples}")

    result = accuracy.score(refs, hyps, speakers={name: u.speaker for name, u in corpus.items()})
    if html:
        from asr.report.html import write_html

        write_html(html, {hyp: result}, lambda name: _listen(corpus, name))
    if form == "json":
        for note in unmatched_notes(result):
            click.echo(note, err=True)
    click.echo(json.dumps(result.as_dict()) if form == "json" else format_report({hyp: result}))


def _listen(corpus: Mapping[str, "Utterance"], name: str) -> "Clip | None":
    from asr.corpus.audio import read_utterance
    from asr.report.clip import Clip

    if (utterance := corpus.get(name)) is None:
        return None
    try:
        return Clip(*read_utterance(utterance))
    except AsrError as error:  # the scores do not depend on the audio
        click.echo(f"No player for {name}: {error}", err=True)
        return None
