"""The finite-state digit recognizer: from a labelled frame table to arc files, and on to words."""

from collections.abc import Sequence
from pathlib import Path

import click
from tables import DIGITS, make_tables

import asr
from asr.acoustic import BACKENDS
from asr.corpus.download import SOURCES, fetch
from asr.corpus.inputs import ArcFile, Frames, gather, of_kind
from asr.errors import AsrError, InputError
from asr.evaluation import References, evaluate, references
from asr.formats.output import file_for_id, make_folder
from asr.graph.compose import weighted
from asr.graph.folder import write_folder
from asr.models.model import Model
from asr.pipeline.export import write_arc_files
from asr.report.error_table import Row, backend_option, show_errors, timed
from asr.report.experiment import Experiment, recipe


def read_test(table: Path) -> tuple[list[Frames], References]:
    """The words are in a `.ref` file beside the table, or else are two of each digit, in order."""
    sentences = of_kind(gather([table]), Frames, "a test needs a frame table")
    if (words := table.with_suffix(".ref")).is_file():
        return sentences, references(sentences, words)
    if len(sentences) != 2 * len(DIGITS):
        raise InputError(table, f"write each sentence's number and word in {words}")
    return sentences, {s.id: (DIGITS[at // 2],) for at, s in enumerate(sentences)}


def write_graph(model: Model, folder: Path) -> None:
    grammar = model.read_grammar(model.grammar).fst
    grammar = weighted(grammar, model.language_weight, model.word_penalty)
    write_folder(folder, model.composer(), grammar, model.words, model.front_end.frame_seconds)


def write_arcs(model: Model, sentences: Sequence[Frames], folder: Path) -> list[ArcFile]:
    if failures := write_arc_files(model, make_folder(folder), sentences):
        raise AsrError(failures[0][1])
    return [ArcFile(s.id, str(file_for_id(folder, s.id, ".arcs"))) for s in sentences]


@recipe("isolated_digits")
@backend_option(list(BACKENDS))
@click.option("--train", type=Path, metavar="TABLE", help="Default: tables made from AN4.")
@click.option("--test", "tests", type=Path, metavar="TABLE", multiple=True, help="Repeatable.")
def main(
    experiment: Experiment, backends: tuple[str, ...], train: Path | None, tests: Sequence[Path]
) -> None:
    """Isolated digits from frame tables."""
    if bool(train) != bool(tests):
        raise click.UsageError("give both --train and --test, or neither")
    if len({table.stem for table in tests}) < len(tests):
        raise click.UsageError("the test tables need different names")
    if not train:
        click.echo("Making tables from AN4", err=True)
        train, tests = make_tables(fetch("an4"), experiment.folder, experiment.seed)
        experiment.say(f"The tables are model-labelled, and cut from {SOURCES['an4'].credit}.")
    trials, rows = {table.stem: read_test(table) for table in tests}, []
    for backend in backends:
        path, folder = experiment.folder / f"{backend}.model", experiment.folder / backend
        click.echo(f"Training {path}", err=True)
        trained, seconds = timed(asr.train, train, backend, seed=experiment.seed, output=path)
        write_graph(trained.model, folder / "graph")
        # From here on, only the files count: arcs, composed with the graph, then the best path.
        recognizer = asr.Recognizer(trained.model, graph=folder / "graph", engine="openfst")
        for name, (sentences, truths) in trials.items():
            arcs = write_arcs(trained.model, sentences, folder / f"{name}-arcs")
            rows.append(Row(name, backend, evaluate(recognizer, arcs, truths).score, seconds))
    show_errors(experiment, sorted(rows, key=lambda row: row.task))
    experiment.heading("Mistakes")
    experiment.table(
        ["test", "backend", "sentence", "said", "heard"],
        [
            [row.task, row.backend, s.id, " ".join(s.reference), " ".join(s.hypothesis)]
            for row in rows
            for s in row.score.wrong
        ],
    )


if __name__ == "__main__":
    main()
