"""`asr features`"""

import sys
from collections.abc import Iterator

import click

from asr.cli import options


@click.command()
@options.inputs
@options.output("TABLE", "The frame table to write.")
@click.option(
    "-m", "--model", metavar="MODEL", help="Label the frames by aligning with this model."
)
@click.option(
    "--rate",
    type=click.Choice(["8000", "16000"]),
    default="8000",
    show_default=True,
    help="Resample to this first. Training and test tables must have the same.",
)
@options.jobs
@options.scheduler
def features(
    inputs: tuple[str, ...],
    output: str,
    model: str | None,
    rate: str,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Write a frame table of 13 MFCCs, and print each sentence's number and words.

    With a model and transcripts, the labels are aligned phones; otherwise they are `_`.
    """
    from functools import partial

    from asr.cli.printing import complain
    from asr.corpus import Utterance
    from asr.corpus.inputs import files_behind, gather, of_kind
    from asr.errors import AsrError
    from asr.formats.frame_table import Sentence, write_table
    from asr.formats.output import check_output
    from asr.models.file import load_model
    from asr.models.vocabulary import Vocabulary
    from asr.parallel import Workers
    from asr.pipeline.export import table_sentences

    utterances = of_kind(gather(inputs), Utterance, "features are made from audio")
    check_output(output, files_behind([*inputs, model], utterances))
    aligner = Vocabulary(load_model(model)) if model else None
    if aligner:
        aligner.check(word for utterance in utterances for word in utterance.words or ())
    job, written = partial(table_sentences, aligner, int(rate)), []

    def sentences() -> Iterator[Sentence]:
        for sentence in Workers(jobs, scheduler).results(job, [*enumerate(utterances)], "Features"):
            if isinstance(sentence, Sentence):
                written.append(int(sentence.id))
                yield sentence
            else:
                complain(*sentence)
        if not written:
            raise AsrError("no input could be used, so no table was written")

    write_table(output, sentences())
    for number in written:
        click.echo(f"{number}\t{' '.join(utterances[number].words or ())}")
    sys.exit(int(len(written) < len(utterances)))
