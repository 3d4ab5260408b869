"""`asr score`: word accuracy of transcripts that are already decoded."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from asr.cli import options
from asr.errors import AsrError, InputError

if TYPE_CHECKING:
    from asr.corpus import Utterance
    from asr.report.accuracy import Score
    from asr.report.clip import Clip


@click.command()
@click.argument("ref", type=click.Path(readable=False))
@click.argument("hyp", type=click.Path(readable=False))
@options.form("text", "json")
@options.html
@click.option(
    "--ids/--no-ids",
    default=None,
    help="Whether lines of plain text begin with an id. Default: told from the files.",
)
def score(ref: str, hyp: str, form: str, html: str | None, ids: bool | None) -> None:
    """Report the word accuracy of HYP against REF.

    Both are transcript files, such as `asr decode` prints. REF may also be a corpus; the report
    then has results by speaker, and the web page plays the worst recordings.
    """
    from asr.corpus import is_corpus, read_corpus, source_files
    from asr.formats.output import check_output
    from asr.report.text import format_report, unmatched_notes

    corpus = {utterance.id: utterance for utterance in read_corpus(ref)} if is_corpus(ref) else {}
    if html:
        lists = source_files(ref) if corpus else []
        check_output(html, [ref, hyp, *lists, *(utterance.path for utterance in corpus.values())])
    result = _score(ref, hyp, [*corpus.values()], ids)
    if not result.sentences:
        raise InputError(ref, "has no transcripts")
    if html:
        from asr.report.html import write_html

        write_html(html, {hyp: result}, lambda name: _listen(corpus, name))
    if form == "json":
        for note in unmatched_notes(result):
            click.echo(note, err=True)
    click.echo(json.dumps(result.as_dict()) if form == "json" else format_report({hyp: result}))


def _score(ref: str, hyp: str, corpus: list["Utterance"], ids: bool | None) -> "Score":
    from asr.corpus.references import corpus_words, whole_files
    from asr.formats.entries import Entry
    from asr.formats.transcripts import TranscriptFile, open_transcripts
    from asr.report import pairing

    if corpus:
        entries = [Entry(0, name, words) for name, words in corpus_words(corpus, True).items()]
        speakers = {utterance.id: utterance.speaker for utterance in corpus}
        said = TranscriptFile(ref, "ids", entries)
        return pairing.score_by_id(said, open_transcripts(hyp), speakers, whole_files(corpus))
    said, heard = open_transcripts(ref), open_transcripts(hyp)
    if said.form in ("stm", "ctm") and heard.form == "ctm":
        return pairing.score_by_time(said, heard)
    if ids is None and pairing.has_no_ids(said, heard):
        click.echo("Read as a sentence a line; if the first words are ids, add --ids.", err=True)
        ids = False
    return (pairing.score_by_line if ids is False else pairing.score_by_id)(said, heard)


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
