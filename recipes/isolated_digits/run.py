"""The finite-state digit recognizer: from a labelled frame table to arc files, and on to words."""

from collections.abc import Sequence
from pathlib import Path

import click
from findings import compare_methods, explain_mistakes, list_mistakes, summary
from methods import describe_data, describe_methods, give_instructions
from pictures import show_confusions, show_costs, show_transducers
from systems import System, Table, build
from tables import DIGITS, make_tables

from asr.acoustic import BACKENDS
from asr.corpus.download import SOURCES, fetch
from asr.corpus.inputs import Frames, gather, of_kind
from asr.errors import InputError
from asr.evaluation import references
from asr.report.error_table import Row, backend_option, show_errors
from asr.report.experiment import Experiment, recipe


def read_test(path: Path) -> Table:
    """The words are in a `.ref` file beside the table, or else are two of each digit, in order."""
    sentences = of_kind(gather([path]), Frames, "a test needs a frame table")
    if (words := path.with_suffix(".ref")).is_file():
        return Table(path, sentences, references(sentences, words))
    if len(sentences) != 2 * len(DIGITS):
        raise InputError(path, f"write each sentence's number and word in {words}")
    return Table(path, sentences, {s.id: (DIGITS[at // 2],) for at, s in enumerate(sentences)})


def write_report(
    experiment: Experiment, systems: Sequence[System], training: Table, tests: Sequence[Table]
) -> None:
    """The largest test says most, so the discussion is about that one."""
    largest = max(tests, key=lambda test: len(test.sentences))
    name = largest.path.stem
    experiment.say(summary(systems, name))
    experiment.heading("How to run it")
    give_instructions(experiment, systems[0].backend, training, tests[0])
    experiment.heading("The data")
    describe_data(experiment, training, tests)
    experiment.heading("The acoustic models")
    describe_methods(experiment, systems)
    experiment.heading("The recognizer")
    experiment.say(
        "A sentence's costs are written as an acceptor, with a state between frames and an arc for "
        "each label. It is composed with three transducers, and the shortest path is the answer."
    )
    show_transducers(experiment, systems)
    stems = [test.path.stem for test in tests]
    rows = [Row(t, one.backend, one.scores[t], one.seconds) for t in stems for one in systems]
    show_errors(experiment, rows)
    experiment.heading("The methods compared")
    compare_methods(experiment, systems, name)
    experiment.heading("Mistakes")
    show_confusions(experiment, systems, name)
    explain_mistakes(experiment, systems, training, name)
    list_mistakes(experiment, systems)
    experiment.heading("One sentence, frame by frame")
    show_costs(experiment, systems, largest)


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
    tables = [read_test(path) for path in tests]
    training = Table(train, of_kind(gather([train]), Frames, "training needs a frame table"), {})
    systems = []
    for backend in dict.fromkeys(backends):
        click.echo(f"Training {backend}", err=True)
        systems.append(build(backend, training, tables, experiment.folder, experiment.seed))
    write_report(experiment, systems, training, tables)


if __name__ == "__main__":
    main()
