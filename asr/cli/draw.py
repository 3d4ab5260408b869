"""`asr draw`"""

import click

from asr.cli import options
from asr.errors import InputError


@click.command()
@click.argument("source", metavar="INPUT")
@options.model
@options.grammar
@options.lexicon
@click.option("--id", "name", help="Which utterance of a table or corpus. Default: the first.")
@options.output("PICTURE", "A .png, .svg or .pdf file.")
def draw(
    source: str,
    model: str | None,
    grammar: str | None,
    lexicon: str | None,
    name: str | None,
    output: str,
) -> None:
    """Draw an utterance's cost matrix, with the best path through it."""
    from asr.corpus.inputs import ArcFile, files_behind, gather
    from asr.formats.output import check_output
    from asr.models.digits import model_for
    from asr.pipeline.decoder import NO_PATH
    from asr.pipeline.export import score_input
    from asr.recognizer import Recognizer
    from asr.report.figures import draw_cost_matrix
    from asr.search.engine import relative

    items = gather([source])
    recognizer = Recognizer(model_for(items, model), grammar, lexicon=lexicon)
    check_output(output, files_behind([source, model, grammar, lexicon], items))
    if (item := next((each for each in items if name in (None, each.id)), None)) is None:
        raise InputError(source, f"has no utterance {name!r}")
    decoder = recognizer.decoder
    if isinstance(item, ArcFile):
        scored = decoder.read_arcs(item.path)
    else:
        scored = score_input(recognizer.model, item)
    costs, _ = relative(scored.costs)
    paths = decoder.engine.search(costs, scored.lengths)
    if not len(paths.words):
        raise InputError(item.id, NO_PATH)
    [words], _ = decoder.chosen_words(paths, scored, costs)
    draw_cost_matrix(
        output, scored.costs, decoder.labels, paths.labels, words, decoder.frame_seconds
    )
