"""`asr spot`"""

import json
import sys
from functools import partial
from typing import TYPE_CHECKING

import click

from asr.cli import options
from asr.errors import AsrError

if TYPE_CHECKING:
    from collections.abc import Sequence

    from asr.corpus.inputs import Input
    from asr.pipeline.spotting.spotter import Hit, Spotter


@click.command()
@options.inputs
@click.option(
    "-k",
    "--keyword",
    "keywords",
    metavar="PHRASE",
    multiple=True,
    required=True,
    help="Repeat it for each phrase.",
)
@options.model
@options.lexicon
@options.sensitivity
@options.form("text", "json", "ctm")
@options.jobs
def spot(
    inputs: tuple[str, ...],
    keywords: tuple[str, ...],
    model: str | None,
    lexicon: str | None,
    sensitivity: float,
    form: str,
    jobs: int | None,
) -> None:
    """Find phrases in running speech: a line for each hit."""
    from asr.cli.printing import complain
    from asr.corpus.inputs import gather
    from asr.parallel import Workers, shards_of
    from asr.progress import progress
    from asr.recognizer import Recognizer

    shards, failed = shards_of(gather(inputs)), False
    spotter = Recognizer.load(model, lexicon=lexicon).spotter(keywords, sensitivity=sensitivity)
    done = Workers(jobs).map(partial(_spot_all, spotter), shards)
    for found in progress(done, "Spotting", len(shards)):
        for name, hits, fault in found:
            sys.stdout.writelines(_line(name, hit, form) for hit in hits)
            if fault:
                complain(name, fault)
                failed = True
    sys.exit(int(failed))


def _spot_all(spotter: "Spotter", items: "Sequence[Input]") -> list[tuple[str, "list[Hit]", str]]:
    """A recording that breaks off keeps the hits before the fault."""
    found = []
    for item in items:
        hits, fault = list["Hit"](), ""
        try:
            hits.extend(spotter.hits(item))
        except AsrError as error:
            fault = str(error)
        found.append((item.id, hits, fault))
    return found


def _line(name: str, hit: "Hit", form: str) -> str:
    from asr.cli.printing import LINE_BREAKS
    from asr.formats.ctm import format_ctm

    if form == "json":
        return json.dumps({"id": name, **hit._asdict()}, ensure_ascii=False) + "\n"
    if form == "ctm":
        return format_ctm(name, [hit])
    return "\t".join([name.translate(LINE_BREAKS), *map(str, hit)]) + "\n"
